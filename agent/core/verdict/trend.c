/* Tells a leak from a pool's growth, from warm-up and from churn. Once a limit is full, something
 * has to explain it, and less evidence is asked for than of a process with room to spare. */
#include "core/sites/growth.h"
#include "core/sites/names.h"
#include "core/verdict/verdict.h"

#include <sys/param.h>

#define FEW_THREADS 8   /* fewer explain nothing */
#define LEAK_THREADS 16 /* fewer may be any program's fixed set */
#define MANY_THREADS 64
#define MIN_NEW_THREADS 3
#define HUGE_POOL 256 /* more than servers allow by default */
#define FEW_POOLS 4   /* a program may well make this many at one line */
#define LEAK_POOLS 6
#define MANY_CORES 4
#define LARGE_POOL 32 /* a bound from here on looks chosen for the machine, not for one call */
#define LEAK_LARGE_POOLS 12
#define MANY_POOLS 32
#define ABSURD_POOLS 100
#define CHURN_ENDED 32
#define EXIT_SLACK_US 250000
#define RECENT_US 60000000

struct evidence {
    const struct site *site;
    struct site_verdict *verdict;
    struct growth growth;
    bool pressed;
    uint64_t others_live; /* of every other site, but for the JVM's own */
    uint64_t cpus;
};

/* It has been quiet no longer than its own pace explains. */
static bool is_ongoing(const struct growth *growth)
{
    return growth->count >= 2 &&
           (growth->quiet_us <= EXIT_SLACK_US || growth->quiet_us <= growth->span_us / 2 ||
            growth->quiet_us / 3 <= growth->longest_gap_us);
}

/* It grew so lately, for the time that it took, that it may go on after a pause. */
static bool is_recent(const struct growth *growth)
{
    return saturating_sub(growth->quiet_us, RECENT_US) / 4 <= growth->span_us;
}

static bool keeps_growing(const struct evidence *evidence)
{
    const struct growth *growth = &evidence->growth;
    return growth->sustained && growth->rising &&
           (evidence->pressed ? is_recent(growth) : is_ongoing(growth));
}

static bool filled_the_limit(const struct evidence *evidence)
{
    uint64_t live = evidence->site->live;
    return evidence->pressed && is_recent(&evidence->growth) &&
           live * (live >= MANY_THREADS ? 2 : 1) >= evidence->others_live;
}

/* Event loops and the like: a thread or two for each core, with no bound that can be read. */
static bool fits_the_cores(const struct evidence *evidence)
{
    return !evidence->site->pool_max && evidence->site->live <= 2 * evidence->cpus + 1;
}

static enum trend settled(const struct evidence *evidence)
{
    bool grew = evidence->growth.count >= FEW_THREADS && evidence->growth.rising;
    return grew && is_recent(&evidence->growth) ? TREND_WARM_UP : TREND_STEADY;
}

static enum trend undecided(const struct evidence *evidence)
{
    const struct growth *growth = &evidence->growth;
    evidence->verdict->undecided = evidence->site->live >= FEW_THREADS && is_recent(growth);
    uint64_t threads =
        growth->count < MIN_NEW_THREADS ? 0 : MAX(growth->count, evidence->site->by_name);
    bool grows = threads >= (evidence->pressed ? FEW_THREADS : MANY_THREADS) && growth->rising &&
                 is_ongoing(growth);
    return grows ? TREND_GROWING : settled(evidence);
}

static enum trend leak(const struct evidence *evidence)
{
    return evidence->growth.steps ? TREND_STEPWISE_LEAK : TREND_LEAK;
}

static enum trend trend_of_one_pool(const struct evidence *evidence, uint64_t workers)
{
    const struct site *site = evidence->site;
    if (site->pool_max ? !pool_is_unbounded(site) : fits_the_cores(evidence))
        return settled(evidence);
    uint64_t enough = evidence->pressed ? FEW_THREADS : MANY_THREADS / 2;
    if (!site->pool_max)
        enough = HUGE_POOL;
    bool blamed = evidence->pressed && site->pool_max && workers * 3 >= evidence->others_live;
    /* A healthy cached pool adds a few workers whenever the machine stalls. */
    if (workers >= enough && (blamed || (keeps_growing(evidence) && evidence->growth.even)))
        return TREND_POOL_GROWTH;
    return undecided(evidence);
}

static bool is_sized_by_cores(const struct evidence *evidence)
{
    uint64_t workers = evidence->site->largest_pool;
    return evidence->cpus >= MANY_CORES && workers >= LARGE_POOL / 2 &&
           workers % evidence->cpus == 0;
}

/* So many pools from one line are hardly meant, even if they have stopped coming for now. */
static bool are_too_many_pools(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    const struct growth *growth = &evidence->growth;
    if (site->pools < MANY_POOLS || site->pools <= 2 * evidence->cpus || !growth->rising ||
        !is_recent(growth))
        return false;
    return growth->sustained || (site->pools >= ABSURD_POOLS && site->pools > 4 * evidence->cpus) ||
           (is_ongoing(growth) && (evidence->pressed || site->by_name));
}

static bool pools_leak(const struct evidence *evidence, uint64_t repeats)
{
    const struct site *site = evidence->site;
    const struct growth *growth = &evidence->growth;
    bool large = site->largest_pool >= LARGE_POOL || is_sized_by_cores(evidence);
    bool repeated = repeats >= (large ? LEAK_LARGE_POOLS : LEAK_POOLS) || site->pools >= MANY_POOLS;
    bool in_steps = repeats >= FEW_POOLS && growth->steps >= FEW_POOLS && growth->sustained;
    bool enough = site->live >= (evidence->pressed ? FEW_THREADS : LEAK_THREADS);
    return are_too_many_pools(evidence) ||
           ((repeated || in_steps) &&
            ((enough && keeps_growing(evidence)) || filled_the_limit(evidence)));
}

