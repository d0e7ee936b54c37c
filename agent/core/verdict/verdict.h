/* Weighs the sites against the limit. It decides in enums and numbers, and has no words for them.
 * docs/report.md has the rules. */
#pragma once

#include "core/verdict/limit.h"
#include "core/verdict/rules.h"

struct verdict {
    struct limit_verdict limit;
    enum cause cause;
    enum rule rule; /* that decided the cause */
    struct site_verdict *by_rank;
    const struct site *culprit; /* or NULL */
    uint32_t culprit_frame; /* the line to edit, if that is not the culprit site's own; else 0 */
    const struct site *thrower;   /* or NULL */
    const struct origin *refused; /* the thrower's origin that met the failure */
    bool bystander;               /* the thrower is not to blame */
    double seconds_left;          /* until the nearest limit at this growth; negative if never */
    uint64_t more_threads;        /* that a higher limit has to make room for */
    uint64_t safe_xss_bytes;      /* a smaller -Xss that would do; 0 if none is known */
};

/* False if the sites' arena is too small. */
bool verdict_decide(struct verdict *verdict, const struct sites *sites);

/* Whether the present has a fault that has come up since the failure that `then` judged. */
bool verdict_is_news(const struct verdict *now, const struct verdict *then,
                     const struct sites *sites_then);

static inline struct site_verdict *verdict_on(const struct verdict *verdict,
                                              const struct site *site)
{
    return &verdict->by_rank[site->rank];
}
