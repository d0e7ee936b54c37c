/* No rule looks at the number of cores, and pools are counted and not their workers, so a program
 * gets the same verdict on any machine. Once a limit is full something has to explain it, and less
 * is asked of the site that has just filled it. */
#include "core/verdict/rules.h"

#include "core/sites/lines.h"
#include "core/sites/names.h"

#include <sys/param.h>

/* How many it takes. A program may well keep fewer on purpose. */
#define LOADERS 3
#define POOLS_AT_LIMIT 3
#define POOLS_GROWING 6

#define THREADS_AT_LIMIT 16
#define THREADS_GROWING 24
#define SEVERAL 8
#define MANY 32
#define HARDLY_MEANT 100
#define HUGE_POOL 256 /* more than servers allow by default */

#define STEP_THREADS 4
#define LATELY_US 60000000

struct evidence {
    const struct sites *sites;
    const struct site *site;
    struct units units;
    bool one_pool; /* the units are the workers of one pool */
    bool of_pools; /* the units are pools; with neither, they are plain threads */
    bool from_main;
    bool pressed;
    bool filled_limit; /* it holds much of the limit, and was growing when that filled */
};

static bool most_sampled(const struct evidence *evidence, uint32_t count)
{
    return count * 2 > evidence->site->activity.sampled;
}

/* There are this many, and they were made on as many occasions, as far as their times are known.
 * Threads may come in sets. */
static bool came_over_time(const struct growth *growth, uint32_t least)
{
    uint32_t occasions = MIN(MIN(least, SEVERAL), MAX(growth->timed, POOLS_AT_LIMIT));
    return growth->count >= least && growth->occasions >= occasions;
}

static bool rises(const struct growth *growth)
{
    return growth->added_to_peak >= 0.5;
}

static bool keeps_growing(const struct growth *growth, uint32_t occasions)
{
    return growth->ongoing && rises(growth) && came_over_time(growth, occasions);
}

/* What is still alive is still evidence. But `main` may set many things up slowly, which then wait
 * for their work, so its units must be seen to be done with. */
static bool was_left_behind(const struct evidence *evidence, uint32_t least)
{
    const struct units *units = &evidence->units;
    const struct growth *staying = &units->staying;
    if (!rises(staying) || !came_over_time(staying, least))
        return false;
    bool unused = (units->dormant + units->ticking) * 2 > staying->count;
    if (evidence->from_main || !origin_has_stacks(evidence->site->origin))
        return (units->abandoned * 2 > staying->count && staying->count >= 2 * SEVERAL) ||
               (unused && staying->count >= HARDLY_MEANT);
    return units->dormant * 2 > staying->count || (unused && staying->count >= 2 * SEVERAL);
}

/* They may be only the latest of many that were closed in their time. */
static bool may_be_survivors(const struct evidence *evidence)
{
    return !evidence->units.none_missing && !evidence->filled_limit &&
           evidence->units.all.count < HUGE_POOL;
}

static bool few_threads(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    return site->live + site->unjoined < SEVERAL && site->ended < MANY && site->loaders < LOADERS;
}

static bool unjoined_stacks(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    return site->unjoined > site->live &&
           site->unjoined >= (evidence->pressed ? THREADS_AT_LIMIT : MANY);
}

static bool redeploys(const struct evidence *evidence)
{
    const struct units *units = &evidence->units;
    return evidence->site->loaders >= LOADERS && units->staying.count >= LOADERS - 1 &&
           units->older_in_use * 2 <= units->older;
}

/* Only a trace has class loaders. In other files, a few copies of one pool are not known to be
 * harmless unless they are seen to have stopped coming. */
static bool may_be_redeploys(const struct evidence *evidence)
{
    const struct model *model = evidence->sites->model;
    const struct units *units = &evidence->units;
    if (!model_is_from_files(model) || !evidence->of_pools || units->copies < LOADERS ||
        units->older_in_use * 2 > units->older)
        return false;
    if (model->source->has_ages || model->source->type == SOURCE(JFR))
        return keeps_growing(&units->staying, LOADERS);
    return model->source->snapshots == 1 || (units->staying.timed && rises(&units->staying));
}

static bool native_teams(const struct evidence *evidence)
{
    return team_library_of(evidence->sites->model, evidence->site->origin);
}

