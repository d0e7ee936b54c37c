/* What the files of the model share. */
#pragma once

#include "core/model/model.h"

void definitions_apply(struct model *model, const pb_event *event);
/* One past the highest id that the table has had. */
uint32_t definitions_end(const struct model *model, enum id_table table);
void definitions_remove(struct model *model, enum id_table table, uint32_t id);
void sweep_apply(struct model *model, const pb_sweep *sweep);

/* Moves the clock on, and records the points of history that it passes. */
void history_advance(struct model *model, uint64_t time_us);
void history_restore(struct model *model, struct origin *origin, const pb_totals *totals);
void history_add(struct model *model, struct origin *sum, const struct origin *part);

void threads_restore(struct model *model, const pb_thread *saved);
/* Sets each thread's `at_failure` fields to the present, or clears them. */
void threads_mark_failure(struct model *model, bool failed);
void threads_mark_stale(struct model *model);
void threads_end_stale(struct model *model);

/* Passes on a block from the model's arena, noting if there was no room for it. */
static inline void *model_kept(struct model *model, void *block)
{
    model->out_of_room |= !block;
    return block;
}

/* Replaces a name held in the arena. Empty names are protobuf-c's static one. */
void model_set_name(struct model *model, char **name, const char *value);
