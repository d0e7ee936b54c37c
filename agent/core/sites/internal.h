/* What the steps of sites_find share. A step that returns false has run out of room. */
#pragma once

#include "core/sites/names.h"
#include "core/sites/sites.h"

/* What is known of one origin. */
struct origin_facts {
    struct site *site;
    const struct thread *newest; /* of those that are live */
    uint32_t frame;              /* its line, in its own stack or an ancestor's */
    uint32_t anchor;             /* the origin whose stack has that frame */
    uint32_t next_origin;
    uint32_t live, staying, pools;
    const struct name_group *group; /* of a live thread that was placed by its name */
    bool several_groups;
    bool several_pools; /* its live threads do not all work for one */
    bool repeats;       /* its line has made its kind of thread or pool several times */
};

struct pool {
    uint64_t id;
    uint32_t workers;
    uint32_t unit;       /* one more than its place in sites.units, while those are listed */
    uint16_t origin;     /* the first of its workers' that has stacks, or 0 */
    uint16_t counted_by; /* the last site that counted it */
};

/* A pool, or a thread that has none. Activity also sorts its samples here. */
struct unit {
    uint64_t key; /* when it was made */
    uint64_t used_us;
    uint32_t threads;
    uint32_t first; /* of them, in site.threads */
    bool timed, stays, dormant, watched, finished;
};

static inline int unit_compare(const void *left, const void *right)
{
    const struct unit *one = left, *other = right;
    return one->key != other->key ? (one->key > other->key) - (one->key < other->key)
                                  : (one->first > other->first) - (one->first < other->first);
}

static inline bool is_live(const struct sites *sites, const struct thread *thread)
{
    return sites->at_failure ? thread->is.live_at_failure : !thread->is.ended;
}

static inline bool is_unjoined(const struct sites *sites, const struct thread *thread)
{
    return sites->at_failure ? thread->is.unjoined_at_failure : thread->is.unjoined;
}

/* Whether a live thread has outlived what is usual at its origin: hardly any there have ended, or
 * it is four times as old as they became. */
static inline bool thread_stays(const struct sites *sites, const struct thread *thread)
{
    const pb_totals *totals = &model_origin(sites->model, thread->is.origin)->totals;
    uint64_t ended = sites->at_failure ? totals->ended_at_failure : totals->ended;
    uint64_t created = sites->at_failure ? totals->created_at_failure : totals->created;
    if (ended <= created / 8 || !totals->ended)
        return true;
    return saturating_sub(sites->time_us, thread->is.start_us) / 4 >
           totals->lifetime_us / totals->ended;
}

/* Sets the origin's `frame` and `anchor`, after those of its parent. */
void line_choose(const struct sites *sites, const struct origin *origin);
/* The stack that has the origin's own line, if any has: the one that built its pools, or else
 * started its threads. A library's shared pool is cut off from whichever line happened to use it.
 */
pb_stack line_stack(const struct sites *sites, const struct origin *origin);

/* Gives each origin its site. */
bool group_by_stack(struct sites *sites);
/* The site with this label, made if need be; NULL if out of room. */
struct site *site_labelled(struct sites *sites, const char *label, uint32_t kind);
struct site *site_of_kind(struct sites *sites, uint32_t jvm_kind);
/* NULL if it has not been made. */
struct site *site_find_kind(const struct sites *sites, uint32_t jvm_kind);

/* Gives a site to each thread whose creation was not seen. */
bool group_by_name(struct sites *sites);

bool pools_list(struct sites *sites);
struct pool *pool_of(const struct sites *sites, const struct thread *thread);
bool pools_count(const struct sites *sites, struct site *site, uint16_t serial);

void activity_summarise(const struct sites *sites, struct site *site);