static bool is_past_parallelism(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    if (!evidence->one_pool || !site->pool_max)
        return false;
    uint64_t spare = saturating_sub(site->largest_pool, site->pool_max);
    return spare >= (evidence->filled_limit ? SEVERAL : THREADS_GROWING);
}

static bool blocked_carriers(const struct evidence *evidence)
{
    return evidence->site->pool_kind == POOL_CARRIERS && is_past_parallelism(evidence);
}

/* Spare workers that have gone idle end by themselves. */
static bool blocked_joins(const struct evidence *evidence)
{
    return evidence->site->pool_kind == POOL_FORK_JOIN && is_past_parallelism(evidence) &&
           (evidence->filled_limit || !most_sampled(evidence, evidence->site->activity.idle) ||
            keeps_growing(&evidence->units.all, SEVERAL));
}

static bool huge_scheduler(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    return evidence->one_pool && site->pool_kind == POOL_SCHEDULER && site->largest_pool >= MANY &&
           (site->pool_max
                ? site->pool_max > (evidence->filled_limit ? HUGE_POOL / 2 : HUGE_POOL)
                : site->largest_pool > HUGE_POOL || keeps_growing(&evidence->units.all, 2 * MANY));
}

static bool connections(const struct evidence *evidence)
{
    return evidence->site->live >= SEVERAL &&
           most_sampled(evidence, evidence->site->activity.reading) &&
           origin_is_from_acceptor(evidence->sites, evidence->site->origin);
}

static bool bounded_pool(const struct evidence *evidence)
{
    return evidence->one_pool && evidence->site->pool_max && !pool_is_unbounded(evidence->site);
}

/* Some libraries park a task on a static pool for each of their objects, until that is closed. Such
 * a task does nothing but wait, in the method that it began with. */
static bool tasks_stay(const struct evidence *evidence)
{
    const struct sites *sites = evidence->sites;
    const struct site *site = evidence->site;
    const struct spot *spot = &site->activity.spots[0];
    if (!evidence->one_pool || site->application || !most_sampled(evidence, spot->count) ||
        !most_sampled(evidence, site->activity.stuck) || code_is_own(sites->code, spot->frame))
        return false;
    const pb_stack *stack = model_stack(sites->model, spot->example->is.stack);
    size_t calls = 0;
    for (size_t i = 0; i < stack->n_frame; i++)
        calls += code_owner(sites->code, stack->frame[i]) > OWNER_PLUMBING;
    return calls <= 2 && spot->example->is.state & STATE_WAITING &&
           (!origin_has_stacks(site->origin) ||
            code_is_own(sites->code, code_best_frame(sites->code, site->origin->is.java_stack))) &&
           came_over_time(&evidence->units.all, THREADS_AT_LIMIT);
}

/* One loop in `main` may hand a pool a fixed number of tasks that never end. A healthy cached pool
 * adds a few workers at once whenever the machine stalls. */
static bool unbounded_pool(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    const struct growth *workers = &evidence->units.all;
    if (!evidence->one_pool || site->largest_pool < SEVERAL)
        return false;
    if (!site->pool_max && site->largest_pool < HUGE_POOL) /* it may be at its bound */
        return site->by_name && most_sampled(evidence, site->activity.stuck) &&
               keeps_growing(workers, MANY);
    /* A cached pool with idle workers asks for no more, so it is not what filled the limit. */
    bool times_out = site->pool_max == INT32_MAX && most_sampled(evidence, site->activity.idle);
    if (evidence->filled_limit && (site->failures || !times_out))
        return true;
    if (site->largest_pool < MANY)
        return false;
    bool over_time = came_over_time(workers, THREADS_AT_LIMIT);
    if (most_sampled(evidence, site->activity.stuck))
        return over_time || site->largest_pool >= HARDLY_MEANT;
    return keeps_growing(workers, MANY / 2) && !times_out;
}

static bool pool_keeps_up(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    /* So many idle workers under a finite bound may be core threads, which never end. */
    if (!evidence->one_pool || (site->largest_pool > HUGE_POOL && site->pool_max != INT32_MAX))
        return false;
    /* A scheduler starts workers up to its core size, whether they are needed or not. */
    if (site->pool_kind == POOL_SCHEDULER && !site->pool_max && site->largest_pool >= MANY)
        return false;
    if (site->activity.sampled)
        return !most_sampled(evidence, site->activity.stuck);
    return site->pool_max && !evidence->filled_limit;
}

