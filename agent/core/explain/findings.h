/* Collects the findings of a diagnosis, a sentence at a time. */
#pragma once

#include "core/base/words.h"
#include "core/explain/diagnosis.h"

struct text_builder {
    struct diagnosis *diagnosis;
    const struct model *model;
    struct text text; /* the finding under way */
    const char *heading;
    bool out_of_room;
};

/* Ends the finding under way and starts the next. One that stays empty is dropped, and leaves its
 * heading to a next that has none. */
struct text *finding_begin(struct text_builder *builder, const char *heading);

/* Adds the local time of a moment of the trace, with its date unless that is the diagnosis's. */
void finding_add_clock(struct text_builder *builder, uint64_t time_us);

/* Findings on the site that holds the threads. */
void write_culprit(struct text_builder *builder, const char *heading, const struct site *site);
void write_thrower(struct text_builder *builder);
/* Whether a library stands between the culprit's line and its threads. */
bool culprit_calls_library(const struct diagnosis *diagnosis);

struct cause_text {

    const char *culprit_heading;
    void (*add_cause)(const struct diagnosis *, struct text *);
    void (*add_fix)(const struct diagnosis *, struct text *);
};

/* NULL if the cause is none, or lies outside this process's threads. */
const struct cause_text *cause_text_of(const struct diagnosis *diagnosis);
