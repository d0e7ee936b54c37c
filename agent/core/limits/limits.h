/* Reads the limits on a process, and their use, from /proc and the cgroup files under a root
 * folder. It calls no malloc and holds at most LIMITS_MAX_FDS descriptors, none between calls.
 * A reader belongs to one thread at a time. */
#pragma once

#include "core/base/arena.h"
#include "core/limits/budget.h"

#include <stdbool.h>
#include <sys/types.h>

#define LIMITS_MAX_FDS 2

enum limits_detail {
    /* Enough to warn, and to explain a kill. Its cost does not grow with threads or processes,
     * but for counts of mappings and of the user's tasks, which it renews when they could matter
     * and within half a percent of a core. */
    LIMITS_QUICK,
    LIMITS_FULL, /* also who holds each budget, and the mappings by kind */
};

struct limits_reader;

/* `root` is "" for the real one, and `pid` 0 for this process. Reads nothing yet. The reader
 * takes all the memory it will need from `arena`. */
struct limits_reader *limits_open(struct arena *arena, const char *root, pid_t pid);
/* Never NULL: what cannot be read is left unset. Good until the next call. */
const pb_limits *limits_read(struct limits_reader *reader, enum limits_detail detail);

/* Adds a limit on the container's tasks that cannot be read, or with 0 removes it. One that was
 * `learnt` from a refusal never replaces one that was given, holds only where cgroups are hidden,
 * and is forgotten once the container has clearly passed it. */
void limits_assume(struct limits_reader *reader, uint32_t max_tasks, bool learnt);