static bool in_use(const struct evidence *evidence)
{
    const struct units *units = &evidence->units;
    return units->older_in_use * 3 > units->older * 2;
}

/* Some executors and timers end when they are collected, which is no way to close them. */
static bool only_collector_closes(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    const pb_origin *origin = &site->origin->is;
    bool collected = !origin->built_stack ||
                     sign_depth(evidence->sites->model, origin->built_stack, SIGN_ENDED_BY_GC);
    return collected && site->ended && evidence->units.all.added >= 0.5 &&
           most_sampled(evidence, site->activity.idle) &&
           came_over_time(&evidence->units.all, evidence->filled_limit ? SEVERAL : MANY) &&
           (evidence->filled_limit || evidence->units.all.added_to_peak >= 0.5);
}

/* Reactor and its like build a scheduler or two for each core, in one loop. */
static bool are_hardly_meant(const struct evidence *evidence)
{
    const struct growth *staying = &evidence->units.staying;
    bool may_be_a_set =
        evidence->site->pool_kind == POOL_SCHEDULER && !came_over_time(staying, SEVERAL);
    return rises(staying) && staying->count >= (may_be_a_set ? HUGE_POOL + 1 : HARDLY_MEANT);
}

static bool unclosed_pools(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    const struct growth *staying = &evidence->units.staying;
    /* One helper may make a pool for each of several callers. */
    if (!evidence->of_pools || may_be_survivors(evidence) ||
        (site->pools_of_one_stack < POOLS_AT_LIMIT && site->pools < MANY))
        return false;
    uint32_t setup = evidence->from_main ? 2 : 1;
    if (evidence->filled_limit && staying->added >= 0.5 &&
        (came_over_time(staying, POOLS_AT_LIMIT * setup) || staying->count > SEVERAL))
        return true;
    return keeps_growing(staying, POOLS_GROWING * setup) ||
           was_left_behind(evidence, SEVERAL + 1) || are_hardly_meant(evidence) ||
           only_collector_closes(evidence);
}

static bool is_plain(const struct evidence *evidence)
{
    return !evidence->one_pool && !evidence->of_pools && evidence->site->live &&
           evidence->site->live >= evidence->site->unjoined;
}

static bool runs_a_worker(const struct model *model, const pb_thread *thread)
{
    const pb_stack *stack = model_stack(model, thread->stack);
    const pb_frame *bottom =
        model_frame(model, stack->n_frame ? stack->frame[stack->n_frame - 1] : 0);
    return contains_any(model_text(model, bottom->class_name), worker_marks);
}

/* A name alone does not say that no pool stands behind a thread, nor what a socket is for. */
static bool may_be_workers(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    const struct model *model = evidence->sites->model;
    const pb_thread *last = &site->threads[site->live - 1]->is;
    if (site->by_name == site->live)
        return last->java_id
                   ? most_sampled(evidence, site->activity.reading) || runs_a_worker(model, last)
                   : !pattern_is_default(site->name_pattern);
    /* A library's pool need not be an Executor. If the numbers never start again, it is only one.
     */
    return contains_any(model_text(model, model_role(model, last->role)->class_name),
                        worker_marks) &&
           names_span(site->threads[0]->is.name, last->name, site->live - site->live / 8);
}

/* Threads do end, but more slowly than they come, and the rest wait their turn at one place. */
static bool queueing_threads(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    const struct growth *all = &evidence->units.all;
    return is_plain(evidence) && site->ended &&
           most_sampled(evidence, site->activity.spots[0].count) &&
           came_over_time(all, THREADS_GROWING) && all->ongoing && all->added_to_peak >= 0.25 &&
           (site->activity.spots[1].count || rises(all)) && !may_be_workers(evidence);
}

