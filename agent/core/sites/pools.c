/* Tells many pools of one worker from one pool of many. */
#include "core/sites/internal.h"

#include <stdlib.h>
#include <sys/param.h>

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

static void merge_workers(struct sites *sites, size_t workers)
{
    struct pool *pools = sites->pools;
    qsort(pools, workers, sizeof *pools, compare_pools);
    size_t count = 0;
    for (size_t i = 0; i < workers; i++) {
        if (!count || pools[count - 1].id != pools[i].id) {
            pools[count++] = pools[i];
            continue;
        }
        pools[count - 1].workers++;
        if (pools[i].origin &&
            (!pools[count - 1].origin || pools[i].origin < pools[count - 1].origin))
            pools[count - 1].origin = pools[i].origin;
    }
    sites->pool_count = count;
}

bool pools_list(struct sites *sites)
{
    const struct model *model = sites->model;
    size_t workers = 0;
    model_for_each_thread (model, thread)
        workers += is_live(sites, thread) && thread_pool(&thread->is);
    sites->pools = arena_alloc(sites->arena, workers * sizeof(struct pool));
    if (!sites->pools)
        return false;
    struct pool *next = sites->pools;
    model_for_each_thread (model, thread) {
        uint64_t id = is_live(sites, thread) ? thread_pool(&thread->is) : 0;
        bool seen = origin_has_stacks(model_origin(model, thread->is.origin));
        if (id)
            *next++ = (struct pool){id, 1, .origin = seen ? (uint16_t)thread->is.origin : 0};
    }
    merge_workers(sites, workers);
    for (size_t i = 0; i < sites->pool_count; i++)
        sites->origins[sites->pools[i].origin].pools++;
    return true;
}

struct pool *pool_of(const struct sites *sites, const struct thread *thread)
{
    struct pool wanted = {.id = thread_pool(&thread->is)};
    return bsearch(&wanted, sites->pools, sites->pool_count, sizeof wanted, compare_pools);
}

static bool bound_is_useless(uint64_t bound, uint64_t workers)
{
    return bound >= USELESS_BOUND || (bound > HIGH_BOUND && bound / HIGH_BOUND_TIMES > workers);
}

bool pool_is_unbounded(const struct site *site)
{
    return bound_is_useless(site->pool_max, site->largest_pool);
}

bool site_is_one_pool(const struct site *site)
{
    return site->in_largest_pool * 2ULL > site->live;
}

bool site_is_of_pools(const struct site *site)
{
    return site->pools && site->in_pools * 4ULL >= site->live;
}

/* Origins that differ only in who started a worker have the same calls. */
static bool count_by_stack(const struct sites *sites, struct site *site)
{
    struct map counts = {0};
    bool room = true;
    for (uint32_t next = site->first_origin; next; next = sites->origins[next - 1].next_origin) {
        const struct origin *origin = model_origin(sites->model, next - 1);
        pb_stack stack = line_stack(sites, origin);
        uint64_t key = 0;
        for (size_t i = 0; i < stack.n_frame; i++)
            key = code_hash_line(sites->model, stack.frame[i], key);
        uint32_t pools = (uint32_t)map_get(&counts, key) + sites->origins[next - 1].pools;
        room &= !pools || map_set(&counts, sites->arena, key, pools);
        site->pools_of_one_stack = MAX(site->pools_of_one_stack, pools);
    }
    map_clear(&counts, sites->arena);
    if (site->by_name * 2 > site->live)
        site->pools_of_one_stack = (uint32_t)site->pools;
    return room;
}

static void take_as_largest(const struct model *model, struct site *site, const struct pool *pool,
                            const struct thread *thread)
{
    const pb_role *role = model_role(model, thread->is.role);
    site->in_largest_pool = 0;
    site->largest_pool = pool->workers;
    site->pool_class = model_text(model, role->pool_class);
    site->pool_max = role->pool_max;
    site->pool_kind = pool_kind_of(model, &thread->is);
}

/* The elastic schedulers of RxJava and Reactor are one pool, whose every worker is an executor. */
static void join_executors(const struct model *model, struct site *site)
{
    bool cached = sign_depth(model, site->origin->is.built_stack, SIGN_CACHED_WORKER);
    if (!site->pools ||
        (!cached && !sign_depth(model, site->origin->is.built_stack, SIGN_CAPPED_WORKER)))
        return;
    site->pools = 1;
    site->pools_closed = 0;
    site->largest_pool = site->in_largest_pool = site->in_pools;
    site->pool_kind = POOL_PLAIN;
    site->pool_max = cached ? INT32_MAX : 0;
    site->pool_class = "";
}

/* `serial` is this site's alone, and not 0. */
bool pools_count(const struct sites *sites, struct site *site, uint16_t serial)
{
    const struct pool *largest = NULL;
    for (size_t i = 0; i < site->live; i++) {
        struct pool *pool = pool_of(sites, site->threads[i]);
        if (!pool)
            continue;
        const pb_role *role = model_role(sites->model, site->threads[i]->is.role);
        if (!pool->counted_by && !bound_is_useless(role->pool_max, pool->workers))
            site->unfilled += (uint32_t)saturating_sub(role->pool_max, pool->workers);
        if (pool->counted_by != serial) {
            site->pools++;
            site->pools_shut_down += (site->threads[i]->is.state & STATE_POOL_SHUT_DOWN) != 0;
        }
        pool->counted_by = serial;
        if (pool->workers > site->largest_pool)
            take_as_largest(sites->model, site, largest = pool, site->threads[i]);
        site->in_pools++;
        site->in_largest_pool += pool == largest;
    }
    join_executors(sites->model, site);
    return count_by_stack(sites, site);
}
