#include "core/verdict/verdict.h"

/* Twice the deepest use seen, and room for the JVM's guard and shadow pages. */
#define STACK_MARGIN_TIMES 2
#define STACK_MARGIN_BYTES (128U << 10)
#define STACK_STEP_BYTES (256U << 10)

/* The sites that share one explanation. */
struct suspects {
    const struct site *top;
    uint64_t live;
    bool sustained;
};

static void add_suspect(const struct verdict *verdict, struct suspects *suspects,
                        const struct site *site)
{
    suspects->top = suspects->top ? suspects->top : site;
    suspects->live += site->live;
    suspects->sustained |= verdict_on(verdict, site)->sustained;
}

/* How much of a limit one stack takes when its thread has ended. */
static uint64_t stack_cost(const pb_budget *budget, const struct site *site)
{
    if (!budget || budget_counts_tasks(budget))
        return 0;
    if (budget_resource(budget) == RESOURCE_RESIDENT_MEMORY)
        return site->resident_bytes / (site->live + site->unjoined);
    return budget_thread_cost(budget, site->stack_bytes);
}

static const struct site *worst_stack_leak(const struct verdict *verdict, const struct sites *sites)
{
    const struct site *worst = NULL;
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = sites->all[i];
        if (verdict_on(verdict, site)->trend == TREND_STACK_LEAK &&
            (!worst || site->unjoined > worst->unjoined))
            worst = site;
    }
    return worst;
}

static bool stacks_fill_the_limit(const struct verdict *verdict, const struct site *site)
{

    uint64_t held = stack_cost(verdict->limit.budget, site) * site->unjoined;
    bool disputed = verdict->limit.outside_cause != CAUSE_NONE;
    return held && held >= verdict->limit.used / (disputed ? 2 : 16);
}

static void blame(struct verdict *verdict, enum cause cause, const struct site *culprit)
{
    verdict->cause = cause;
    verdict->culprit = culprit;
}

static void blame_threads(struct verdict *verdict, const struct sites *sites, bool pressed)
{
    struct suspects leaks = {0};
    struct suspects pools = {0};
    struct suspects undecided = {0};
    const struct site *unexplained = NULL; /* it grows, and only its name is known */
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = sites->all[i];
        if (!unexplained && verdict_on(verdict, site)->trend == TREND_GROWING &&
            site->by_name * 2 > site->live)
            unexplained = site;
        if (verdict_on(verdict, site)->trend == TREND_LEAK ||
            verdict_on(verdict, site)->trend == TREND_STEPWISE_LEAK)
            add_suspect(verdict, &leaks, site);
        else if (verdict_on(verdict, site)->trend == TREND_POOL_GROWTH)
            add_suspect(verdict, &pools, site);
        else if (verdict_on(verdict, site)->undecided)
            add_suspect(verdict, &undecided, site);
    }
    const struct suspects *worst = pools.live > leaks.live ? &pools : &leaks;
    uint64_t live = sites->application_live;
    if (worst->top && (!pressed || worst->live * (worst->sustained ? 10 : 4) >= live))
        blame(verdict, worst == &pools ? CAUSE_POOL_GROWTH : CAUSE_LEAK, worst->top);
    else if (!pressed && unexplained)
        blame(verdict, CAUSE_UNKNOWN, unexplained);
    else if (!pressed)
        blame(verdict, CAUSE_NONE, NULL);
    else if (verdict->limit.id == LIMIT_UNKNOWN ||
             (leaks.live + pools.live + undecided.live) * 4 > live)
        blame(verdict, CAUSE_UNKNOWN, largest_site(sites));
    else
        blame(verdict, CAUSE_LIMIT_TOO_LOW, largest_site(sites));
}

static void find_cause(struct verdict *verdict, const struct sites *sites)
{
    bool limited = sites->at_failure || verdict->limit.id != LIMIT_NONE;
    bool outside = verdict->limit.outside_cause != CAUSE_NONE;
    trends_find(verdict, sites, limited && !outside);
    const struct site *stacks = worst_stack_leak(verdict, sites);
    if (outside)
        blame(verdict, verdict->limit.outside_cause, NULL);
    else
        blame_threads(verdict, sites, limited);
    if (stacks && (limited ? stacks_fill_the_limit(verdict, stacks) : !verdict->culprit))
        blame(verdict, CAUSE_LEAK, stacks);
}

/* Of those that were refused, a bystander that threw matters most: its stack is in the log, and
 * misleads. The JVM's own threads matter least, as it does without them. */