static bool threads_stay(const struct evidence *evidence)
{
    const struct growth *staying = &evidence->units.staying;
    if (!is_plain(evidence) || staying->count < THREADS_AT_LIMIT || may_be_workers(evidence) ||
        may_be_survivors(evidence))
        return false;
    return (evidence->filled_limit && staying->added >= 0.5 &&
            staying->count * 2ULL > evidence->site->live) ||
           keeps_growing(staying, THREADS_GROWING) || was_left_behind(evidence, THREADS_GROWING);
}

static bool turnover(const struct evidence *evidence)
{
    const struct units *units = &evidence->units;
    bool replaced = units->staying.count * 2 <= units->all.count || units->staying.added < 0.5;
    return evidence->site->ended >= MIN(MANY, evidence->site->live / 4 + 1) && replaced &&
           (!evidence->filled_limit || units->all.added < 0.25);
}

/* It was set up in one go, or by `main`, and has not grown since. */
static bool fixed_set(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    const struct growth *all = &evidence->units.all;
    if (evidence->of_pools && site->pool_max && !pool_is_unbounded(site) &&
        site->pools_of_one_stack <= SEVERAL && site->pools < MANY)
        return true;
    if (!is_plain(evidence) && site->pool_max && pool_is_unbounded(site) &&
        most_sampled(evidence, site->activity.stuck))
        return !evidence->filled_limit && !came_over_time(all, SEVERAL) && all->timed;
    if (is_plain(evidence) && site->by_name < site->live && may_be_workers(evidence))
        return true;
    /* A set that is complete asks for no more threads. */
    if (evidence->filled_limit ||
        (site->failures && is_plain(evidence) && site->live >= THREADS_AT_LIMIT))
        return false;
    if (all->timed * 2 <= all->count || (evidence->of_pools && evidence->units.abandoned >= MANY))
        return false;
    /* A program may open a library's client for each of its tenants or partitions as it starts. */
    return !came_over_time(all, SEVERAL) ||
           (evidence->from_main &&
            all->count < (site_path(evidence->sites, site).entry ? HARDLY_MEANT : MANY));
}

static const struct {
    const char *name;
    bool (*fits)(const struct evidence *evidence);
    enum trend trend;
} rules[RULE_COUNT] = {
    [RULE_FEW_THREADS] = {"few-threads", few_threads, TREND_STEADY},
    [RULE_UNJOINED_STACKS] = {"unjoined-stacks", unjoined_stacks, TREND_STACK_LEAK},
    [RULE_REDEPLOYS] = {"redeploys", redeploys, TREND_STEPWISE_LEAK},
    [RULE_NATIVE_TEAMS] = {"native-teams", native_teams, TREND_STEADY},
    [RULE_BLOCKED_CARRIERS] = {"blocked-carriers", blocked_carriers, TREND_POOL_GROWTH},
    [RULE_BLOCKED_JOINS] = {"blocked-joins", blocked_joins, TREND_POOL_GROWTH},
    [RULE_HUGE_SCHEDULER] = {"huge-scheduler", huge_scheduler, TREND_POOL_GROWTH},
    [RULE_CONNECTIONS] = {"connections", connections, TREND_STEADY},
    [RULE_BOUNDED_POOL] = {"bounded-pool", bounded_pool, TREND_STEADY},
    [RULE_TASKS_STAY] = {"tasks-stay", tasks_stay, TREND_LEAK},
    [RULE_UNBOUNDED_POOL] = {"unbounded-pool", unbounded_pool, TREND_POOL_GROWTH},
    [RULE_POOL_KEEPS_UP] = {"pool-keeps-up", pool_keeps_up, TREND_STEADY},
    [RULE_IN_USE] = {"in-use", in_use, TREND_STEADY},
    [RULE_UNCLOSED_POOLS] = {"unclosed-pools", unclosed_pools, TREND_LEAK},
    [RULE_QUEUEING_THREADS] = {"queueing-threads", queueing_threads, TREND_LEAK},
    [RULE_THREADS_STAY] = {"threads-stay", threads_stay, TREND_LEAK},
    [RULE_TURNOVER] = {"turnover", turnover, TREND_CHURN},
    [RULE_FIXED_SET] = {"fixed-set", fixed_set, TREND_STEADY},
    [RULE_NO_EVIDENCE] = {"no-evidence", NULL, TREND_STEADY},
    [RULE_HELD_OUTSIDE] = {"held-outside", NULL, TREND_STEADY},
};

