/* The tool's messages. Data goes to stdout; everything here goes to stderr. */
#pragma once

#include <stdlib.h>

/* Exit statuses are EXIT_SUCCESS, EXIT_FAILURE, and this one for a wrong command line. */
#define EXIT_USAGE 2

/* Prints one line that starts with "threadtrace: ", with control characters made visible.
 * Returns EXIT_FAILURE. */
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Passes on what an allocator returned, or ends the tool if that is NULL. */
void *allocated(void *block) __attribute__((returns_nonnull));
