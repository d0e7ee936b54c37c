/* Subtraction that stops at zero. Any thread may call. */
#pragma once

#include <stdint.h>

/* `a - b`, or 0. */
static inline uint64_t saturating_sub(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}
