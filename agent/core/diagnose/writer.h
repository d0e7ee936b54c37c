/* Collects the findings of a diagnosis, a sentence at a time. */
#pragma once

#include "core/base/words.h"
#include "core/diagnose/internal.h"

struct writer {
    struct diagnosis *diagnosis;
    const struct model *model;
    struct text text; /* the finding under way */
    const char *heading;
    bool out_of_room;
};

/* Ends the finding under way and starts the next. One that stays empty is dropped, and leaves its
 * heading to a next that has none. */
struct text *writer_begin(struct writer *writer, const char *heading);

/* Adds the local time of a moment of the trace, with its date unless that is the diagnosis's. */
void writer_add_clock(struct writer *writer, uint64_t time_us);

/* Findings on the site that holds the threads. */
void write_culprit(struct writer *writer, const char *heading, const struct site *site);
void write_thrower(struct writer *writer);
/* Whether a library stands between the culprit's line and its threads. */
bool culprit_calls_library(const struct diagnosis *diagnosis);

struct wording {
    const char *cause;
    const char *culprit_heading;
    void (*add_cause)(const struct diagnosis *, struct text *);
    void (*add_fix)(const struct diagnosis *, struct text *);
};

/* NULL if the cause is none, or lies outside this process's threads. */
const struct wording *wording_of(const struct diagnosis *diagnosis);
