/* Sends stdout to a file that appears whole or not at all, and never in place of a trace. */
#pragma once

#include <stdbool.h>

/* `path` may be NULL or "-" to leave stdout as it is. `input` is the path of the trace being read.
 * On false, here and below, it has complained. */
bool output_begin(const char *path, const char *input);
/* Puts the file in its place. If the tool ends without this call, an earlier file stays. */
bool output_commit(void);
