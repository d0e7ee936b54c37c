#include "core/model/internal.h"

#include <sys/mman.h>

#define FIRST_HISTORY_STEP_US 4000

static const pb_process no_process = PB_INIT(PROCESS);
static const pb_source a_trace = PB_INIT(SOURCE);

struct model *model_create(size_t arena_bytes)
{
    struct model *model = pages_reserve(sizeof *model);
    if (!model)
        return NULL;
    model->arena = arena_create(arena_bytes);
    struct origin *spill = model->arena ? arena_alloc(model->arena, sizeof *spill) : NULL;
    if (!spill) {
        model_destroy(model);
        return NULL;
    }
    *spill = (struct origin){.is = PB_INIT(ORIGIN), .totals = PB_INIT(TOTALS)};
    model->origins[0] = spill;
    model->origin_end = 1;
    model->process = &no_process;
    model->source = &a_trace;
    model_restart(model);
    return model;
}

void model_destroy(struct model *model)
{
    if (!model)
        return;
    arena_destroy(model->arena);
    munmap(model, sizeof *model);
}

/* A copy of `message` to keep in place of `held`, or `held` if there is no room. */
static const void *replace(struct model *model, const void *held, const void *message)
{
    void *copy = message ? model_kept(model, arena_copy_message(model->arena, message)) : NULL;
    if (message && !copy)
        return held;
    if (held != &no_process && held != &a_trace)
        arena_free_message(model->arena, (void *)held);
    return copy;
}

static void mark_failure(struct model *model)
{
    threads_mark_failure(model, true);
    for (uint32_t id = 0; id < model->origin_end; id++) {
        if (!model->origins[id])
            continue;
        pb_totals *totals = &model->origins[id]->totals;
        totals->created_at_failure = totals->created;
        totals->ended_at_failure = totals->ended;
        totals->pools_closed_at_failure = totals->pools_closed;
        totals->resident_each_at_failure_bytes = totals->resident_each_bytes;
    }
}

static void apply_failure(struct model *model, const pb_failure *failure, uint64_t time_us)
{
    if (failure->limits || !model->failure || model->in_checkpoint) {
        model->failure = replace(model, model->failure, failure);
        model->failure_us = time_us;
        if (!model->in_checkpoint)
            mark_failure(model);
    }
    if (model->in_checkpoint)
        return;
    if (!model->failures || time_us > model->run_last_us + FAILURE_RUN_GAP_US) {
        model->run_failures = 0;
        model->run_first_us = time_us;
    }
    model->failures++;
    model->run_failures++;
    model->run_last_us = time_us;
    model_origin(model, failure->origin)->totals.failures++;
}

static void apply_stack_use(struct model *model, const pb_stack_use *use)
{
    pb_totals *totals = &model_origin(model, use->origin)->totals;
    totals->resident_each_bytes = use->resident_each_bytes;
    if (use->deepest_bytes > totals->deepest_bytes)
        totals->deepest_bytes = use->deepest_bytes;
}

static void apply_note(struct model *model, const char *text)
{
    for (uint32_t i = 0; i < model->note_count; i++)
        if (!strcmp(model->notes[i], text))
            return;
    if (model->note_count == MAX_NOTES)
        return;
    const char *copy = model_kept(model, arena_strdup(model->arena, text));
    if (copy)
        model->notes[model->note_count++] = copy;
}

static void apply_checkpoint(struct model *model, const pb_checkpoint *checkpoint)
{
    model->in_checkpoint = !checkpoint->end;
    if (checkpoint->end) {
        threads_end_stale(model);
        return;
    }
    threads_mark_stale(model);
    model->failures = checkpoint->failures;
    model->run_failures = checkpoint->run_failures;
    model->run_first_us = checkpoint->run_first_us;
    model->run_last_us = checkpoint->run_last_us;
    model->peak_live = checkpoint->peak_live;
    if (checkpoint->history_step_us < model->history_step_us ||
        checkpoint->n_failure_history >= HISTORY_POINTS)
        return;
    model->history_step_us = checkpoint->history_step_us;
    model->history_count = (uint32_t)checkpoint->n_failure_history;
    for (size_t i = 0; i < HISTORY_POINTS; i++)
        model->failure_history[i] = i < model->history_count ? checkpoint->failure_history[i] : 0;
}

