/* Divides a trace into equal intervals while it is read, and keeps the moment of each at which most
 * threads were alive. No burst is lost, however short. When the intervals are used up, neighbours
 * merge, so memory is bounded. They begin at --since, or else where the first segment does. */
#pragma once

#include "core/model/model.h"

#define MAX_PEAKS 512

struct failure_span {
    uint64_t count, first_us, last_us;
};

struct peak {
    uint64_t time_us;
    uint32_t live;
    struct failure_span failures; /* all those of the interval */
    uint32_t live_by_origin[MAX_ORIGINS];
};

/* Zeroed, it is ready. It is large, but only the origins in use are ever touched. */
struct peaks {
    size_t count;
    uint64_t from_us;
    /* What the model knew at `from_us`: the failures so far, and the latest run of them. */
    uint64_t earlier_failures;
    struct failure_span earlier_run;
    struct peak all[MAX_PEAKS];

    /* The rest is its own. */
    uint64_t interval_us, run_id, since_us;
    uint32_t generation, origin_end;
    /* The origins whose counts may differ from those of the last peak. */
    bool all_changed, is_changed[MAX_ORIGINS];
    uint32_t changed[MAX_ORIGINS], changed_count;
};

/* Call these just before the model takes a step or an event, and after its last. */
void peaks_see_step(struct peaks *peaks, const struct model *model, const struct step *step);
void peaks_see_event(struct peaks *peaks, const struct model *model, const pb_event *event);
void peaks_finish(struct peaks *peaks, const struct model *model);
