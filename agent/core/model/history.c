/* A coarse record of live threads by origin, of the same size for a second or for a year. */
#include "core/model/internal.h"

static uint32_t *points_of(struct model *model, struct origin *origin)
{
    if (!origin->history)
        origin->history =
            model_kept(model, arena_alloc(model->arena, HISTORY_POINTS * sizeof(uint32_t)));
    return origin->history;
}

static void thin_out(uint32_t *points)
{
    for (size_t i = 0; i < HISTORY_POINTS; i++)
        points[i] = i < HISTORY_POINTS / 2 ? points[2 * i + 1] : 0;
}

static void add_point(struct model *model)
{
    uint32_t point = model->history_count++;
    bool full = model->history_count == HISTORY_POINTS;
    for (uint32_t id = 0; id < model->origin_end; id++) {
        struct origin *origin = model->origins[id];
        if (origin && origin->live && points_of(model, origin))
            origin->history[point] = origin->live;
        if (origin && origin->history && full)
            thin_out(origin->history);
    }
    model->failure_history[point] = (uint32_t)model->failures;
    if (full) {
        thin_out(model->failure_history);
        model->history_count /= 2;
        model->history_step_us *= 2;
    }
}

void history_advance(struct model *model, uint64_t time_us)
{
    if (time_us <= model->now_us)
        return;
    model->now_us = time_us;
    uint64_t next_us;
    while (!__builtin_mul_overflow(model->history_step_us, model->history_count + 1, &next_us) &&
           next_us < time_us)
        add_point(model);
}

void history_restore(struct model *model, struct origin *origin, const pb_totals *totals)
{
    if (!totals->n_history) {
        arena_free(model->arena, origin->history);
        origin->history = NULL;
        return;
    }
    uint32_t *points = points_of(model, origin);
    for (size_t i = 0; points && i < HISTORY_POINTS; i++)
        points[i] = i < totals->n_history ? totals->history[i] : 0;
}

void history_add(struct model *model, struct origin *sum, const struct origin *part)
{
    uint32_t *points = part->history ? points_of(model, sum) : NULL;
    for (size_t i = 0; points && i < HISTORY_POINTS; i++)
        points[i] += part->history[i];
}
