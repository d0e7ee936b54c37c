/* From a model to a diagnosis: the limit, the cause, the culprit and the fix. The agent and the
 * tool share it. It needs no malloc: all that it returns lives in the scratch arena or the model,
 * and is good until either changes. Strings are unescaped and never NULL.
 * docs/report.md has the rules. */
#pragma once

#include "core/diagnose/limit.h"
#include "core/model/model.h"

enum trend {
    TREND_STEADY,
    TREND_WARM_UP,     /* it grew and has stopped, or is growing toward a bound */
    TREND_CHURN,       /* its threads come and go */
    TREND_GROWING,     /* and the evidence does not say why */
    TREND_POOL_GROWTH, /* one pool with no useful bound */
    TREND_LEAK,
    TREND_STEPWISE_LEAK, /* a set of threads at a time */
    TREND_STACK_LEAK,    /* its threads end and are never joined */
};

/* What a site's threads were doing when they were last sampled. */
struct activity {
    uint32_t sampled, idle;
    uint32_t alike;               /* of the others, how many are where `example` is */
    const struct thread *example; /* NULL if all are idle */
    const char *doing;            /* "waiting", "blocked on a lock" and so on */
    uint32_t frame;               /* where: the frame that says most about `example` */
};

/* The threads that one line of application code is answerable for. Counts of live threads are
 * as of the latest failure, or else the end of the trace. */
struct site {
    const char *label;           /* "com.shop.Reports.export(Reports.java:88)", "JVM: GC" */
    const char *name_pattern;    /* "pool-*-thread-*" */
    const struct origin *origin; /* the one with the most threads: its stacks stand for the site */
    size_t rank;                 /* its place in the diagnosis's list */
    uint32_t kind;
    uint32_t frame;   /* the Java frame in the label, or 0 */
    bool application; /* that frame is the application's, not a library's */

    uint64_t live, created, ended;
    uint64_t lifetime_us; /* of the ended threads together */
    uint64_t by_name;     /* live threads that have no stacks, and were placed by their name */
    uint64_t unjoined;    /* ended threads that still hold their stacks */
    uint64_t attaches, failures;
    const struct thread **threads; /* the live ones and then the unjoined, each in order of start */

    uint64_t pools;
    uint64_t largest_pool;  /* its workers, also those that other sites started */
    const char *pool_class; /* of that pool */
    uint32_t pool_max;      /* likewise; 0 if unknown */

    uint64_t reserved_bytes, resident_bytes; /* of its live and unjoined threads' stacks */
    uint64_t stack_bytes, deepest_bytes;     /* of one stack */

    enum trend trend;
    uint64_t step_threads; /* how many a stepwise leak adds at a time */
    double growth_per_minute;
    uint64_t growing_since_us;
    struct activity activity;
};

/* One statement of the conclusion. An empty heading continues the one before. */
struct finding {
    const char *heading; /* "Limit", "Cause", "Culprit", "Thrown", "Fix" and so on */
    const char *text;
};

#define MAX_FINDINGS 32

struct diagnosis {
    const struct model *model;
    bool at_failure;
    uint64_t time_us; /* the moment it describes */
    uint64_t live;    /* threads at that moment */
    struct limit_verdict limit;
    const char *cause;   /* "leak", "pool-growth" and so on */
    struct site **sites; /* most live threads first */
    size_t site_count;
    const struct site *culprit; /* or NULL */
    const struct site *thrower; /* or NULL */
    bool bystander;             /* the thrower is not to blame */
    double seconds_left;        /* until the nearest limit at this growth; negative if never */
    uint64_t safe_xss_bytes;    /* a smaller -Xss that would do; 0 if none is known */

    /* The conclusion in words, the same in the JVM's log and in every report. */
    const char *headline;
    struct finding findings[MAX_FINDINGS];
    size_t finding_count;

    struct grouping *grouping; /* the diagnosis's own */
};

/* `packages` holds the user's own package prefixes, separated by ':'; NULL takes those recorded in
 * the trace. Returns NULL if the scratch arena is too small. */
struct diagnosis *diagnose(const struct model *model, const char *packages, struct arena *scratch);
/* The same for the present, even after a failure: for warnings and metrics. */
struct diagnosis *diagnose_now(const struct model *model, const char *packages,
                               struct arena *scratch);

bool diagnosis_cause_is(const struct diagnosis *diagnosis, const char *cause);

/* The site that a thread belongs to; never NULL. It reads only the thread's origin, kind, name,
 * role and java_id, so a copy of one that has ended will do. */
const struct site *diagnosis_site_of(const struct diagnosis *diagnosis,
                                     const struct thread *thread);

/* Fills in the site's live threads at each of the model's points of history. */
void site_history(const struct diagnosis *diagnosis, const struct site *site,
                  uint32_t history[HISTORY_POINTS]);

/* Visits the frames of the site's stacks, innermost first: the native ones, the Java ones, and if
 * the site's line is not among those, the Java frames of each parent thread until it is. */
void site_each_frame(const struct diagnosis *diagnosis, const struct site *site,
                     void (*visit)(void *context, uint32_t frame), void *context);

/* False for threads whose creation was not seen. */
bool origin_has_stacks(const struct origin *origin);
/* Whether threads of this kind are the JVM's own, or the agent's. */
bool kind_is_jvm(uint32_t kind);
/* How much of a limit is in use, from 0 to 999. */
double gauge_percent(const struct gauge *gauge);

/* "steady", "warm-up", "stepwise-leak" and so on. */
const char *trend_name(enum trend trend);

/* For the JVM's log: whole lines that start with "threadtrace: ", with names made visible. */
void diagnosis_log_verdict(const struct diagnosis *diagnosis, struct text *out);
void diagnosis_log_warning(const struct diagnosis *diagnosis, struct text *out);
