/* Writes a model out as events. */
#include "core/model/model.h"

struct sink {
    void (*emit)(void *context, const pb_event *);
    void *context;
};

static void put(const struct sink *sink, const void *body, uint64_t time_us)
{
    if (!body)
        return;
    pb_event event = event_of(body, time_us);
    sink->emit(sink->context, &event);
}

static void put_definitions(const struct model *model, const struct sink *sink)
{
    for (uint32_t id = 1; id < model->text_end; id++) {
        pb_text text = PB_INIT(TEXT);
        text.id = id;
        text.value = model->texts[id];
        if (text.value)
            put(sink, &text, 0);
    }
    for (uint32_t id = 1; id < model->frame_end; id++)
        put(sink, model->frames[id], 0);
    for (uint32_t id = 1; id < model->stack_end; id++)
        put(sink, model->stacks[id], 0);
    for (uint32_t id = 1; id < model->role_end; id++)
        put(sink, model->roles[id], 0);
    for (uint32_t id = 0; id < model->origin_end; id++) {
        const struct origin *origin = model->origins[id];
        if (!origin)
            continue;
        pb_totals totals = origin->totals;
        totals.history = origin->history;
        totals.n_history = origin->history ? model->history_count : 0;
        pb_origin saved = origin->is;
        saved.totals = &totals;
        put(sink, &saved, 0);
    }
}

void model_checkpoint(const struct model *model, void (*emit)(void *context, const pb_event *),
                      void *context)
{
    const struct sink sink = {emit, context};
    put(&sink, model->process, 0);

    pb_checkpoint begin = PB_INIT(CHECKPOINT);
    begin.failures = model->failures;
    begin.run_failures = model->run_failures;
    begin.run_first_us = model->run_first_us;
    begin.run_last_us = model->run_last_us;
    begin.peak_live = model->peak_live;
    begin.history_step_us = model->history_step_us;
    begin.n_failure_history = model->history_count;
    begin.failure_history = (uint32_t *)model->failure_history;
    put(&sink, &begin, model->now_us);

    put_definitions(model, &sink);
    model_for_each_thread (model, thread)
        put(&sink, &thread->is, 0);
    put(&sink, model->failure, model->failure_us);
    put(&sink, model->limits, model->limits_us);
    for (uint32_t i = 0; i < model->note_count; i++) {
        pb_note note = PB_INIT(NOTE);
        note.text = (char *)model->notes[i];
        put(&sink, &note, 0);
    }
    put(&sink, model->earlier_run, 0);
    put(&sink, &model->loss, 0);
    put(&sink, model->exit, 0);

    pb_checkpoint end = PB_INIT(CHECKPOINT);
    end.end = true;
    put(&sink, &end, model->now_us);
}