static void apply_steps(struct model *model, const pb_steps *steps)
{
    model->in_checkpoint = false; /* its end may have been in a damaged frame */
    struct steps_cursor cursor;
    steps_open(&cursor, steps);
    for (const struct step *step; (step = steps_next(&cursor));)
        model_step(model, step);
}

void model_apply(struct model *model, const pb_event *event)
{
    history_advance(model, event->time_us);
    switch (event->body_case) {
    case EVENT(STEPS):
        apply_steps(model, event->steps);
        break;
    case EVENT(PROCESS):
        model->process = replace(model, model->process, event->process);
        break;
    case EVENT(FAILURE):
        apply_failure(model, event->failure, event->time_us);
        break;
    case EVENT(LIMITS):
        model->limits = replace(model, model->limits, event->limits);
        model->limits_us = event->time_us;
        break;
    case EVENT(STACK_USE):
        apply_stack_use(model, event->stack_use);
        break;
    case EVENT(LOSS):
        model->loss.dropped = event->loss->dropped;
        model->loss.unwritten = event->loss->unwritten;
        model->loss.unnamed = event->loss->unnamed;
        break;
    case EVENT(NOTE):
        apply_note(model, event->note->text);
        break;
    case EVENT(SOURCE):
        model->source = replace(model, model->source, event->source);
        break;
    case EVENT(EXIT):
        model->exit = replace(model, model->exit, event->exit);
        break;
    case EVENT(EARLIER_RUN):
        model->earlier_run = replace(model, model->earlier_run, event->earlier_run);
        break;
    case EVENT(CHECKPOINT):
        apply_checkpoint(model, event->checkpoint);
        break;
    case EVENT(THREAD):
        threads_restore(model, event->thread);
        break;
    case EVENT(SWEEP):
        sweep_apply(model, event->sweep);
        break;
    default:
        definitions_apply(model, event);
    }
}

void model_forget_past(struct model *model)
{
    model->since_us = model->now_us;
    model->failures = model->run_failures = model->run_first_us = model->run_last_us = 0;
    model->failure = replace(model, model->failure, NULL);
    model->peak_live = model->live;
    memset(model->failure_history, 0, sizeof model->failure_history);
    threads_mark_failure(model, false);
    for (uint32_t id = 0; id < model->origin_end; id++) {
        if (!model->origins[id])
            continue;
        pb_totals *totals = &model->origins[id]->totals;
        totals->created = totals->ended = totals->lifetime_us = totals->cpu_us = 0;
        totals->attaches = totals->failures = 0;
        totals->pools_closed = totals->pools_closed_at_failure = 0;
        totals->created_at_failure = totals->ended_at_failure = 0;
        totals->peak_live = model->origins[id]->live;
    }
}

void model_restart(struct model *model)
{
    threads_mark_stale(model);
    threads_end_stale(model);
    model->now_us = 0;
    model_forget_past(model);
    model->history_step_us = FIRST_HISTORY_STEP_US;
    model->history_count = 0;
    for (uint32_t id = 0; id < model->origin_end; id++)
        if (model->origins[id])
            history_restore(model, model->origins[id], &(pb_totals)PB_INIT(TOTALS));
    model->limits = replace(model, model->limits, NULL);
    model->exit = replace(model, model->exit, NULL);
    model->earlier_run = replace(model, model->earlier_run, NULL);
    model->loss = (pb_loss)PB_INIT(LOSS);
    while (model->note_count)
        arena_free(model->arena, (void *)model->notes[--model->note_count]);
}
