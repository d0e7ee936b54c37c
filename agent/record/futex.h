/* Waits on a word, with no lock and no memory. Safe in a signal handler. */
#pragma once

#include "core/base/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Returns when the word is not `value`, when it is woken or at the time-out, or for no reason. */
static inline void futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
    struct timespec timeout = {(time_t)(timeout_ns / NS_PER_S), (long)(timeout_ns % NS_PER_S)};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &timeout, NULL, 0);
}

static inline void futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* Whether a counter that may wrap has come to a value. */
static inline bool counter_reached(uint32_t counter, uint32_t value)
{
    return (int32_t)(counter - value) >= 0;
}

/* Waits until a counter has come to a value. False at the time-out. */
static inline bool counter_await(_Atomic uint32_t *counter, uint32_t value, uint64_t timeout_ms)
{
    uint64_t deadline_ns = clock_now_ns() + timeout_ms * NS_PER_MS;
    for (;;) {
        uint32_t seen = *counter;
        uint64_t now_ns = clock_now_ns();
        if (counter_reached(seen, value) || now_ns >= deadline_ns)
            return counter_reached(seen, value);
        futex_wait(counter, seen, deadline_ns - now_ns);
    }
}
