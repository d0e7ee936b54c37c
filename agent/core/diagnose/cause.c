/* Weighs the sites against the limit: the cause, the culprit, the bystander and the time left. */
#include "core/diagnose/internal.h"

#include <sys/param.h>

/* The sites that share one explanation. */
struct suspects {
    const struct site *top;
    uint64_t live;
    bool sustained;
};

static void add_suspect(struct suspects *suspects, const struct site *site)
{
    suspects->top = suspects->top ? suspects->top : site;
    suspects->live += site->live;
    suspects->sustained |= group_of_site(site)->sustained;
}

static bool limit_is(const struct diagnosis *diagnosis, const char *name)
{
    return !strcmp(diagnosis->limit.refused.limit, name);
}

/* How much of a limit one stack takes when its thread has ended. */
static uint64_t stack_cost(const struct gauge *gauge, const struct site *site)
{
    if (!strcmp(gauge->limit, "max-map-count"))
        return 2;
    if (!strcmp(gauge->limit, "memory"))
        return site->resident_bytes / (site->live + site->unjoined);
    return gauge->in_bytes ? site->stack_bytes : 0;
}

static const struct site *worst_stack_leak(const struct diagnosis *diagnosis)
{
    const struct site *worst = NULL;
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const struct site *site = diagnosis->sites[i];
        if (site->trend == TREND_STACK_LEAK && (!worst || site->unjoined > worst->unjoined))
            worst = site;
    }
    return worst;
}

static bool stacks_fill_the_limit(const struct diagnosis *diagnosis, const struct site *site)
{
    const struct gauge *refused = &diagnosis->limit.refused;
    uint64_t held = stack_cost(refused, site) * site->unjoined;
    bool disputed = *diagnosis->limit.outside_cause;
    return held && held >= refused->used / (disputed ? 2 : 16);
}

static void blame(struct diagnosis *diagnosis, const char *cause, const struct site *culprit)
{
    diagnosis->cause = cause;
    diagnosis->culprit = culprit;
}

const struct site *largest_site(const struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->site_count; i++)
        if (!kind_is_jvm(diagnosis->sites[i]->kind))
            return diagnosis->sites[i]->live * 8 >= diagnosis->live ? diagnosis->sites[i] : NULL;
    return NULL;
}

static void blame_threads(struct diagnosis *diagnosis, bool pressed)
{
    struct suspects leaks = {0};
    struct suspects pools = {0};
    struct suspects undecided = {0};
    const struct site *unexplained = NULL; /* it grows, and only its name is known */
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const struct site *site = diagnosis->sites[i];
        if (!unexplained && site->trend == TREND_GROWING && site->by_name * 2 > site->live)
            unexplained = site;
        if (site->trend == TREND_LEAK || site->trend == TREND_STEPWISE_LEAK)
            add_suspect(&leaks, site);
        else if (site->trend == TREND_POOL_GROWTH)
            add_suspect(&pools, site);
        else if (group_of_site(site)->undecided)
            add_suspect(&undecided, site);
    }
    const struct suspects *worst = pools.live > leaks.live ? &pools : &leaks;
    uint64_t live = application_threads(diagnosis);
    if (worst->top && (!pressed || worst->live * (worst->sustained ? 10 : 4) >= live))
        blame(diagnosis, worst == &pools ? "pool-growth" : "leak", worst->top);
    else if (!pressed && unexplained)
        blame(diagnosis, "unknown", unexplained);
    else if (!pressed)
        blame(diagnosis, "none", NULL);
    else if (limit_is(diagnosis, "unknown") ||
             (leaks.live + pools.live + undecided.live) * 4 > live)
        blame(diagnosis, "unknown", largest_site(diagnosis));
    else
        blame(diagnosis, "limit-too-low", largest_site(diagnosis));
}

static void find_cause(struct diagnosis *diagnosis)
{
    bool limited = diagnosis->at_failure || !limit_is(diagnosis, "none");
    bool outside = *diagnosis->limit.outside_cause;
    trends_find(diagnosis, limited && !outside);
    const struct site *stacks = worst_stack_leak(diagnosis);
    if (outside)
        blame(diagnosis, diagnosis->limit.outside_cause, NULL);
    else
        blame_threads(diagnosis, limited);
    if (stacks && (limited ? stacks_fill_the_limit(diagnosis, stacks) : !diagnosis->culprit))
        blame(diagnosis, "leak", stacks);
}

