/* Tells many pools of one worker from one pool of many. */
#include "core/diagnose/internal.h"

#include <stdlib.h>

/* A bound this high protects nothing; nor does a lower one far above what could be had. */
#define USELESS_BOUND 10000
#define HIGH_BOUND 1024
#define HIGH_BOUND_TIMES 4

static int compare_pools(const void *left, const void *right)
{
    const struct pool *one = left;
    const struct pool *other = right;
    return (one->id > other->id) - (one->id < other->id);
}

static void merge_workers(struct grouping *grouping, size_t workers)
{
    struct pool *pools = grouping->pools;
    qsort(pools, workers, sizeof *pools, compare_pools);
    size_t count = 0;
    for (size_t i = 0; i < workers; i++) {
        if (!count || pools[count - 1].id != pools[i].id) {
            pools[count++] = pools[i];
            continue;
        }
        pools[count - 1].workers++;
        if (pools[i].origin > pools[count - 1].origin)
            pools[count - 1].origin = pools[i].origin;
    }
    grouping->pool_count = count;
}

bool pools_list(struct grouping *grouping)
{
    const struct model *model = grouping->model;
    size_t workers = 0;
    model_for_each_thread (model, thread)
        workers += is_live(grouping, thread) && thread_pool(&thread->is);
    grouping->pools = arena_alloc(grouping->arena, workers * sizeof(struct pool));
    if (!grouping->pools)
        return false;
    struct pool *next = grouping->pools;
    model_for_each_thread (model, thread) {
        uint64_t id = is_live(grouping, thread) ? thread_pool(&thread->is) : 0;
        bool seen = origin_has_stacks(model_origin(model, thread->is.origin));
        if (id)
            *next++ = (struct pool){id, 1, seen ? (uint16_t)thread->is.origin : 0, 0};
    }
    merge_workers(grouping, workers);
    for (size_t i = 0; i < grouping->pool_count; i++)
        grouping->places[grouping->pools[i].origin].pools++;
    return true;
}

struct pool *pool_of(const struct grouping *grouping, const struct thread *thread)
{
    struct pool wanted = {.id = thread_pool(&thread->is)};
    return bsearch(&wanted, grouping->pools, grouping->pool_count, sizeof wanted, compare_pools);
}

static bool bound_is_useless(uint64_t bound, uint64_t workers)
{
    return bound >= USELESS_BOUND || (bound > HIGH_BOUND && bound / HIGH_BOUND_TIMES > workers);
}

bool pool_is_unbounded(const struct site *site)
{
    return bound_is_useless(site->pool_max, site->largest_pool);
}

/* `serial` is this group's alone, and not 0. */
void pools_count(const struct grouping *grouping, struct group *group, uint16_t serial)
{
    struct site *site = &group->site;
    const struct pool *largest = NULL;
    for (size_t i = 0; i < site->live; i++) {
        struct pool *pool = pool_of(grouping, site->threads[i]);
        if (!pool)
            continue;
        const pb_role *role = model_role(grouping->model, site->threads[i]->is.role);
        if (!pool->counted_by && !bound_is_useless(role->pool_max, pool->workers))
            group->unfilled += (uint32_t)saturating_sub(role->pool_max, pool->workers);
        site->pools += pool->counted_by != serial;
        pool->counted_by = serial;
        if (pool->workers > site->largest_pool) {
            largest = pool;
            group->in_largest_pool = 0;
            site->largest_pool = pool->workers;
            site->pool_class = model_text(grouping->model, role->pool_class);
            site->pool_max = role->pool_max;
        }
        group->in_pools++;
        group->in_largest_pool += pool == largest;
    }
}
