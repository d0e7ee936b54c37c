/* Decides when a limit that is near, or a leak, is news. It keeps the model's time, prints nothing
 * and belongs to one thread. */
#pragma once

#include "core/explain/diagnosis.h"

#define TOLD_SITES 8

/* Says when a repeated message may be logged again: after a minute, then ever more rarely. */
struct backoff {
    uint64_t last_us, gap_us;
};

bool backoff_allows(struct backoff *backoff, uint64_t now_us);

struct warnings {
    uint32_t percent; /* 0 if there are to be none */
    struct limit_latch {
        uint64_t key; /* of the limit and where it is set; 0 if the latch is free */
        bool told;    /* since it last was well below the mark */
        struct backoff backoff;
        /* Memory that was found to be no concern is looked at again when it reaches either. */
        uint32_t again_at_live, again_at_percent;
    } latches[MAX_BUDGETS];

    uint64_t looked_us, look_gap_us; /* at the sites, for a leak */
    uint64_t suspected_us;           /* since when a leak has been news; or 0 */
    uint32_t starts;                 /* at the last look */
    struct told_site {
        uint64_t key, threads;
    } told[TOLD_SITES];
    size_t told_count;
};

/* Whether the model's latest sample may call for a warning. If so, gather evidence, diagnose, and
 * ask warnings_take_limit of each budget. */
bool warnings_limit_due(struct warnings *warnings, const struct model *model);
bool warnings_take_limit(struct warnings *warnings, const struct diagnosis *diagnosis,
                         const pb_budget *budget);

/* Likewise for a leak or a growing pool. `starts` is any count that changes as threads start. */
bool warnings_leak_due(struct warnings *warnings, const struct model *model, uint32_t starts);
bool warnings_take_leak(struct warnings *warnings, const struct diagnosis *diagnosis);

/* What the verdict on a failure has said needs no warning. */
void warnings_note_verdict(struct warnings *warnings, const struct diagnosis *diagnosis);
