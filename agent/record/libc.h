/* The process's C library. One binary loads on glibc and on musl, so it refers only to functions
 * that both have, and reaches the others through here. Any thread may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool libc_is_musl(void);
/* glibc's version, or "musl", which does not tell its own. */
const char *libc_version(void);

bool libc_call_in_forked_child(void (*handler)(void));
/* Has exit() call `handler` with its status. False on musl, which cannot. */
bool libc_call_at_exit_with_status(void (*handler)(int status, void *unused));

/* pthread_create returns EAGAIN for every shortage. Given the errno that it left, which was 0
 * before, this is ENOMEM if the stack could not be mapped and EAGAIN if the task was refused. */
int libc_shortage(int error, int errno_left);

struct tls_use {
    uint64_t total_bytes, largest_bytes;
    char largest_library[256];
};

/* The thread-local storage of the loaded libraries. glibc takes it out of a thread's stack, and
 * musl adds it. */
struct tls_use libc_tls_use(void);
