/* A process's threads, as /proc shows them. No malloc; any thread may call. `process` is a folder
 * such as "/proc/self". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TASK_NAME_BYTES 16

/* Calls `visit` with each name in a folder but "." and "..". Returns 0 or a negative errno. */
int folder_each(const char *path, void (*visit)(void *context, const char *name), void *context);

/* Calls `visit` with each tid. Returns 0 or a negative errno. */
int tasks_each(const char *process, void (*visit)(void *context, uint32_t tid), void *context);
/* The kernel's name for the thread, as valid UTF-8. */
bool task_name(const char *process, uint32_t tid, char name[TASK_NAME_BYTES]);

struct stack_pages {
    uint64_t resident_bytes;
    uint64_t deepest_bytes; /* from the top to the lowest page in memory or in swap */
};

/* Measures a stack through an open /proc/PID/pagemap. */
bool stack_pages_read(int pagemap, uint64_t address, uint64_t bytes, struct stack_pages *pages);