static enum trend trend_of_pools(const struct evidence *evidence, uint64_t repeats)
{
    const struct site *site = evidence->site;
    if (fits_the_cores(evidence) && *site->pool_class)
        return settled(evidence);
    if (pools_leak(evidence, repeats))
        return leak(evidence);
    if (pool_is_unbounded(site) && site->largest_pool >= FEW_THREADS)
        return trend_of_one_pool(evidence, site->live);
    bool set_up_once =
        repeats < FEW_POOLS - 1 ||
        (!evidence->growth.steps && (repeats <= FEW_POOLS || is_sized_by_cores(evidence)));
    return site->pool_max && set_up_once ? settled(evidence) : undecided(evidence);
}

static enum trend trend_of_plain_threads(const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    if (site->live < LEAK_THREADS || fits_the_cores(evidence))
        return undecided(evidence);
    /* A name alone does not say that no pool stands behind a thread. */
    bool no_pool = site->by_name < site->live || site->threads[0]->is.java_id ||
                   pattern_is_default(site->name_pattern);
    bool enough = evidence->pressed || site->live >= LEAK_THREADS + FEW_THREADS;
    if (no_pool && ((enough && keeps_growing(evidence)) || filled_the_limit(evidence)))
        return leak(evidence);
    return undecided(evidence);
}

/* A library's pool need not be an Executor, and then its workers have no pool on record. If their
 * numbers never start again, it is a single pool that is filling up. */
static bool is_one_unread_pool(const struct model *model, const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    if (!site->live || site->pools || evidence->growth.sustained)
        return false;
    const pb_thread *last = &site->threads[site->live - 1]->is;
    return strstr(model_text(model, model_role(model, last->role)->class_name), "ThreadPool$") &&
           names_span(site->threads[0]->is.name, last->name, site->live - site->live / 8);
}

static enum trend trend_by_sort(const struct sites *sites, const struct evidence *evidence)
{
    const struct site *site = evidence->site;

    uint64_t repeats = site->pools_of_one_origin; /* one helper makes pools for several callers */
    bool one_pool = site->largest_pool > 1 && site->in_largest_pool * 2ULL > site->live;
    if (one_pool && (repeats < LEAK_POOLS || pool_is_unbounded(site)))
        return trend_of_one_pool(evidence, site->largest_pool);
    /* Some executors and timers end when they are collected, but none that is closed sits idle. */
    bool abandoned = site->pools >= LEAK_POOLS && site->activity.idle * 2 > site->activity.sampled;
    if (!abandoned && site->ended >= CHURN_ENDED && site->staying * 2ULL <= site->live) {
        evidence->verdict->undecided = site->live >= FEW_THREADS;
        return TREND_CHURN;
    }
    if (is_one_unread_pool(sites->model, evidence))
        return trend_of_one_pool(evidence, site->live);
    if (site->pools > 1 && site->in_pools * 4ULL >= site->live)
        return trend_of_pools(evidence, repeats);
    return trend_of_plain_threads(evidence);
}

static enum trend trend_of(const struct sites *sites, const struct evidence *evidence)
{
    const struct site *site = evidence->site;
    enum trend trend = trend_by_sort(sites, evidence);
    if (trend >= TREND_CHURN)
        return trend;
    /* One line may start a whole server, and the bounds of its pools do not cover the rest. */
    uint64_t in_no_pool = site->live - site->in_pools;
    if (site->pools && in_no_pool >= LEAK_THREADS && in_no_pool * 4 >= site->live)
        return undecided(evidence);
    return site->ended >= CHURN_ENDED && site->ended >= 4 * site->live ? TREND_CHURN : trend;
}

static void find_trend(const struct sites *sites, const struct site *site, struct evidence evidence)
{
    bool unjoined = site->unjoined >= LEAK_THREADS && site->unjoined > site->live;
    evidence.site = site;

    evidence.growth = unjoined ? growth_of_unjoined(sites, site) : growth_of_threads(sites, site);
    if (unjoined && (site->unjoined >= MANY_THREADS / 2 || evidence.pressed))
        evidence.verdict->trend = TREND_STACK_LEAK;
    else
        evidence.verdict->trend = unjoined ? TREND_CHURN : trend_of(sites, &evidence);
    evidence.verdict->sustained = evidence.growth.sustained;
    if (evidence.verdict->trend < TREND_GROWING)
        return;
    evidence.verdict->step_threads = evidence.growth.step_threads;
    evidence.verdict->growing_since_us = evidence.growth.first_us;
    if (sites->at_failure || is_ongoing(&evidence.growth))
        evidence.verdict->growth_per_minute = evidence.growth.per_minute;
}

static uint64_t cpus_of(const pb_process *process)
{
    uint32_t active = (uint32_t)process_flag(process, "ActiveProcessorCount");
    return active ? active : process->cpus;
}

void trends_find(struct verdict *verdict, const struct sites *sites, bool pressed)
{
    struct evidence evidence = {.pressed = pressed, .cpus = cpus_of(sites->model->process)};
    uint64_t live = sites->application_live;
    for (size_t i = 0; i < sites->count; i++) {
        struct site *site = sites->all[i];
        evidence.verdict = verdict_on(verdict, site);
        evidence.others_live = saturating_sub(live, site->live);
        if (!kind_is_jvm(site->kind))
            find_trend(sites, site, evidence);
    }
}