static unsigned claim_to_be_thrower(const struct verdict *verdict, const struct sites *sites,
                                    const struct origin *origin)
{
    if (!origin->totals.failures || (!origin_has_stacks(origin) && !kind_is_jvm(origin->is.kind)))
        return 0;
    const struct site *site = site_of_origin(sites, origin);
    unsigned rank = site == verdict->culprit ? 2 : origin->is.kind == KIND(JAVA) ? 3 : 1;
    return 2 * rank + (origin->is.id == sites->model->failure->origin);
}

static void find_thrower(struct verdict *verdict, const struct sites *sites)
{
    const struct model *model = sites->model;
    unsigned best = 0;
    for (uint32_t id = 0; id < model->origin_end; id++) {
        unsigned claim =
            model->origins[id] ? claim_to_be_thrower(verdict, sites, model->origins[id]) : 0;
        if (claim > best) {
            best = claim;
            verdict->refused = model->origins[id];
        }
    }
    if (!best)
        return;
    const struct site *thrower = site_of_origin(sites, verdict->refused);
    verdict->thrower = thrower;
    verdict->bystander = thrower != verdict->culprit &&
                         verdict_on(verdict, thrower)->trend < TREND_GROWING &&
                         thrower->live * 8 < sites->live && verdict->cause != CAUSE_ENVIRONMENT;
}

static double seconds_until_stacks_fill(const struct verdict *verdict, const struct site *site)
{
    double least = -1;
    for (size_t i = 0;
         i < verdict->limit.budget_count && verdict_on(verdict, site)->growth_per_minute > 0; i++) {
        const pb_budget *budget = verdict->limit.budgets[i];
        double per_second =
            (double)stack_cost(budget, site) * verdict_on(verdict, site)->growth_per_minute / 60;
        double seconds = per_second > 0 ? (double)budget_left(budget) / per_second : -1;
        if (seconds >= 0 && (least < 0 || seconds < least))
            least = seconds;
    }
    return least;
}

static double seconds_left(const struct verdict *verdict, const struct sites *sites)
{
    if (sites->at_failure)
        return 0;
    if (verdict->culprit && verdict_on(verdict, verdict->culprit)->trend == TREND_STACK_LEAK)
        return seconds_until_stacks_fill(verdict, verdict->culprit);
    double per_minute = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = sites->all[i];
        if ((verdict_on(verdict, site)->trend > TREND_GROWING &&
             verdict_on(verdict, site)->trend != TREND_STACK_LEAK) ||
            site == verdict->culprit)
            per_minute += verdict_on(verdict, site)->growth_per_minute;
    }
    uint64_t room = limits_room_for_threads(verdict->limit.limits, verdict->limit.stack_bytes);
    return per_minute > 0 && room != UINT64_MAX ? (double)room * 60 / per_minute : -1;
}

/* -Xss sets the stack of every Java thread that asks for no size, so the deepest of all decides.
 * There is no advice unless most of them were measured, and it would shrink most of them. */
static uint64_t safe_xss_bytes(const struct sites *sites)
{
    uint64_t deepest_bytes = 0;
    uint64_t measured = 0;
    uint64_t all = 0;
    const struct site *top = NULL;
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = sites->all[i];
        if (site->kind != KIND(JAVA) && site->kind != KIND(MAIN))
            continue;
        top = top ? top : site;
        all += site->live;
        measured += site->deepest_bytes ? site->live : 0;
        if (site->deepest_bytes > deepest_bytes)
            deepest_bytes = site->deepest_bytes;
    }
    if (!top || measured * 2 <= all || deepest_bytes >= top->stack_bytes / STACK_MARGIN_TIMES)
        return 0;
    uint64_t needed_bytes = deepest_bytes * STACK_MARGIN_TIMES + STACK_MARGIN_BYTES;
    uint64_t safe_bytes = (needed_bytes / STACK_STEP_BYTES + 1) * STACK_STEP_BYTES;
    return safe_bytes + STACK_STEP_BYTES / 2 <= top->stack_bytes ? safe_bytes : 0;
}

bool verdict_decide(struct verdict *verdict, const struct sites *sites)
{
    verdict->by_rank = arena_alloc(sites->arena, (sites->count + 1) * sizeof *verdict->by_rank);
    if (!verdict->by_rank)
        return false;
    limit_judge(sites->model, sites->at_failure, &verdict->limit);
    find_cause(verdict, sites);
    if (sites->at_failure)
        find_thrower(verdict, sites);
    verdict->seconds_left = seconds_left(verdict, sites);
    if (verdict->cause == CAUSE_LIMIT_TOO_LOW || verdict->cause == CAUSE_NONE)
        verdict->more_threads = sites->unfilled;
    verdict->safe_xss_bytes = safe_xss_bytes(sites);
    return true;
}
