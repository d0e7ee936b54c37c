/* The agent's library: where it is, and how it gets to where a JVM can load it. A function that
 * returns false has complained. */
#pragma once

#include "cli/target.h"

#include <limits.h>

#define LIBRARY_STEM "libthreadtrace"

/* Looks beside the tool, then in ../lib. */
bool library_find(char path[PATH_MAX]);

/* Copies an open library to a new file that any user may load. False with errno set. */
bool library_copy(int library, int folder, const char *name);

/* A library for a running JVM. */
struct placement {
    char path[PATH_MAX]; /* as the JVM sees it */
    int folder;          /* holds a copy to remove once it is loaded; or -1 */
};

/* The library that the JVM has loaded already. False, quietly, if there is none. */
bool library_loaded(const struct target *target, struct placement *placement);
/* Ours, if the JVM can read it where it is; otherwise a copy in the JVM's own file system. */
bool library_place(const struct target *target, struct placement *placement);
void library_unplace(struct placement *placement);
