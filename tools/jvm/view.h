/* The file system as a JVM sees it: under its root folder, with the rights of its user. Whoever
 * controls a container can plant symlinks there, and through /proc/PID/root one that is absolute
 * would lead out to ours, so none is followed. */
#pragma once

#include "cli/target.h"

#include <limits.h>

struct view {
    int root;
    char cwd[PATH_MAX];
};

/* Until view_leave, all that the tool opens or creates, it does as the JVM's user. On false it has
 * complained. */
bool view_enter(const struct target *target, struct view *view);
void view_leave(struct view *view);

/* Opens an absolute path without blocking. -1 with errno set on failure. */
int view_open(const struct view *view, const char *path, int flags);

/* Whether an absolute path leads to the same file for the JVM as for us. */
bool shares_path(const struct target *target, const char *path);
bool shares_mounts(const struct target *target);
bool is_same_file(int one, int other);
