/* Groups a model's threads into sites, and gathers the facts about each. It judges nothing. All of
 * it lives in the scratch arena or the model, and is good until either changes. */
#pragma once

#include "core/base/saturating.h"
#include "core/sites/code.h"
#include "core/sites/known.h"

/* Threads that were sampled with the same stack, from its top to the application's line. */
struct spot {
    const struct thread *example; /* NULL if there are none */
    uint32_t count;
    uint32_t frame; /* that line, or else the frame that says most */
};

/* What a site's threads were doing when their stacks were last sampled. */
struct activity {
    uint32_t sampled, idle;
    uint32_t stuck;       /* busy, and not seen to get on with their work */
    uint32_t reading;     /* from a socket, and not through a known client */
    struct spot spots[2]; /* the commonest among those that are not idle */
};

/* Threads of one kind that one line of code is answerable for: the line that built their pools, or
 * else started them. Counts are as of the latest failure, or else the end of the trace. */
struct site {
    const char *label;           /* "com.shop.Reports.export(Reports.java:88)", "JVM: GC" */
    const char *name_pattern;    /* "pool-*-thread-*" */
    const struct origin *origin; /* the one with the most threads: its stacks stand for the site */
    const struct origin *anchor; /* whose stack has the line: `origin`, or an ancestor */
    size_t rank;                 /* its place in `all`; `count` if it has never had a thread */
    uint32_t kind;
    uint32_t frame;   /* the line in that stack, or 0 */
    bool application; /* the line is the application's, not a library's */

    uint64_t live, created, ended;
    uint64_t lifetime_us; /* of the ended threads together */
    uint64_t by_name;     /* live threads that have no stacks, and were placed by their name */
    uint64_t unjoined;    /* ended threads that still hold their stacks */
    uint64_t attaches, failures;
    const struct thread **threads; /* the live ones and then the unjoined, each in order of start */

    uint64_t pools, pools_closed; /* the first are open. A pool counts once it has had a worker */
    uint64_t largest_pool;        /* its workers, also those that other sites started */
    const char *pool_class;       /* of that pool */
    uint32_t pool_max;            /* likewise; 0 if unknown */
    enum pool_kind pool_kind;     /* likewise */
    uint32_t pools_of_one_stack;  /* the most open pools that the very same calls have made */
    uint32_t pools_shut_down;     /* open only because a task has not ended */
    uint32_t in_pools, in_largest_pool;
    uint32_t unfilled; /* workers that its bounded pools may yet start */
    uint32_t loaders;  /* of the line's class, among the live threads; 0 if unknown */

    uint64_t reserved_bytes, resident_bytes; /* of its live and unjoined threads' stacks */
    uint64_t stack_bytes, deepest_bytes;     /* of one stack */

    struct activity activity;

    /* The rest is this folder's own. */
    uint32_t first_origin; /* one more than its id; then follow origin_facts.next_origin */
    bool lends;            /* threads of its origins are counted at other sites */
    struct site *next;
};

struct sites {
    const struct model *model;
    struct arena *arena;
    const struct code *code;
    bool at_failure;
    uint64_t time_us;          /* the moment that the counts describe */
    uint64_t live;             /* threads at that moment */
    uint64_t application_live; /* those that are not the JVM's own */
    uint64_t began_us;         /* when the oldest live worker of any pool started */
    uint64_t unfilled;         /* workers that the bounded pools may yet start */
    struct site **all;         /* most live threads first */
    size_t count;

    /* The rest is this folder's own. */
    struct site *first;
    struct map by_key;
    struct unit *units;           /* room to sort those of one site */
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
/* Whether most of its threads are workers of one pool; or else of several. */
bool site_is_one_pool(const struct site *site);
bool site_is_of_pools(const struct site *site);

/* The site that a thread belongs to; never NULL. It reads only the thread's origin, kind, name,
 * role and java_id, so a copy of one that has ended will do. */
struct site *site_of_thread(const struct sites *sites, const struct thread *thread);

const struct site *site_of_origin(const struct sites *sites, const struct origin *origin);

/* Fills in the site's live threads at each of the model's points of history. */
void site_history(const struct sites *sites, const struct site *site,
                  uint32_t history[HISTORY_POINTS]);

/* False for threads whose creation was not seen. */
static inline bool origin_has_stacks(const struct origin *origin)
{
    return origin->is.java_stack || origin->is.native_stack || origin->is.routine;
}

/* Whether threads of this kind are the JVM's own, or the agent's. */
bool kind_is_jvm(uint32_t kind);
