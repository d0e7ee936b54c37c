/* Weighs the sites against the limit. It decides in enums and numbers, and has no words for them.
 * docs/report.md has the rules. */
#pragma once

#include "core/sites/sites.h"
#include "core/verdict/limit.h"

enum trend {
    TREND_STEADY,
    TREND_WARM_UP,     /* it grew and has stopped, or is growing toward a bound */
    TREND_CHURN,       /* its threads come and go */
    TREND_GROWING,     /* and the evidence does not say why */
    TREND_POOL_GROWTH, /* one pool with no useful bound */
    TREND_LEAK,
    TREND_STEPWISE_LEAK, /* a set of threads at a time */
    TREND_STACK_LEAK,    /* its threads end and are never joined */
};

struct site_verdict {
    enum trend trend;
    uint64_t step_threads; /* how many a stepwise leak adds at a time */
    double growth_per_minute;
    uint64_t growing_since_us;
    bool sustained; /* it has grown over time, not in one burst */
    bool undecided; /* nothing says whether its threads are bounded */
};

struct verdict {
    struct limit_verdict limit;
    enum cause cause;
    struct site_verdict *by_rank;
    const struct site *culprit;   /* or NULL */
    const struct site *thrower;   /* or NULL */
    const struct origin *refused; /* the thrower's origin that met the failure */
    bool bystander;               /* the thrower is not to blame */
    double seconds_left;          /* until the nearest limit at this growth; negative if never */
    uint64_t more_threads;        /* that a higher limit has to make room for */
    uint64_t safe_xss_bytes;      /* a smaller -Xss that would do; 0 if none is known */
};

/* False if the sites' arena is too small. */
bool verdict_decide(struct verdict *verdict, const struct sites *sites);
/* A step of verdict_decide; `pressed` if this process's threads have filled a limit. */
void trends_find(struct verdict *verdict, const struct sites *sites, bool pressed);

static inline struct site_verdict *verdict_on(const struct verdict *verdict,
                                              const struct site *site)
{
    return &verdict->by_rank[site->rank];
}
