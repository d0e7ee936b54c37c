#include "render/peaks.h"

#include "core/base/saturating.h"

#include <sys/param.h>

#define FIRST_INTERVAL_US 1000

static void add_failures(struct failure_span *sum, struct failure_span part)
{
    if (!part.count)
        return;
    sum->first_us = sum->count ? sum->first_us : part.first_us;
    sum->last_us = part.last_us;
    sum->count += part.count;
}

static void mark_changed(struct peaks *peaks, uint32_t origin)
{
    if (!peaks->is_changed[origin])
        peaks->changed[peaks->changed_count++] = origin;
    peaks->is_changed[origin] = true;
}

static uint32_t live_at(const struct model *model, uint32_t origin)
{
    return model->origins[origin] ? model->origins[origin]->live : 0;
}

/* Makes the model's present state the last peak. A leak does so with each thread, so only the
 * origins that have changed are copied. */
static void keep_state(struct peaks *peaks, const struct model *model, uint64_t time_us)
{
    struct peak *peak = &peaks->all[peaks->count - 1];
    peak->time_us = time_us;
    peak->live = model->live;
    for (uint32_t id = 0; peaks->all_changed && id < peaks->origin_end; id++)
        peak->live_by_origin[id] = live_at(model, id);
    peaks->all_changed = false;
    while (peaks->changed_count) {
        uint32_t id = peaks->changed[--peaks->changed_count];
        peak->live_by_origin[id] = live_at(model, id);
        peaks->is_changed[id] = false;
    }
}

static void merge_neighbours(struct peaks *peaks)
{
    for (size_t i = 0; i < peaks->count; i += 2) {
        const struct peak *higher = &peaks->all[i];
        struct failure_span failures = higher->failures;
        if (i + 1 < peaks->count) {
            add_failures(&failures, higher[1].failures);
            higher += higher[1].live > higher->live;
        }
        struct peak *merged = &peaks->all[i / 2];
        memmove(merged, higher,
                offsetof(struct peak, live_by_origin) + peaks->origin_end * sizeof(uint32_t));
        merged->failures = failures;
    }
    peaks->count = (peaks->count + 1) / 2;
    peaks->interval_us *= 2;
    peaks->all_changed = true;
}

/* An interval opens with the threads that the one before it left. */
static void open_intervals(struct peaks *peaks, const struct model *model, uint64_t until_us)
{
    uint64_t elapsed_us = saturating_sub(until_us, peaks->from_us);
    while (elapsed_us / peaks->interval_us >= MAX_PEAKS)
        merge_neighbours(peaks);
    while (peaks->count <= elapsed_us / peaks->interval_us) {
        uint64_t start_us = peaks->from_us + peaks->count * peaks->interval_us;
        peaks->all[peaks->count++].failures = (struct failure_span){0};
        peaks->all_changed = true;
        keep_state(peaks, model, start_us);
    }
}

static void begin(struct peaks *peaks, const struct model *model)
{
    peaks->count = 0;
    peaks->from_us = model->now_us;
    peaks->interval_us = FIRST_INTERVAL_US;
    peaks->run_id = model->process->run_id;
    peaks->since_us = model->since_us;
    peaks->earlier_failures = model->failures;
    peaks->earlier_run =
        (struct failure_span){model->run_failures, model->run_first_us, model->run_last_us};
}

/* As in the model, the past of an origin that a sweep gave up goes to origin 0. */
static void follow_sweep(struct peaks *peaks, const struct model *model)
{
    for (struct peak *peak = peaks->all; peak < peaks->all + peaks->count; peak++) {
        for (uint32_t id = 1; id < peaks->origin_end; id++) {
            if (model->origins[id])
                continue;
            peak->live_by_origin[0] += peak->live_by_origin[id];
            peak->live_by_origin[id] = 0;
        }
    }
    peaks->generation = model->generation;
}

/* The model's state has held since its latest event, and holds until `until_us`. */
static void see_state(struct peaks *peaks, const struct model *model, uint64_t until_us)
{
    peaks->origin_end = MAX(peaks->origin_end, model->origin_end);
    if (peaks->generation != model->generation)
        follow_sweep(peaks, model);
    if (model->in_checkpoint)
        return;
    if (!peaks->count || peaks->run_id != model->process->run_id ||
        peaks->since_us != model->since_us)
        begin(peaks, model);
    if (peaks->count && model->live > peaks->all[peaks->count - 1].live)
        keep_state(peaks, model, model->now_us);
    open_intervals(peaks, model, until_us);
}

void peaks_see_step(struct peaks *peaks, const struct model *model, const struct step *step)
{
    see_state(peaks, model, step->time_us);
    if (step->type != STEP(START) && step->type != STEP(END))
        return;
    const struct thread *ending = model_thread(model, (uint32_t)step->tid);
    if (ending)
        mark_changed(peaks, ending->is.origin);
    if (step->type == STEP(START))
        mark_changed(peaks, model_origin(model, (uint32_t)step->origin)->is.id);
}

void peaks_see_event(struct peaks *peaks, const struct model *model, const pb_event *event)
{
    see_state(peaks, model, event->time_us);
    if (event->body_case == EVENT(CHECKPOINT) && !model->threads)
        peaks->count = 0; /* it opens the first segment, and nothing before it was read */
    peaks->all_changed |= event->body_case == EVENT(CHECKPOINT) ||
                          event->body_case == EVENT(THREAD) || event->body_case == EVENT(SWEEP);
    if (event->body_case == EVENT(FAILURE) && !model->in_checkpoint && peaks->count)
        add_failures(&peaks->all[peaks->count - 1].failures,
                     (struct failure_span){1, event->time_us, event->time_us});
}

void peaks_finish(struct peaks *peaks, const struct model *model)
{
    see_state(peaks, model, model->now_us);
}
