#include "read/trace.h"

#include "cli/message.h"

#include <stdio.h>
#include <sys/stat.h>

struct fold {
    const struct trace_request *request;
    const struct trace_hooks *hooks;
    struct trace *trace;
    struct reader *reader;
    struct text error;
    uint64_t length_us; /* of the trace, if a time needs it */
    /* Where the model's counts begin, until they have begun, and where it ends. */
    uint64_t forget_us, stop_us;
    bool begun, forgot, stopped;
};

static void relay_end(void *context, const struct thread *thread)
{
    const struct fold *fold = context;
    fold->hooks->on_end(fold->hooks->context, fold->trace->model, thread);
}

static void end_run(const struct fold *fold)
{
    if (fold->hooks->on_run_end)
        fold->hooks->on_run_end(fold->hooks->context, fold->trace->model);
}

static void begin_run(struct fold *fold)
{
    struct trace *trace = fold->trace;
    model_destroy(trace->model);
    trace->model = allocated(model_create(MODEL_BYTES));
    trace->model->on_end = fold->hooks->on_end ? relay_end : NULL;
    trace->model->on_end_context = fold;
    trace->runs++;
    fold->begun = fold->forgot = false;
}

static void refuse_window(struct fold *fold, const char *what, uint64_t begins_unix_us)
{
    fold->trace->begins_later = true;
    text_add(&fold->error, "the time that was given is earlier than %s, which begins at ", what);
    text_add_date(&fold->error, begins_unix_us, 0);
}

static void set_window(struct fold *fold, uint64_t start_unix_us)
{
    const struct trace_request *request = fold->request;
    int64_t since_us = moment_resolve(&request->since, start_unix_us, fold->length_us);
    int64_t until_us = moment_resolve(&request->until, start_unix_us, fold->length_us);
    if (request->until.kind && request->since.kind && until_us < since_us) {
        text_add(&fold->error, "--until is earlier than --since");
    } else if (until_us < 0) {
        refuse_window(fold, "the trace", start_unix_us);
    }
    fold->trace->since_us = since_us > 0 ? (uint64_t)since_us : 0;
    fold->trace->until_us = request->until.kind ? (uint64_t)until_us : UINT64_MAX;
    fold->forget_us = since_us > 0 && !request->window_only ? (uint64_t)since_us : UINT64_MAX;
    fold->stop_us = request->window_only ? UINT64_MAX : fold->trace->until_us;
    fold->stopped = fold->error.length > 0;
    fold->begun = true;
}

/* If damage took the Process event, the label still tells the clock and the pid. */
static void begin_from_label(struct fold *fold)
{
    const struct label *label = reader_label(fold->reader);
    pb_process process = PB_INIT(PROCESS);
    process.start_unix_us = label ? label->start_unix_us : 0;
    process.pid = label ? label->pid : 0;
    pb_event event = event_of(&process, 0);
    model_apply(fold->trace->model, &event);
    set_window(fold, process.start_unix_us);
}

static void meet_process(struct fold *fold, const pb_process *process)
{
    uint64_t run_id = fold->trace->model->process->run_id;
    if (run_id && run_id != process->run_id) {
        end_run(fold);
        begin_run(fold);
    }
    if (!fold->begun)
        set_window(fold, process->start_unix_us);
}

static void advance(struct model *model, uint64_t time_us)
{
    pb_event tick = PB_INIT(EVENT);
    tick.time_us = time_us;
    model_apply(model, &tick);
}

/* Passes the edges of the window that lie before this time. False once past its end. */
static bool reach(struct fold *fold, uint64_t time_us)
{
    struct model *model = fold->trace->model;
    if (time_us >= fold->forget_us && !model->in_checkpoint) {
        advance(model, fold->forget_us);
        model_forget_past(model);
        fold->forget_us = UINT64_MAX;
        fold->forgot = true;
    }
    if (time_us > fold->stop_us) {
        advance(model, fold->stop_us);
        fold->stopped = true;
    }
    return !fold->stopped;
}

static void fold_steps(struct fold *fold, const pb_steps *steps)
{
    struct model *model = fold->trace->model;
    model->in_checkpoint = false; /* its end may have been in a damaged frame */
    struct steps_cursor cursor;
    steps_open(&cursor, steps);
    for (const struct step *step; (step = steps_next(&cursor)) && reach(fold, step->time_us);) {
        if (fold->hooks->on_step)
            fold->hooks->on_step(fold->hooks->context, model, step);
        model_step(model, step);
    }
}

/* A checkpoint counts from the start of the run. Within a window, take only its threads and
 * definitions. Returns false if nothing is left of the event. */
static bool strip_totals(const struct model *model, pb_event *event)
{
    if (event->body_case == EVENT(CHECKPOINT)) {
        event->checkpoint->failures = model->failures;
        event->checkpoint->run_failures = model->run_failures;
        event->checkpoint->run_first_us = model->run_first_us;
        event->checkpoint->run_last_us = model->run_last_us;
        event->checkpoint->peak_live = model->peak_live;
        event->checkpoint->history_step_us = 0;
    } else if (event->body_case == EVENT(ORIGIN)) {
        event->origin->totals = NULL;
    } else if (event->body_case == EVENT(THREAD) && !model->failure) {
        event->thread->live_at_failure = event->thread->unjoined_at_failure = false;
        return !event->thread->ended || event->thread->unjoined;
    }
    return event->body_case != EVENT(FAILURE) || !model->in_checkpoint;
}

