/* Finds whether a large text has any of a few strings, in one pass that looks at one word in every
 * nine bytes. A search for each string takes eight times as long. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MARK_MIN_BYTES 16
#define MARK_FILTER_BITS 14

struct marks {
    const char *const *texts; /* ends with NULL; none is shorter than MARK_MIN_BYTES */
    uint64_t words[1U << MARK_FILTER_BITS];
};

/* `marks` is zeroed. */
void marks_prepare(struct marks *marks, const char *const *texts);
bool marks_occur(const struct marks *marks, const char *text, size_t bytes);
