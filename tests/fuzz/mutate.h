/* Changes a packed Trace message so that it still parses. Changing bytes rarely gives a number its
 * extreme values, since that moves the lengths of the messages around it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns the new size; 0, with the bytes untouched, if they are no Trace or it would not fit. */
size_t mutate_trace(uint8_t *data, size_t size, size_t max_size, unsigned seed);
