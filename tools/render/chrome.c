#include "render/chrome.h"

#include "cli/message.h"
#include "core/limits/budget.h"
#include "load/load.h"
#include "render/json.h"
#include "render/thread.h"

#include <inttypes.h>

struct chrome {
    struct trace trace;
    struct origin_cache origins;
    uint64_t events;
};

static void print_text(const char *key, const char *text)
{
    char *json = json_render(json_text(text), 0);
    printf("\"%s\":%s", key, json);
    free(json);
}

/* Leaves the event open for more fields. Times are Unix time, so that runs line up. */
static void begin_event(struct chrome *chrome, const struct model *model, char phase, uint32_t tid,
                        uint64_t time_us)
{
    printf("%s\n{\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":%" PRIu64 ",",
           chrome->events++ ? "," : "{\"traceEvents\":[", phase, model->process->pid, tid,
           process_unix_us(model->process, time_us));
}

static void print_name(struct chrome *chrome, const struct model *model, const char *of,
                       uint32_t tid, const char *name)
{
    begin_event(chrome, model, 'M', tid, 0);
    printf("\"name\":\"%s_name\",\"args\":{", of);
    print_text("name", name);
    fputs("}}", stdout);
}

static void print_life(struct chrome *chrome, const struct model *model, const pb_thread *thread)
{
    const char *name = *thread->name ? thread->name : kind_name(thread->kind);
    uint64_t end_us = thread->ended ? thread->end_us : model->now_us;
    print_name(chrome, model, "thread", thread->tid, name);
    begin_event(chrome, model, 'X', thread->tid, thread->start_us);
    print_text("name", name);
    /* Viewers drop a slice with no length. */
    printf(",\"cat\":\"%s\",\"dur\":%" PRIu64 ",\"args\":{", kind_name(thread->kind),
           end_us > thread->start_us ? end_us - thread->start_us : 1);
    print_text("created_at", origin_caller(&chrome->origins, model, thread->origin));
    printf(",\"parent_tid\":%" PRIu32 ",\"stack_size\":%" PRIu64 ",\"cpu_us\":%" PRIu64
           ",\"alive\":%s}}",
           thread->parent_tid, thread->stack_bytes, thread->cpu_us,
           thread->ended ? "false" : "true");
}

/* Chromium ties each end of an arrow to the event with the same thread, time and category, and
 * takes its direction from their order in the file. */
static void end_arrow_event(const pb_thread *child, uint64_t id)
{
    printf("\"name\":\"start\",\"cat\":\"%s\",\"id\":%" PRIu64 ",\"bp\":\"e\"}",
           kind_name(child->kind), id);
}

/* An arrow leaves from a mark at the call to pthread_create: by the time the child runs, the parent
 * may be gone. */
static void print_call(struct chrome *chrome, const struct model *model, const pb_thread *child,
                       uint64_t arrow_id)
{
    uint64_t call_us = saturating_sub(child->start_us, child->latency_us ? child->latency_us : 1);
    begin_event(chrome, model, 'i', child->parent_tid, call_us);
    printf("\"name\":\"start\",\"cat\":\"%s\",\"s\":\"t\"}", kind_name(child->kind));
    begin_event(chrome, model, 's', child->parent_tid, call_us);
    end_arrow_event(child, arrow_id);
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
    if (has_arrow) {
        begin_event(chrome, model, 'f', thread->is.tid, thread->is.start_us);
        end_arrow_event(&thread->is, arrow_id);
    }
}

static void print_failure(void *context, const struct model *model, const pb_event *event)
{
    struct chrome *chrome = context;
    if (event->body_case != EVENT(FAILURE) || model->in_checkpoint ||
        event->time_us < chrome->trace.since_us)
        return;
    begin_event(chrome, model, 'i', event->failure->tid, event->time_us);
    fputs("\"name\":\"thread creation failed\",\"cat\":\"failure\",\"s\":\"t\",\"args\":{", stdout);
    print_text("created_at", origin_caller(&chrome->origins, model, event->failure->origin));
    printf(",\"error\":%" PRId32 "}}", event->failure->error);
}

static void print_the_living(void *context, const struct model *model)
{
    struct chrome *chrome = context;
    model_for_each_thread (model, thread)
        if (!thread->is.ended)
            print_thread(chrome, model, thread);
    print_name(chrome, model, "process", model->process->pid, model->process->program);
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
    rows_prepare();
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
