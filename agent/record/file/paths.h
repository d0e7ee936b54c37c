/* The names of a run's files, and whether it is safe to write at a path. */
#pragma once

#include "core/format/label.h"

#include <limits.h>

/* A "%" in the folder's name stays one. */
void path_in_folder(const char *folder, const char *pattern, char joined[PATH_MAX]);
/* Makes a pattern absolute, so that a later chdir does not matter. */
void path_anchor(const char *pattern, char anchored[PATH_MAX]);
/* Replaces %p, %t and %% for the run that the label is from. */
void path_expand(const char *pattern, const struct label *label, char path[PATH_MAX]);
/* Where the run writes when it cannot have `base`: BASE.<time>-<pid>-<hex>. */
void path_of_run(const char *base, const struct label *label, char path[PATH_MAX]);
/* Where a segment that is not the newest is kept: BASE.<time>-<pid>-<hex>.<segment>. */
void path_of_segment(const char *base, const struct label *label, char path[PATH_MAX]);

/* Whether the path, or a folder on the way, is a link or a FIFO that another user put in a shared
 * folder. */
bool path_planted(const char *path);
