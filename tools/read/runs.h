/* Finds the traces that agents wrote for a `file` option. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The path of the newest segment of each run that began at or after this time, earliest run first,
 * then NULL. `pattern` may hold %p and %t. The caller frees the list and each path. */
char **runs_find(const char *pattern, uint64_t since_unix_us, size_t *count);
