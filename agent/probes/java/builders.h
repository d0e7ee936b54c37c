/* Remembers which stack built each executor, by the executor's identity hash. It holds no reference
 * and has a fixed size, so the collector never sees it. Any thread may call. It takes no lock. */
#pragma once

#include <stdint.h>

void builders_note(uint32_t executor_hash, uint32_t stack);
/* 0 if that is not known, or no longer. */
uint32_t builders_stack_of(uint32_t executor_hash);
/* For intern_on_sweep: a pool may start its first thread months after it was built. */
void builders_keep_stacks(void);
