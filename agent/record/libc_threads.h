/* What the C library knows about a thread. Any thread may call these. */
#pragma once

#include "core/base/map.h"
#include "record/records.h"

#include <pthread.h>

/* Finds where the C library keeps a thread's stack, by comparing with pthread_getattr_np. That
 * function will not do for every thread: glibc's allocates, and so can reserve a 64 MiB arena. */
void libc_learn_layout(pthread_t example);

/* Once the layout is known, neither of these allocates or makes a system call. */
uint32_t libc_own_tid(void);
struct stack_range libc_own_stack(void);

/* For a key's destructor on musl: what the thread's routine returned. 0 if unknown. */
uint64_t libc_own_result(void);

/* Looks up other threads, which may end at any moment. Set the first two fields, and no more. */
struct libc_finder {
    int memory; /* from memory_open() */
    struct arena *scratch;
    struct map pthreads_by_tid; /* musl's list, once it has been read */
};

/* 0 or empty if unknown. */
uint64_t libc_find_pthread(struct libc_finder *finder, uint32_t tid);
struct stack_range libc_find_stack(const struct libc_finder *finder, uint64_t pthread);

/* Reads of this process's memory that fail, and do not crash, at a bad address. Close it with
 * descriptor_close. */
int memory_open(void);
bool memory_read(int memory, uint64_t address, void *buffer, size_t bytes);
