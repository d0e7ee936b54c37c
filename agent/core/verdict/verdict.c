#include "core/verdict/verdict.h"

/* Twice the deepest use seen, and room for the JVM's guard and shadow pages. */
#define STACK_MARGIN_TIMES 2
#define STACK_MARGIN_BYTES (128U << 10)
#define STACK_STEP_BYTES (256U << 10)

/* The sites that share one explanation. */
struct suspects {
    const struct site *top;
    uint64_t live;
};

static void add_suspect(struct suspects *suspects, const struct site *site)
{
    suspects->top = suspects->top ? suspects->top : site;
    suspects->live += site->live;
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
    verdict->rule =
        culprit && cause != CAUSE_UNKNOWN ? verdict_on(verdict, culprit)->rule : RULE_NO_EVIDENCE;
}

/* A name with no pool behind it is no evidence of a fixed set, however few threads have it. */
static bool is_unexplained(const struct verdict *verdict, const struct site *site)
{
    return verdict_on(verdict, site)->rule == RULE_NO_EVIDENCE ||
           (site->by_name && !site->pools && !site->activity.sampled);
}

static void blame_threads(struct verdict *verdict, const struct sites *sites, bool pressed)
{
    struct suspects leaks = {0}, pools = {0}, unexplained = {0}, suspects = {0};
    for (size_t i = 0; i < sites->count; i++) {
        const struct site *site = sites->all[i];
        const struct site_verdict *judged = verdict_on(verdict, site);
        if (judged->trend == TREND_LEAK || judged->trend == TREND_STEPWISE_LEAK)
            add_suspect(&leaks, site);
        else if (judged->trend == TREND_POOL_GROWTH)
            add_suspect(&pools, site);
        else if (is_unexplained(verdict, site))
            add_suspect(&unexplained, site);
        if (judged->suspect)
            add_suspect(&suspects, site);
    }
    const struct suspects *worst = pools.live > leaks.live ? &pools : &leaks;
    const struct site *largest = largest_site(sites);
    /* A JVM that crashed with room for threads leaves nothing about them to explain. */
    bool in_doubt = pressed ? unexplained.live * 4 > sites->application_live
                            : suspects.live > 0 && !sites->model->source->crash;
    if (worst->top && !(pressed && in_doubt && unexplained.live / 4 > worst->live))
        blame(verdict, worst == &pools ? CAUSE_POOL_GROWTH : CAUSE_LEAK, worst->top);
    else if (in_doubt && !pressed)
        blame(verdict, CAUSE_UNKNOWN, suspects.top);
    else if (in_doubt && unexplained.top->live * 8 >= sites->live)
        blame(verdict, CAUSE_UNKNOWN, unexplained.top);
    else if (in_doubt || verdict->limit.id == LIMIT_UNKNOWN || sites->model->source->partial)
        blame(verdict, CAUSE_UNKNOWN, largest);
    else
        blame(verdict, pressed ? CAUSE_LIMIT_TOO_LOW : CAUSE_NONE, pressed ? largest : NULL);
    if (verdict->cause == CAUSE_NONE || verdict->cause == CAUSE_LIMIT_TOO_LOW) {
        enum rule rule = largest ? verdict_on(verdict, largest)->rule : RULE_NO_EVIDENCE;
        verdict->rule = rule == RULE_NO_EVIDENCE ? RULE_FEW_THREADS : rule;
    }
}

/* A pool's own line is not to blame if its tasks are. A carrier's samples show only its own frames,
 * but it is the virtual thread that blocks which starts the next carrier. */
static uint32_t culprit_frame(const struct verdict *verdict, const struct sites *sites)
{
    const struct site *site = verdict->culprit;
    const struct spot *spot = &site->activity.spots[0];
    uint32_t frame = 0;
    if (verdict->rule == RULE_BLOCKED_CARRIERS || verdict->rule == RULE_TASKS_STAY)
        frame = code_best_frame(sites->code, site->origin->is.java_stack);
    else if (verdict->rule == RULE_BLOCKED_JOINS || verdict->rule == RULE_UNBOUNDED_POOL)
        frame = spot->count * 3 >= site->activity.sampled && spot->count >= site->activity.idle
                    ? spot->frame
                    : 0;
    return code_is_own(sites->code, frame) ? frame : 0;
}

static void find_cause(struct verdict *verdict, const struct sites *sites)
{
    bool limited = sites->at_failure || verdict->limit.id != LIMIT_NONE;
    bool outside = verdict->limit.outside_cause != CAUSE_NONE;
    for (size_t i = 0; i < sites->count; i++)
        if (!kind_is_jvm(sites->all[i]->kind))
            verdict->by_rank[i] = rules_judge(sites, sites->all[i], limited && !outside);
    for (size_t i = 0; sites->model->source->untimed && i < sites->count; i++) {
        verdict->by_rank[i].growth_per_minute = 0;
        verdict->by_rank[i].stopped_us = 0;
    }
    const struct site *stacks = worst_stack_leak(verdict, sites);
    verdict->cause = verdict->limit.outside_cause;
    verdict->rule = RULE_HELD_OUTSIDE;
    if (!outside)
        blame_threads(verdict, sites, limited);
    if (stacks && (limited ? stacks_fill_the_limit(verdict, stacks) : !verdict->culprit))
        blame(verdict, CAUSE_LEAK, stacks);
    if (verdict->culprit)
        verdict->culprit_frame = culprit_frame(verdict, sites);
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
    verdict->bystander = model_has_creators(model) && thrower != verdict->culprit &&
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
    if (!limit_stacks_are_native(&verdict->limit))
        verdict->safe_xss_bytes = safe_xss_bytes(sites);
    return true;
}

bool verdict_is_news(const struct verdict *now, const struct verdict *then,
                     const struct sites *sites_then)
{
    const struct site *site = now->culprit;
    if ((now->cause != CAUSE_LEAK && now->cause != CAUSE_POOL_GROWTH) || !site->live)
        return false;
    const struct thread *middle = site->threads[site->live / 2];
    bool was_blamed =
        site_of_thread(sites_then, middle) == then->culprit && now->cause == then->cause;
    return !was_blamed && middle->is.start_us > sites_then->model->run_last_us;
}
