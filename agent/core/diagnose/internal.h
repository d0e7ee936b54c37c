/* What the steps of a diagnosis share. They run in this order: place origins, pools and names;
 * count; sample activity; find trends; decide the cause; put it in words. A step that returns
 * false has run out of room. */
#pragma once

#include "core/base/saturating.h"
#include "core/diagnose/code.h"
#include "core/diagnose/diagnose.h"
#include "core/diagnose/names.h"

/* A site, and what only the diagnosis needs to know of it. */
struct group {
    struct site site; /* first, so that a site leads back to its group */
    uint64_t key;
    UT_hash_handle hh;
    uint32_t first_origin; /* one more than its id; then follow place.next_origin */
    uint32_t staying;      /* live threads that have outlived what is usual at their origin */
    uint32_t in_pools, in_largest_pool;
    uint32_t unfilled; /* workers that its bounded pools may yet start */
    bool lends;        /* threads of its origins are counted in other groups */
    bool sustained;    /* it has grown over time, not in one burst */
    bool undecided;    /* nothing says whether its threads are bounded */
};

/* What is known of one origin. */
struct place {
    struct group *group;
    const struct thread *newest; /* of those that are live */
    uint32_t frame;              /* the best Java frame, its own or an ancestor's */
    uint32_t anchor;             /* the origin whose stack has that frame */
    uint32_t next_origin;
    uint32_t live, staying, pools;
};

struct pool {
    uint64_t id;
    uint32_t workers;
    uint16_t origin;     /* of a worker whose creation was seen, or 0 */
    uint16_t counted_by; /* the census's own */
};

struct grouping {
    const struct model *model;
    struct arena *arena;
    bool at_failure;
    uint64_t time_us;
    struct code *code;
    struct group *groups;
    struct place *places; /* by origin id */
    struct pool *pools;   /* by rising id */
    size_t pool_count;
    struct namesakes *namesakes;
    const struct origin *refused; /* the thrower's */
};

static inline struct group *group_of_site(const struct site *site)
{
    return (struct group *)site;
}

static inline bool is_live(const struct grouping *grouping, const struct thread *thread)
{
    return grouping->at_failure ? thread->is.live_at_failure : !thread->is.ended;
}

static inline bool is_unjoined(const struct grouping *grouping, const struct thread *thread)
{
    return grouping->at_failure ? thread->is.unjoined_at_failure : thread->is.unjoined;
}

/* places.c */
bool origins_place(struct grouping *grouping);
/* The group with this label, made if need be; NULL if out of room. */
struct group *group_labelled(struct grouping *grouping, const char *label, uint32_t kind);
struct group *group_of_kind(struct grouping *grouping, uint32_t jvm_kind);
struct group *group_of_thread(const struct grouping *grouping, const struct thread *thread);

/* pools.c */
bool pools_list(struct grouping *grouping);
struct pool *pool_of(const struct grouping *grouping, const struct thread *thread);
void pools_count(const struct grouping *grouping, struct group *group, uint16_t serial);
bool pool_is_unbounded(const struct site *site);

/* namesakes.c */
bool namesakes_place(struct grouping *grouping);
/* NULL if no thread of that name was placed. */
struct group *namesakes_group(const struct grouping *grouping, const struct thread *thread);

/* census.c */
bool census_take(struct diagnosis *diagnosis);
/* The live threads that are not the JVM's own. */
uint64_t application_threads(const struct diagnosis *diagnosis);

/* activity.c */
void activity_summarise(const struct grouping *grouping, struct site *site);

/* trend.c; `pressed` if this process's threads have filled a limit. */
void trends_find(struct diagnosis *diagnosis, bool pressed);

/* cause.c */
bool cause_decide(struct diagnosis *diagnosis);
/* The largest site but for the JVM's own, or NULL if it is too small to matter. */
const struct site *largest_site(const struct diagnosis *diagnosis);
/* How many more workers the bounded pools may start. */
uint64_t unfilled_workers(const struct diagnosis *diagnosis);

/* findings.c */
bool findings_write(struct diagnosis *diagnosis);
