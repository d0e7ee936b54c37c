/* Which limit refused a thread or is full, who holds it, and how to raise it. Memory and strings
 * are as in diagnose.h. */
#pragma once

#include "core/model/model.h"

/* One limit in force. */
struct gauge {
    const char *limit; /* "cgroup-pids", "rlimit-nproc" and so on */
    const char *where; /* where it is set */
    uint64_t used, max;
    bool in_bytes;
    const char *summary; /* "cgroup pids.max: 900 of 1,024, set on /pod7f3" */
    uint64_t room;       /* how many more threads like the latest one fit */
};

/* A process, a group of zombies or a kind of mapping that holds part of a limit. */
struct holder {
    const char *label;
    uint64_t amount; /* in the limit's unit */
};

struct limit_verdict {
    struct gauge refused; /* its `limit` may also be "unknown" or "none" */
    const char *summary;  /* one sentence: "cgroup pids.max: 1024 of 1024, set on /pod7f3" */
    /* "other-processes", "zombies", "mappings" or "environment" when the cause is not this
     * process's threads, otherwise empty. The sentence on it is also there when no limit was
     * reached, for the fullest. */
    const char *outside_cause, *outside_summary;
    /* The setting to change, and a value. With "none" it is for the limit that `more_threads`
     * would pass, or else empty. */
    const char *fix;
    struct gauge *gauges; /* every limit that could be read, fullest first */
    size_t gauge_count;
    const char **candidates, **ruled_out; /* names of limits */
    size_t candidate_count, ruled_out_count;
    struct holder *holders; /* of the limit that refused, else of the fullest; largest first */
    size_t holder_count;
    bool holders_in_bytes;
};

/* Judges the model's latest failure if `at_failure`, else its latest limits and how it ended.
 * `more_threads` is how many more threads the fix has to make room for. False if out of room. */
bool limit_judge(const struct model *model, bool at_failure, uint64_t more_threads,
                 struct arena *scratch, struct limit_verdict *verdict);
