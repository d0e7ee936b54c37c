/* What glibc knows about a thread. Any thread may call these. */
#pragma once

#include "record/records.h"

#include <pthread.h>

/* Finds where glibc keeps a thread's stack, by comparing with pthread_getattr_np. That function
 * will not do for every thread: it allocates, and so can reserve a 64 MiB malloc arena. */
void glibc_learn_layout(pthread_t example);

/* Once the layout is known, neither of these allocates or makes a system call. */
uint32_t glibc_own_tid(void);
struct stack_range glibc_own_stack(void);

/* For a thread that may end at any moment. `memory` is from memory_open(). 0 or empty if unknown.
 */
uint64_t glibc_pthread_of(uint32_t tid);
struct stack_range glibc_stack_of(int memory, uint64_t pthread);

/* Reads of this process's memory that fail, and do not crash, at a bad address. Close it with
 * descriptor_close. */
int memory_open(void);
bool memory_read(int memory, uint64_t address, void *buffer, size_t bytes);

struct tls_use {
    uint64_t total_bytes, largest_bytes;
    char largest_library[256];
};

/* The thread-local storage of the loaded libraries. */
struct tls_use glibc_tls_use(void);
