/* For each cause that lies in this process's threads: what is wrong. */
#include "core/explain/findings.h"

static void add_share(const struct diagnosis *diagnosis, struct text *out)
{
    text_add(out, "%s of %s threads", count_words(diagnosis->verdict.culprit->live).text,
             count_words(diagnosis->sites.live).text);
}

static void add_idleness(const struct activity *activity, struct text *out)
{
    if (activity->idle && activity->idle == activity->sampled)
        text_add(out, "; all that were sampled are idle");
    else if (activity->idle * 2 >= activity->sampled && activity->idle)
        text_add(out, "; %u of %u sampled are idle", activity->idle, activity->sampled);
}

static void add_pools(const struct site *site, struct text *out)
{
    text_add(out, " come from %s separate %s", count_words(site->pools).text,
             site->pool_kind == POOL_TIMER ? "timers" : "thread pools");
    if (site->pools_shut_down * 2ULL > site->pools)
        text_add(out, " that were shut down, but whose tasks do not end");
    else if (*site->pool_class && site->activity.sampled)
        text_add(out, " that have not been %s",
                 site->pool_kind == POOL_TIMER ? "cancelled" : "shut down");
}

static void add_leak(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->verdict.culprit;
    const struct site_verdict *judged = verdict_on(&diagnosis->verdict, site);
    if (judged->rule == RULE_UNJOINED_STACKS) {
        text_add(out, "%s native threads have ended and were never joined; their stacks keep %s",
                 count_words(site->unjoined).text, bytes_words(site->reserved_bytes).text);
        return;
    }
    add_share(diagnosis, out);
    if (judged->rule == RULE_REDEPLOYS)
        text_add(out,
                 " come from the same line under %u class loaders, so each redeploy leaves its "
                 "threads behind",
                 site->loaders);
    else if (judged->rule == RULE_UNCLOSED_POOLS)
        add_pools(site, out);
    else if (judged->rule == RULE_TASKS_STAY)
        text_add(out, " each wait in a task that a library keeps for one of its objects until that "
                      "is closed");
    else if (judged->rule == RULE_QUEUEING_THREADS)
        text_add(out, " were each started for one task, and the tasks come faster than they end");
    else
        text_add(out, " come from one place, and stay");
    if (judged->step_threads > 1)
        text_add(out, ", added in steps of about %u", judged->step_threads);
    add_idleness(&site->activity, out);
}

static void add_pool_growth(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->verdict.culprit;
    enum rule rule = diagnosis->verdict.rule;
    struct words workers =
        count_words(site->largest_pool > site->live ? site->largest_pool : site->live);
    struct words all = count_words(diagnosis->sites.live);
    if (rule == RULE_BLOCKED_CARRIERS) {
        text_add(out,
                 "%s of the %s threads are carriers of virtual threads. Their scheduler's "
                 "parallelism is %u, "
                 "and it adds a carrier for each virtual thread that blocks its own",
                 workers.text, all.text, site->pool_max);
        return;
    }
    text_add(out, "one %s has %s of the %s threads", *site->pool_class ? site->pool_class : "pool",
             workers.text, all.text);
    if (rule == RULE_BLOCKED_JOINS)
        text_add(out, ". Its parallelism is %u, and it adds a worker for each one that blocks",
                 site->pool_max);
    else if (rule == RULE_HUGE_SCHEDULER && !site->pool_max)
        text_add(out, ", and adds one for each task that is scheduled, up to its core size");
    else if (rule == RULE_HUGE_SCHEDULER)
        text_add(out, ", and adds one for each task that is scheduled, up to its core size of %u",
                 site->pool_max);
    else if (site->pool_max >= INT32_MAX)
        text_add(out, ", and no bound (its maximum is %u)", site->pool_max);
    else if (site->pool_max)
        text_add(out, ", and its maximum is %u", site->pool_max);
    add_idleness(&site->activity, out);
}

static void add_limit_too_low(const struct diagnosis *diagnosis, struct text *out)
{
    uint64_t own = diagnosis->sites.live - diagnosis->sites.application_live;
    uint64_t unfilled = diagnosis->sites.unfilled;
    text_add(out, "nothing leaks; %s of the JVM's own threads", count_words(own).text);
    if (diagnosis->sites.live > own)
        text_add(out, " and %s %s", count_words(diagnosis->sites.live - own).text,
                 diagnosis->verdict.rule == RULE_CONNECTIONS
                     ? "others, most of which serve one connection each,"
                     : "in bounded pools and fixed sets");
    text_add(out, " leave no room");
    if (unfilled)
        text_add(out, ", and the pools may start %s more", count_words(unfilled).text);
}

static void add_unknown(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->verdict.culprit;
    if (!diagnosis->sites.live) {
        text_add(out, "no thread is on record");
        return;
    }
    if (!site) {
        text_add(out, "no one place holds many of the %s threads",
                 count_words(diagnosis->sites.live).text);
        return;
    }
    add_share(diagnosis, out);
    if (!origin_has_stacks(site->origin))
        text_add(out, " have one sort of name, which does not say whether they leak");
    else if (site->ended > site->live)
        text_add(out, " come from one place; they do end, but too many ran at once");
    else
        text_add(out, " come from one place, but the evidence does not say that they leak");
    add_idleness(&site->activity, out);
}

void cause_add(const struct diagnosis *diagnosis, struct text *out)
{
    static void (*const adders[])(const struct diagnosis *, struct text *) = {
        [CAUSE_LEAK] = add_leak,
        [CAUSE_POOL_GROWTH] = add_pool_growth,
        [CAUSE_LIMIT_TOO_LOW] = add_limit_too_low,
        [CAUSE_UNKNOWN] = add_unknown,
    };
    adders[diagnosis->verdict.cause](diagnosis, out);
}

const char *cause_name(enum cause cause)
{
    static const char *const names[] = {
        [CAUSE_NONE] = "none",
        [CAUSE_LEAK] = "leak",
        [CAUSE_POOL_GROWTH] = "pool-growth",
        [CAUSE_LIMIT_TOO_LOW] = "limit-too-low",
        [CAUSE_UNKNOWN] = "unknown",
        [CAUSE_OTHER_PROCESSES] = "other-processes",
        [CAUSE_ZOMBIES] = "zombies",
        [CAUSE_MAPPINGS] = "mappings",
        [CAUSE_ENVIRONMENT] = "environment",
    };
    return names[cause];
}

const char *trend_name(enum trend trend)
{
    static const char *const names[] = {
        [TREND_STEADY] = "steady",
        [TREND_WARM_UP] = "warm-up",
        [TREND_CHURN] = "churn",
        [TREND_GROWING] = "growing",
        [TREND_POOL_GROWTH] = "pool-growth",
        [TREND_LEAK] = "leak",
        [TREND_STEPWISE_LEAK] = "stepwise-leak",
        [TREND_STACK_LEAK] = "stack-leak",
    };
    return names[trend];
}
