/* Reads memory that should be there, and fails where a plain read would crash. It guards against a
 * wrong address, not against memory that another thread is unmapping. Any thread may call. It uses
 * no descriptor, and changes errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A series of reads. Zero it to begin. Once one has failed, they all do. */
struct peek {
    uintptr_t good_page;
    bool failed;
};

bool peek_bytes(struct peek *peek, uintptr_t address, void *buffer, size_t bytes);
/* An unsigned number of up to 8 bytes, or 0. */
uint64_t peek_number(struct peek *peek, uintptr_t address, size_t bytes);

#define PEEK(peek, type, address) ((type)peek_number(peek, address, sizeof(type)))
