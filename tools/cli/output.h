/* Sends stdout to a file that appears whole or not at all, and never in place of a trace. */
#pragma once

#include <stdbool.h>

/* `path` may be NULL or "-" to leave stdout as it is. `input` is the trace being read, or NULL.
 * On false, here and below, it has complained. */
bool output_begin(const char *path, const char *input);
/* Puts the file in its place. If the tool ends without this call, an earlier file stays. */
bool output_commit(void);

/* The check that output_begin makes of its `input`, for a verb that has several. */
bool output_spares(const char *path, const char *input);
/* Whether two paths are spelled alike or lead to one file. */
bool output_is(const char *path, const char *other);
/* Makes the folders that lead to a file, as far as it can. */
void output_make_folders(const char *path);
