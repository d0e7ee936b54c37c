/* From a model to a diagnosis: the limit, the cause, the culprit and the fix. The agent and the
 * tool share it. It needs no malloc: all that it returns lives in the scratch arena or the model,
 * and is good until either changes. Strings are unescaped and never NULL. */
#pragma once

#include "core/diagnose/limit.h"
#include "core/model/model.h"

/* The threads that one line of application code is answerable for. Counts of live threads are
 * as of the latest failure, or else the end of the trace. */
struct site {
    const char *label;           /* "com.shop.Reports.export(Reports.java:88)", "JVM: GC" */
    const char *name_pattern;    /* "pool-*-thread-*" */
    const struct origin *origin; /* the one with the most threads: its stacks stand for the site */
    uint32_t kind;
    uint64_t live, created, pools;
    uint64_t reserved_bytes, resident_bytes; /* of its live threads' stacks */
    double growth_per_minute;
    uint32_t history[HISTORY_POINTS]; /* live threads at each of the model's points */
};

struct diagnosis {
    const struct model *model;
    uint64_t time_us; /* the moment it describes */
    struct limit_verdict limit;
    const char *cause;   /* "leak", "pool-growth" and so on */
    struct site **sites; /* most live threads first */
    size_t site_count;
    const struct site *culprit; /* or NULL */
    const struct site *thrower; /* or NULL */
    double seconds_left;        /* until the nearest limit at this growth; negative if never */
};

/* `packages` holds the user's own package prefixes, separated by ':'; NULL takes those recorded in
 * the trace. Returns NULL if the scratch arena is too small. */
struct diagnosis *diagnose(const struct model *model, const char *packages, struct arena *scratch);
/* The same for the present, even after a failure: for warnings and metrics. */
struct diagnosis *diagnose_now(const struct model *model, const char *packages,
                               struct arena *scratch);

/* The site that a thread of the model belongs to. */
const struct site *diagnosis_site_of(const struct diagnosis *diagnosis,
                                     const struct thread *thread);

/* For the JVM's log: whole lines that start with "threadtrace: ", with names made visible. */
void diagnosis_log_verdict(const struct diagnosis *diagnosis, struct text *out);
void diagnosis_log_warning(const struct diagnosis *diagnosis, struct text *out);
