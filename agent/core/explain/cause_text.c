/* For each cause that lies in this process's threads: what is wrong, and what to change. */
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

static bool leaks_timers(const struct site *site)
{
    return !strcmp(site->pool_class, "java.util.Timer") ||
           !strncmp(site->name_pattern, "Timer-", 6);
}

static bool leaks_pools(const struct site *site)
{
    return site->pools > 1 && site->in_pools * 4ULL >= site->live;
}

static void add_leak(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->verdict.culprit;
    if (verdict_on(&diagnosis->verdict, site)->trend == TREND_STACK_LEAK) {
        text_add(out, "%s native threads have ended and were never joined; their stacks keep %s",
                 count_words(site->unjoined).text, bytes_words(site->reserved_bytes).text);
        return;
    }
    add_share(diagnosis, out);
    if (leaks_pools(site))
        text_add(out, " come from %s separate %s", count_words(site->pools).text,
                 leaks_timers(site) ? "timers" : "thread pools");
    else
        text_add(out, " come from one place, and stay");
    if (verdict_on(&diagnosis->verdict, site)->step_threads)
        text_add(out, ", added in steps of about %s",
                 count_words(verdict_on(&diagnosis->verdict, site)->step_threads).text);
    add_idleness(&site->activity, out);
}

static void add_pool_growth(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->verdict.culprit;
    text_add(out, "one %s has %s of the %s threads", *site->pool_class ? site->pool_class : "pool",
             count_words(site->largest_pool > site->live ? site->largest_pool : site->live).text,
             count_words(diagnosis->sites.live).text);
    if (site->pool_max >= INT32_MAX)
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
        text_add(out, " and %s in bounded pools and fixed sets",
                 count_words(diagnosis->sites.live - own).text);
    text_add(out, " leave no room");
    if (unfilled)
        text_add(out, ", and the pools may start %s more", count_words(unfilled).text);
}

static void add_unknown(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->verdict.culprit;
    if (!site) {
        text_add(out, "no one place holds many of the %s threads",
                 count_words(diagnosis->sites.live).text);
        return;
    }
    add_share(diagnosis, out);
    if (!origin_has_stacks(site->origin))
        text_add(out, " have one sort of name, which does not say whether they leak");
    else if (verdict_on(&diagnosis->verdict, site)->trend == TREND_CHURN)
        text_add(out, " come from one place; they do end, but too many ran at once");
    else
        text_add(out, " come from one place, but the evidence does not say that they leak");
    add_idleness(&site->activity, out);
}

static void add_leak_fix(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->verdict.culprit;
    if (verdict_on(&diagnosis->verdict, site)->trend == TREND_STACK_LEAK)
        text_add(out, "Have the library call pthread_join or pthread_detach for each thread.");
    else if (site->kind != KIND(JAVA))
        text_add(out, "Share the native object that owns these threads, or close each one.");
    else if (culprit_calls_library(diagnosis))
        text_add(out, "Create the object that owns these threads once and share it, or close each "
                      "one.");
    else if (leaks_timers(site))
        text_add(out, "Share one Timer, or cancel() each one.");
    else if (leaks_pools(site))
        text_add(out, "Share one executor, or shut each one down.");
    else
        text_add(out, "Make these threads end, or run their work on one bounded pool.");
    if (verdict_on(&diagnosis->verdict, site)->step_threads)
        text_add(out, " If each step is a redeploy or a reload, stop the old set first.");
}

static void add_pool_fix(const struct diagnosis *diagnosis, struct text *out)
{
    const struct activity *activity = &diagnosis->verdict.culprit->activity;
    text_add(out, "Give the pool a maximum size and a bounded queue");
    text_add(out, activity->idle * 2 > activity->sampled
                      ? ", and let idle workers time out sooner."
                      : ", and put a timeout on what its tasks wait for.");
}

static void add_unknown_fix(const struct diagnosis *diagnosis, struct text *out)
{
    if (diagnosis->verdict.culprit)
        text_add(out, "If these threads have no bound, give them one; if they are all needed, "
                      "raise the limit.");
}

static void add_low_limit_fix(const struct diagnosis *diagnosis, struct text *out)
{
    if (diagnosis->verdict.culprit)
        text_add(out, "Raise the limit, or shrink the pools; if they are sized by the number of "
                      "cores, -XX:ActiveProcessorCount does that.");
}

static const struct cause_text cause_texts[] = {
    [CAUSE_LEAK] = {"Culprit", add_leak, add_leak_fix},
    [CAUSE_POOL_GROWTH] = {"Culprit", add_pool_growth, add_pool_fix},
    [CAUSE_LIMIT_TOO_LOW] = {"Largest", add_limit_too_low, add_low_limit_fix},
    [CAUSE_UNKNOWN] = {"Largest", add_unknown, add_unknown_fix},
};

const struct cause_text *cause_text_of(const struct diagnosis *diagnosis)
{
    enum cause cause = diagnosis->verdict.cause;
    return cause != CAUSE_NONE && cause < COUNT_OF(cause_texts) ? &cause_texts[cause] : NULL;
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
