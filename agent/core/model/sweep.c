/* Gives up the definitions that a Sweep does not keep. */
#include "core/model/internal.h"

static void clear_unless_kept(void *sweep, enum id_table table, uint32_t *id)
{
    if (!sweep_keeps(sweep, table, *id))
        *id = 0;
}

static uint64_t larger(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static void add_to_origin_0(struct model *model, const struct origin *origin)
{
    struct origin *rest = model->origins[0];
    const pb_totals *part = &origin->totals;
    pb_totals *sum = &rest->totals;
    if (part->created && (!sum->created || part->first_us < sum->first_us))
        sum->first_us = part->first_us;
    sum->last_us = larger(sum->last_us, part->last_us);
    sum->peak_live = (uint32_t)larger(sum->peak_live, part->peak_live);
    sum->created += part->created;
    sum->ended += part->ended;
    sum->lifetime_us += part->lifetime_us;
    sum->cpu_us += part->cpu_us;
    sum->attaches += part->attaches;
    sum->failures += part->failures;
    sum->created_at_failure += part->created_at_failure;
    sum->ended_at_failure += part->ended_at_failure;
    rest->live += origin->live;
    history_add(model, rest, origin);
}

void sweep_apply(struct model *model, const pb_sweep *sweep)
{
    if (sweep->generation == model->generation)
        return;
    /* After a sweep that was missed, any id may have been given to something else. */
    pb_sweep trusted = *sweep;
    if (sweep->generation != model->generation + 1)
        trusted.n_kept = 0;
    model->generation = sweep->generation;

    for (enum id_table table = 0; table < ID_TABLES; table++) {
        for (uint32_t id = 1, end = definitions_end(model, table); id < end; id++) {
            if (!sweep_keeps(&trusted, table, id)) {
                if (table == ID_ORIGIN && model->origins[id])
                    add_to_origin_0(model, model->origins[id]);
                definitions_remove(model, table, id);
            } else if (table != ID_TEXT) {
                references_each(model_definition(model, table, id), clear_unless_kept, &trusted);
            }
        }
    }
    model_for_each_thread (model, thread)
        references_each(&thread->is, clear_unless_kept, &trusted);
    references_each(model->failure, clear_unless_kept, &trusted);
}
