/* The rules that judge a site. They are tried in order, and the first that fits decides.
 * docs/report.md has the same table in words, and a test compares the two. */
#pragma once

#include "core/sites/units.h"

enum trend {
    TREND_STEADY,
    TREND_WARM_UP,     /* it has grown lately, and is healthy */
    TREND_CHURN,       /* its threads come and go */
    TREND_GROWING,     /* and the evidence does not say why */
    TREND_POOL_GROWTH, /* one pool that no useful bound holds */
    TREND_LEAK,
    TREND_STEPWISE_LEAK, /* a set of threads at a time */
    TREND_STACK_LEAK,    /* its threads end and are never joined */
};

enum rule {
    RULE_FEW_THREADS,
    RULE_UNJOINED_STACKS,
    RULE_REDEPLOYS,
    RULE_NATIVE_TEAMS,
    RULE_BLOCKED_CARRIERS,
    RULE_BLOCKED_JOINS,
    RULE_HUGE_SCHEDULER,
    RULE_CONNECTIONS,
    RULE_BOUNDED_POOL,
    RULE_TASKS_STAY,
    RULE_UNBOUNDED_POOL,
    RULE_POOL_KEEPS_UP,
    RULE_IN_USE,
    RULE_UNCLOSED_POOLS,
    RULE_QUEUEING_THREADS,
    RULE_THREADS_STAY,
    RULE_TURNOVER,
    RULE_FIXED_SET,
    RULE_NO_EVIDENCE,
    RULE_HELD_OUTSIDE, /* of a whole verdict only, when no site is to blame */
    RULE_COUNT,
};

struct site_verdict {
    enum rule rule;
    enum trend trend;
    bool suspect;          /* no rule fits, and there are enough of them to doubt */
    uint32_t step_threads; /* how many a stepwise leak adds at a time */
    /* Set from TREND_GROWING on. The rate is 0 once it has stopped. */
    double growth_per_minute;
    uint64_t growing_since_us, stopped_us;
};

/* `pressed` if this process's threads have filled a limit. */
struct site_verdict rules_judge(const struct sites *sites, const struct site *site, bool pressed);

/* As in JSON and the docs: "unclosed-pools". */
const char *rule_name(enum rule rule);
