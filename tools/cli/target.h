/* A process named on the command line. Everything here reads /proc and sends no signal. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct target {
    pid_t pid;
    pid_t inner_pid; /* in its own pid namespace */
    uid_t uid;       /* effective */
    gid_t gid;
    char name[64]; /* of its executable, as the kernel keeps it */
    char state;    /* 'T' or 't' if it is stopped */
    bool catches_sigquit;
    char proc[32];       /* "/proc/PID" */
    char root[PATH_MAX]; /* within its mounts: "/", unless it is in a chroot */
};

/* Finds a running HotSpot JVM that we may read. On false it has complained: the word is no pid, or
 * the process is gone, is not ours to read, or is not a JVM. A thread's id finds its process. */
bool target_find(const char *word, struct target *target);

/* The path, as the process sees it, of its first mapped file whose path holds `part`. */
bool target_mapping(const struct target *target, const char *part, char path[PATH_MAX]);
/* Where a link of its own, such as "cwd" or "fd/3", leads as it sees it; "" if unknown. */
void target_link(const struct target *target, const char *name, char path[PATH_MAX]);
/* `name` is the kernel's, so 15 bytes at most. */
bool target_has_thread(const struct target *target, const char *name);
