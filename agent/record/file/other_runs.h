/* Finds the runs that other JVMs have recorded with the same `file` option. */
#pragma once

#include "core/base/arena.h"
#include "core/base/table.h"
#include "core/format/label.h"

struct run_file {
    struct run_file *next;
    char *path;
};

struct run {
    uint64_t id, end_unix_us, length_us;
    unsigned label_flags; /* of all its segments together */
    bool live;
    struct run_file *files;
    const char *newest_path; /* of its newest segment, or NULL */
    struct label newest_label;
    /* For pruning. A higher `reserved` puts it ahead of the order of worth. */
    unsigned worth, reserved;
    UT_hash_handle hh;
};

/* A table in `scratch`, or NULL. A file counts only if it is this user's, has a label, and has the
 * very name that the pattern gives that label. */
struct run *other_runs_find(const char *pattern, const struct label *current,
                            struct arena *scratch);