/* Of those that were refused, a bystander that threw matters most: its stack is in the log, and
 * misleads. The JVM's own threads matter least, as it does without them. */
static unsigned claim_to_be_thrower(const struct diagnosis *diagnosis, const struct origin *origin)
{
    if (!origin->totals.failures || (!origin_has_stacks(origin) && !kind_is_jvm(origin->is.kind)))
        return 0;
    const struct site *site = &diagnosis->grouping->places[origin->is.id].group->site;
    unsigned rank = site == diagnosis->culprit ? 2 : origin->is.kind == KIND(JAVA) ? 3 : 1;
    return 2 * rank + (origin->is.id == diagnosis->model->failure->origin);
}

static void find_thrower(struct diagnosis *diagnosis)
{
    const struct model *model = diagnosis->model;
    struct grouping *grouping = diagnosis->grouping;
    unsigned best = 0;
    for (uint32_t id = 0; id < model->origin_end; id++) {
        unsigned claim =
            model->origins[id] ? claim_to_be_thrower(diagnosis, model->origins[id]) : 0;
        if (claim > best) {
            best = claim;
            grouping->refused = model->origins[id];
        }
    }
    if (!best)
        return;
    const struct site *thrower = &grouping->places[grouping->refused->is.id].group->site;
    diagnosis->thrower = thrower;
    diagnosis->bystander = thrower != diagnosis->culprit && thrower->trend < TREND_GROWING &&
                           thrower->live * 8 < diagnosis->live &&
                           !diagnosis_cause_is(diagnosis, "environment");
}

static double seconds_until_stacks_fill(const struct diagnosis *diagnosis, const struct site *site)
{
    double least = -1;
    for (size_t i = 0; i < diagnosis->limit.gauge_count && site->growth_per_minute > 0; i++) {
        const struct gauge *gauge = &diagnosis->limit.gauges[i];
        double per_second = (double)stack_cost(gauge, site) * site->growth_per_minute / 60;
        double seconds =
            per_second > 0 ? (double)saturating_sub(gauge->max, gauge->used) / per_second : -1;
        if (seconds >= 0 && (least < 0 || seconds < least))
            least = seconds;
    }
    return least;
}

static double seconds_left(const struct diagnosis *diagnosis)
{
    if (diagnosis->at_failure)
        return 0;
    if (diagnosis->culprit && diagnosis->culprit->trend == TREND_STACK_LEAK)
        return seconds_until_stacks_fill(diagnosis, diagnosis->culprit);
    double per_minute = 0;

    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const struct site *site = diagnosis->sites[i];
        if ((site->trend > TREND_GROWING && site->trend != TREND_STACK_LEAK) ||
            site == diagnosis->culprit)
            per_minute += site->growth_per_minute;
    }
    uint64_t room = UINT64_MAX;
    for (size_t i = 0; i < diagnosis->limit.gauge_count; i++)
        room = MIN(room, diagnosis->limit.gauges[i].room);
    return per_minute > 0 && room != UINT64_MAX ? (double)room * 60 / per_minute : -1;
}

uint64_t unfilled_workers(const struct diagnosis *diagnosis)
{
    uint64_t workers = 0;
    for (size_t i = 0; i < diagnosis->site_count; i++)
        workers += group_of_site(diagnosis->sites[i])->unfilled;
    return workers;
}

/* The limit is judged again once the cause says how many threads its fix has to make room for. */
bool cause_decide(struct diagnosis *diagnosis)
{
    const struct model *model = diagnosis->model;
    struct arena *scratch = diagnosis->grouping->arena;
    if (!limit_judge(model, diagnosis->at_failure, 0, scratch, &diagnosis->limit))
        return false;
    find_cause(diagnosis);
    if (diagnosis->at_failure)
        find_thrower(diagnosis);
    diagnosis->seconds_left = seconds_left(diagnosis);
    bool bounded =
        diagnosis_cause_is(diagnosis, "limit-too-low") || diagnosis_cause_is(diagnosis, "none");
    uint64_t more = bounded ? unfilled_workers(diagnosis) : 0;
    return !more || limit_judge(model, diagnosis->at_failure, more, scratch, &diagnosis->limit);
}