/* A rotated segment opens with a checkpoint, and what came before it is in other files. */
static bool opens_segment(const struct model *model, const pb_event *event)
{
    return event->body_case == EVENT(CHECKPOINT) && !model->threads && !model->in_checkpoint;
}

static void fold_event(struct fold *fold, pb_event *event)
{
    if (event->body_case == EVENT(PROCESS))
        meet_process(fold, event->process);
    else if (!fold->begun)
        begin_from_label(fold);
    struct model *model = fold->trace->model;
    if (event->body_case == EVENT(STEPS)) {
        fold_steps(fold, event->steps);
        return;
    }
    if (!opens_segment(model, event)) {
        reach(fold, event->time_us);
    } else if (event->time_us > fold->stop_us && fold->trace->first_segment) {
        refuse_window(fold, "this segment", process_unix_us(model->process, event->time_us));
        fold->stopped = true;
    }
    if (fold->stopped || (fold->forgot && !strip_totals(model, event)))
        return;
    if (fold->hooks->on_event)
        fold->hooks->on_event(fold->hooks->context, model, event);
    model_apply(model, event);
}

static void fold_gap(const struct fold *fold, const struct gap *gap)
{
    struct trace *trace = fold->trace;
    if (gap->cut) {
        trace->cut_bytes = gap->bytes;
    } else {
        if (!trace->gaps++)
            trace->first_gap_offset = gap->offset;
        trace->skipped_bytes += gap->bytes;
    }
    if (fold->hooks->on_gap)
        fold->hooks->on_gap(fold->hooks->context, trace->model, gap);
}

static void fold_input(struct fold *fold, struct input *input)
{
    struct trace *trace = fold->trace;
    fold->reader = reader_open(input);
    struct batch batch;
    while (!fold->stopped && !ferror(stdout) &&
           reader_next(fold->reader, &batch, &fold->error) > 0) {
        const struct label *label = reader_label(fold->reader);
        trace->first_segment = label ? label->segment : 0;
        if (batch.gap.bytes)
            fold_gap(fold, &batch.gap);
        for (size_t i = 0; i < batch.event_count && !fold->stopped; i++)
            fold_event(fold, batch.events[i]);
    }
    if (!fold->begun && !fold->error.length)
        begin_from_label(fold);
    trace->gzip_broken = input_gzip_broken(input);
    reader_close(fold->reader);
}

static void take_event(void *context, pb_event *event)
{
    struct fold *fold = context;
    if (!fold->stopped)
        fold_event(fold, event);
}

static void fold_all(struct fold *fold, struct input *input)
{
    struct trace *trace = fold->trace;
    const struct event_source *events = &fold->request->events;
    begin_run(fold);
    if (input)
        fold_input(fold, input);
    else
        events->send(events->context, (struct event_sink){take_event, fold});
    if (!fold->error.length && fold->forget_us != UINT64_MAX) {
        const struct model *model = trace->model;
        fold->forget_us = model->now_us; /* the window begins after the last event */
        reach(fold, model->now_us);
    }
    if (!fold->error.length)
        end_run(fold);
    trace->model->on_end = NULL;
}

static bool read_once(const struct trace_request *request, uint64_t length_us, struct trace *trace)
{
    *trace = (struct trace){.name = source_name(&request->source), .until_us = UINT64_MAX};
    struct fold fold = {.request = request,
                        .hooks = &request->hooks,
                        .trace = trace,
                        .error = text_over(trace->error, sizeof trace->error),
                        .length_us = length_us};
    struct input *input = request->input;
    if (!input && !request->events.send && !(input = input_open(&request->source, &fold.error)))
        return false;
    fold_all(&fold, input);
    if (input != request->input)
        input_close(input);
    if (fold.error.length)
        trace_free(trace);
    return !fold.error.length;
}

static bool uses(const struct trace_request *request, unsigned kind)
{
    return request->since.kind == kind || request->until.kind == kind;
}

/* A time that the clock showed after it had been set becomes an offset from the start. */
static void follow_clock_steps(struct moment *moment, const struct model *model)
{
    const pb_process *process = model->process;
    for (size_t i = process->n_clock_step;
         i-- && (moment->kind == MOMENT_CLOCK || moment->kind == MOMENT_DATE);) {
        int64_t us = moment_resolve(moment, process->clock_step[i]->start_unix_us, model->now_us);
        if ((uint64_t)us >= process->clock_step[i]->time_us && (uint64_t)us <= model->now_us)
            *moment = (struct moment){.kind = MOMENT_AFTER_START, .us = us};
    }
}

bool trace_read(const struct trace_request *request, struct trace *trace)
{
    if (!uses(request, MOMENT_BEFORE_END) && !uses(request, MOMENT_CLOCK) &&
        !uses(request, MOMENT_DATE))
        return read_once(request, 0, trace);
    const char *path = request->source.path;
    struct stat status;
    if (!request->events.send &&
        (!strcmp(path, "-") || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))) {
        if (!uses(request, MOMENT_BEFORE_END))
            return read_once(request, 0, trace);
        *trace =
            (struct trace){.name = path, .error = "a time from the end needs a file, not a pipe"};
        return false;
    }
    if (!read_once(&(struct trace_request){.source.path = path, .events = request->events}, 0,
                   trace))
        return false;
    uint64_t length_us = trace->model->now_us;
    struct trace_request by_the_clock = *request;
    follow_clock_steps(&by_the_clock.since, trace->model);
    follow_clock_steps(&by_the_clock.until, trace->model);
    trace_free(trace);
    return read_once(&by_the_clock, length_us, trace);
}

void trace_free(struct trace *trace)
{
    model_destroy(trace->model);
    trace->model = NULL;
}
