#include "render/chrome.h"

#include "cli/message.h"
#include "core/limits/budget.h"
#include "load/load.h"
#include "render/json.h"
#include "render/thread.h"

struct chrome {
    struct trace trace;
    struct origin_cache origins;
    uint64_t events;
};

/* Leaves the event open for more fields. Times are Unix time, so that runs line up. */
static struct row begin_event(struct chrome *chrome, const struct model *model, const char *phase,
                              uint32_t tid, uint64_t time_us)
{
    line_text(chrome->events++ ? ",\n" : "{\"traceEvents\":[\n");
    struct row row = row_begin(true);
    row_text(&row, "ph", phase);
    row_number(&row, "pid", model->process->pid);
    row_number(&row, "tid", tid);
    row_number(&row, "ts", process_unix_us(model->process, time_us));
    return row;
}

/* The caller closes both objects. */
static struct row begin_arguments(void)
{
    line_text(",\"args\":");
    return row_begin(true);
}

static void print_name(struct chrome *chrome, const struct model *model, const char *key,
                       uint32_t tid, const char *name)
{
    struct row row = begin_event(chrome, model, "M", tid, 0);
    row_text(&row, "name", key);
    row = begin_arguments();
    row_text(&row, "name", name);
    line_text("}}");
}

static void print_life(struct chrome *chrome, const struct model *model, const pb_thread *thread)
{
    const char *name = *thread->name ? thread->name : kind_name(thread->kind);
    uint64_t end_us = thread->ended ? thread->end_us : model->now_us;
    print_name(chrome, model, "thread_name", thread->tid, name);
    struct row row = begin_event(chrome, model, "X", thread->tid, thread->start_us);
    row_text(&row, "name", name);
    row_text(&row, "cat", kind_name(thread->kind));
    /* Viewers drop a slice with no length. */
    row_number(&row, "dur", end_us > thread->start_us ? end_us - thread->start_us : 1);
    row = begin_arguments();
    row_text(&row, "created_at", origin_caller(&chrome->origins, model, thread->origin));
    row_number(&row, "parent_tid", thread->parent_tid);
    row_number(&row, "stack_size", thread->stack_bytes);
    row_number(&row, "cpu_us", thread->cpu_us);
    row_flag(&row, "alive", !thread->ended);
    line_text("}}");
}

/* Chromium ties each end of an arrow to the event with the same thread, time and category, and
 * takes its direction from their order in the file. */
static void end_arrow_event(struct row row, const pb_thread *child, uint64_t id)
{
    row_text(&row, "name", "start");
    row_text(&row, "cat", kind_name(child->kind));
    row_number(&row, "id", id);
    line_text(",\"bp\":\"e\"}");
}

/* An arrow leaves from a mark at the call to pthread_create: by the time the child runs, the parent
 * may be gone. */
static void print_call(struct chrome *chrome, const struct model *model, const pb_thread *child,
                       uint64_t arrow_id)
{
    uint64_t call_us = saturating_sub(child->start_us, child->latency_us ? child->latency_us : 1);
    struct row row = begin_event(chrome, model, "i", child->parent_tid, call_us);
    row_text(&row, "name", "start");
    row_text(&row, "cat", kind_name(child->kind));
    line_text(",\"s\":\"t\"}");
    end_arrow_event(begin_event(chrome, model, "s", child->parent_tid, call_us), child, arrow_id);
}

static void print_thread(void *context, const struct model *model, const struct thread *thread)
{
    struct chrome *chrome = context;
    if (thread->is.ended && thread->is.end_us < chrome->trace.since_us)
        return;
    bool has_arrow = thread->is.parent_tid && !(thread->is.flags & THREAD_FOUND);
    uint64_t arrow_id = chrome->events;
    if (has_arrow)
        print_call(chrome, model, &thread->is, arrow_id);
    print_life(chrome, model, &thread->is);
    if (has_arrow)
        end_arrow_event(begin_event(chrome, model, "f", thread->is.tid, thread->is.start_us),
                        &thread->is, arrow_id);
    line_flush();
}

static void print_failure(void *context, const struct model *model, const pb_event *event)
{
    struct chrome *chrome = context;
    if (event->body_case != EVENT(FAILURE) || model->in_checkpoint ||
        event->time_us < chrome->trace.since_us)
        return;
    begin_event(chrome, model, "i", event->failure->tid, event->time_us);
    line_text(",\"name\":\"thread creation failed\",\"cat\":\"failure\",\"s\":\"t\"");
    struct row row = begin_arguments();
    row_text(&row, "created_at", origin_caller(&chrome->origins, model, event->failure->origin));
    line_flush();
    printf(",\"error\":%d}}", event->failure->error);
}

static void print_the_living(void *context, const struct model *model)
{
    struct chrome *chrome = context;
    model_for_each_thread (model, thread)
        if (!thread->is.ended)
            print_thread(chrome, model, thread);
    print_name(chrome, model, "process_name", model->process->pid, model->process->program);
    line_flush();
    origin_cache_clear(&chrome->origins);
}

bool chrome_export(struct trace_request request)
{
    struct chrome *chrome = allocated(calloc(1, sizeof *chrome));
    request.source.all_segments = true;
    request.source.streams_output = true;
    request.hooks = (struct trace_hooks){.on_event = print_failure,
                                         .on_end = print_thread,
                                         .on_run_end = print_the_living,
                                         .context = chrome};
    lines_prepare();
    bool loaded = trace_load(&request, &chrome->trace);
    if (loaded) {
        puts("\n]}");
        if (chrome->trace.first_segment)
            complain("%s: threads that ended before segment %u are not shown", chrome->trace.name,
                     chrome->trace.first_segment);
        trace_free(&chrome->trace);
    }
    origin_cache_clear(&chrome->origins);
    free(chrome);
    return loaded;
}