const char *rule_name(enum rule rule)
{
    return rules[rule].name;
}

static struct evidence gather(const struct sites *sites, const struct site *site, bool pressed)
{
    struct evidence evidence = {.sites = sites, .site = site, .pressed = pressed};
    evidence.one_pool = site->largest_pool > 1 && site_is_one_pool(site) &&
                        (site->pools < SEVERAL || pool_is_unbounded(site));
    evidence.of_pools = !evidence.one_pool && site_is_of_pools(site);
    evidence.from_main =
        origin_has_stacks(site->origin) && origin_is_from_main(sites, site->anchor);
    enum units_of what = site->unjoined > site->live ? UNITS_UNJOINED
                         : evidence.of_pools         ? UNITS_POOLS
                                                     : UNITS_THREADS;
    evidence.units = units_measure(sites, site, what);
    const struct growth *all = &evidence.units.all;
    /* One list with no ages cannot tell what filled a limit from what was there all along. */
    bool has_past = all->timed || !model_is_from_files(sites->model);
    evidence.filled_limit = pressed && has_past && site->live * 4 >= sites->application_live &&
                            (all->ongoing || all->timed * 2 < all->count);
    return evidence;
}

/* The trend of a site that no rule has found at fault. */
static enum trend mild_trend(const struct evidence *evidence, struct site_verdict *verdict)
{
    const struct site *site = evidence->site;
    const struct growth *all = &evidence->units.all;
    if (verdict->rule == RULE_NO_EVIDENCE) {
        verdict->suspect = evidence->of_pools ? site->pools > SEVERAL || may_be_redeploys(evidence)
                                              : site->live >= (origin_has_stacks(site->origin) ||
                                                                       site->activity.sampled
                                                                   ? THREADS_GROWING
                                                                   : 2 * MANY);
        if (all->timed >= POOLS_AT_LIMIT && all->ongoing && rises(all) &&
            (verdict->suspect || evidence->pressed))
            return TREND_GROWING;
    }
    if (site->ended >= MANY && site->ended >= 4 * site->live)
        return TREND_CHURN;
    bool lately =
        saturating_sub(evidence->sites->time_us, all->last_us + LATELY_US) / 4 <= all->span_us;
    return site->live >= SEVERAL && all->timed && rises(all) && lately ? TREND_WARM_UP
                                                                       : TREND_STEADY;
}

struct site_verdict rules_judge(const struct sites *sites, const struct site *site, bool pressed)
{
    struct evidence evidence = gather(sites, site, pressed);
    struct site_verdict verdict = {0};
    while (rules[verdict.rule].fits && !rules[verdict.rule].fits(&evidence))
        verdict.rule++;
    if ((verdict.rule == RULE_FEW_THREADS || verdict.rule == RULE_FIXED_SET) &&
        may_be_redeploys(&evidence))
        verdict.rule = RULE_NO_EVIDENCE;
    verdict.trend = rules[verdict.rule].trend;
    if (verdict.trend == TREND_STEADY)
        verdict.trend = mild_trend(&evidence, &verdict);
    if (verdict.trend < TREND_GROWING)
        return verdict;

    const struct units *units = &evidence.units;
    bool by_staying = verdict.trend >= TREND_LEAK && verdict.trend != TREND_STACK_LEAK &&
                      verdict.rule != RULE_QUEUEING_THREADS && units->staying.count >= SEVERAL;
    const struct growth *growth = by_staying ? &units->staying : &units->all;
    uint32_t step = growth->occasions >= POOLS_AT_LIMIT && growth->timed == growth->count &&
                            came_over_time(growth, POOLS_AT_LIMIT)
                        ? (growth->threads + growth->occasions / 2) / growth->occasions
                        : 0;
    if (verdict.trend == TREND_LEAK && step >= STEP_THREADS)
        verdict.trend = TREND_STEPWISE_LEAK;
    verdict.step_threads = verdict.trend == TREND_STEPWISE_LEAK ? step : 0;
    verdict.growing_since_us = growth->first_us;
    if (growth->ongoing)
        verdict.growth_per_minute = growth->per_minute;
    else if (growth->timed > 1)
        verdict.stopped_us = growth->last_us;
    return verdict;
}
