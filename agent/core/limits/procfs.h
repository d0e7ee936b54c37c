/* Reads kernel files under a root folder through one buffer. No malloc, and no descriptor stays
 * open. It belongs to one thread at a time. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct procfs {
    const char *root; /* "" for the real one */
    char path[PATH_MAX];
    char buffer[16384];
};

/* `folder` is below the root. Each result is good until the next call. */
const char *procfs_path(struct procfs *procfs, const char *folder, const char *name);
bool procfs_has(struct procfs *procfs, const char *folder, const char *name);
/* The start of a small file; "" if it cannot be read. */
const char *procfs_read(struct procfs *procfs, const char *folder, const char *name);
uint64_t procfs_number(struct procfs *procfs, const char *folder, const char *name,
                       uint64_t otherwise);

/* Calls `visit` with each line of a file of any size, but for lines longer than the buffer.
 * `visit` must not read through the same procfs. False if the file cannot be read. */
bool procfs_each_line(struct procfs *procfs, const char *folder, const char *name,
                      void (*visit)(void *context, char *line), void *context);
