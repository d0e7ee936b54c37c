/* Groups a model's threads into sites, and gathers the facts about each. It judges nothing. All of
 * it lives in the scratch arena or the model, and is good until either changes. */
#pragma once

#include "core/base/saturating.h"
#include "core/sites/code.h"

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
    size_t rank;                 /* its place in `all`; `count` if it has never had a thread */
    uint32_t kind;
    uint32_t frame;              /* the Java frame in the label, or 0 */
    const struct origin *anchor; /* whose stack has that frame: `origin`, or an ancestor */
    bool application;            /* that frame is the application's, not a library's */

    uint64_t live, created, ended;
    uint64_t lifetime_us; /* of the ended threads together */
    uint64_t by_name;     /* live threads that have no stacks, and were placed by their name */
    uint64_t unjoined;    /* ended threads that still hold their stacks */
    uint64_t attaches, failures;
    const struct thread **threads; /* the live ones and then the unjoined, each in order of start */

    uint64_t pools;
    uint64_t pools_of_one_origin; /* the most that any of its origins has */
    uint64_t largest_pool;        /* its workers, also those that other sites started */
    const char *pool_class;       /* of that pool */
    uint32_t pool_max;            /* likewise; 0 if unknown */

    uint64_t reserved_bytes, resident_bytes; /* of its live and unjoined threads' stacks */
    uint64_t stack_bytes, deepest_bytes;     /* of one stack */

    struct activity activity;

    uint32_t staying; /* live threads that have outlived what is usual at their origin */
    uint32_t in_pools, in_largest_pool;
    uint32_t unfilled; /* workers that its bounded pools may yet start */

    /* The rest is this folder's own. */
    uint64_t key;
    UT_hash_handle hh;
    uint32_t first_origin; /* one more than its id; then follow origin_facts.next_origin */
    bool lends;            /* threads of its origins are counted at other sites */
};

struct sites {
    const struct model *model;
    struct arena *arena;
    const struct code *code;
    bool at_failure;
    uint64_t time_us;          /* the moment that the counts describe */
    uint64_t live;             /* threads at that moment */
    uint64_t application_live; /* those that are not the JVM's own */
    uint64_t unfilled;         /* workers that the bounded pools may yet start */
    struct site **all;         /* most live threads first */
    size_t count;

    /* The rest is this folder's own. */
    struct site *by_key;
    struct origin_facts *origins; /* by id */
    struct pool *pools;           /* by rising id */
    size_t pool_count;
    struct name_group *name_groups;
};

/* `packages` are the user's own, separated by ':'. False if the scratch arena is too small. */
bool sites_find(struct sites *sites, const struct model *model, bool at_failure,
                const char *packages, struct arena *scratch);

/* The largest site but for the JVM's own, or NULL if it is too small to matter. */
const struct site *largest_site(const struct sites *sites);
/* Whether the bound of the site's largest pool is too high to protect anything. */
bool pool_is_unbounded(const struct site *site);

/* The site that a thread belongs to; never NULL. It reads only the thread's origin, kind, name,
 * role and java_id, so a copy of one that has ended will do. */
struct site *site_of_thread(const struct sites *sites, const struct thread *thread);

const struct site *site_of_origin(const struct sites *sites, const struct origin *origin);

/* Fills in the site's live threads at each of the model's points of history. */
void site_history(const struct sites *sites, const struct site *site,
                  uint32_t history[HISTORY_POINTS]);

/* Visits the frames of the site's stacks, innermost first: the native ones, the Java ones, and if
 * the site's line is not among those, the Java frames of each parent thread until it is. */
void site_each_frame(const struct sites *sites, const struct site *site,
                     void (*visit)(void *context, uint32_t frame), void *context);

/* False for threads whose creation was not seen. */
bool origin_has_stacks(const struct origin *origin);
/* Whether threads of this kind are the JVM's own, or the agent's. */
bool kind_is_jvm(uint32_t kind);
