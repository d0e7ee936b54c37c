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

/* For a cause that lies in this process's threads: what is wrong, and what to change in code. */
void cause_add(const struct diagnosis *diagnosis, struct text *out);
void fix_add(const struct diagnosis *diagnosis, struct text *out);

/* The lines that have a part in it. */
void write_culprit(struct text_builder *builder);
void write_thrower(struct text_builder *builder);
/* Why the largest sites are healthy, and what else is worth knowing of those not to blame. */
void write_remarks(struct text_builder *builder);

/* For a model that is model_is_from_files: the headline when no start failed, and the closing
 * findings. */
void source_add_headline(const struct diagnosis *diagnosis, struct text *out);
void write_source(struct text_builder *builder);
