/* Remembers which stack built each executor and when, by the executor's identity hash. It holds no
 * reference and has a fixed size, so the collector never sees it. Any thread may call. It takes no
 * lock. */
#pragma once

#include <stdint.h>

void builders_note(uint32_t executor_hash, uint32_t stack);

struct building {
    uint32_t stack;
    uint32_t clock_ms; /* the low bits of clock_now_ns() in milliseconds */
};

/* Zeroes if it is not known, or no longer. */
struct building builders_find(uint32_t executor_hash);
/* For intern_on_sweep: a pool may start its first thread months after it was built. */
void builders_keep_stacks(void);
