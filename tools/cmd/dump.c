/* `dump`: a line for each event, with ids resolved and losses where they fell. */
#include "cli/message.h"
#include "cli/verb.h"
#include "load/load.h"
#include "render/frames.h"
#include "render/json.h"
#include "render/thread.h"

#define EVENT_COLUMNS 10

enum {
    OPTION_JSON,
    OPTION_FOLLOW,
    OPTION_ALL
};

struct dump {
    bool json;
    const struct model *model;
    struct origin_cache origins;
    struct row row;
    /* The stack of the line being written. In text it goes on lines of its own. */
    uint32_t frames[ORIGIN_MAX_FRAMES];
    size_t frame_count;
};

static struct row *begin_line(struct dump *dump, const char *event, const pb_process *process,
                              uint64_t time_us)
{
    dump->row = row_begin(dump->json);
    if (dump->json) {
        row_text(&dump->row, "event", event);
        row_number(&dump->row, "time_us", time_us);
    } else {
        line_clock(process_unix_us(process, time_us), 6);
        line_char(' ');
        line_spaces(EVENT_COLUMNS - line_visible(event));
    }
    return &dump->row;
}

static void end_line(struct dump *dump)
{
    if (dump->json && dump->frame_count)
        row_members(
            &dump->row,
            json_pack("{so}", "frames", json_frames(dump->model, dump->frames, dump->frame_count)));
    row_end(&dump->row);
    if (!dump->json)
        print_frames(dump->model, dump->frames, dump->frame_count);
    dump->frame_count = 0;
}

/* ---- Steps ---- */

static void show_start(struct dump *dump, const struct step *step)
{
    pb_thread thread = {0};
    thread_take_start(&thread, step);
    row_creation(&dump->row, &thread);
    row_origin(&dump->row, &dump->origins, dump->model, thread.origin);
}

static void show_bind(struct dump *dump, const struct step *step)
{
    pb_thread thread = {.java_id = step->java_id,
                        .java_thread = step->java_thread,
                        .role = (uint32_t)step->role,
                        .pool = step->pool};
    row_text(&dump->row, "name", step->name);
    row_java(&dump->row, dump->model, &thread);
}

static void show_known_name(struct dump *dump, const struct step *step)
{
    const struct thread *thread = model_thread(dump->model, (uint32_t)step->tid);
    row_text(&dump->row, "name", thread ? thread->is.name : "");
}

static void show_cpu(struct dump *dump, const struct step *step)
{
    show_known_name(dump, step);
    row_number(&dump->row, "cpu_us", step->cpu_us);
}

static void show_end(struct dump *dump, const struct step *step)
{
    show_cpu(dump, step);
    row_flag(&dump->row, "unjoined", step->unjoined);
}

static void show_rename(struct dump *dump, const struct step *step)
{
    row_text(&dump->row, "name", step->name);
    row_text(&dump->row, "kind", kind_name((uint32_t)step->kind));
}

static void show_activity(struct dump *dump, const struct step *step)
{
    show_known_name(dump, step);
    row_text(&dump->row, "state", state_name(step->state));
    const pb_stack *stack = model_stack(dump->model, (uint32_t)step->stack);
    for (size_t i = 0; i < stack->n_frame; i++)
        dump->frames[dump->frame_count++] = stack->frame[i];
}

static void show_join(struct dump *dump, const struct step *step)
{
    row_pthread(&dump->row, step->pthread);
}

static void dump_step(void *context, const struct model *model, const struct step *step)
{
    static const struct {
        const char *name;
        void (*show)(struct dump *dump, const struct step *step);
    } types[] = {
        [STEP(START)] = {"start", show_start},    [STEP(BIND)] = {"bind", show_bind},
        [STEP(END)] = {"end", show_end},          [STEP(UNBIND)] = {"unbind", show_known_name},
        [STEP(RENAME)] = {"rename", show_rename}, [STEP(ACTIVITY)] = {"activity", show_activity},
        [STEP(CPU)] = {"cpu", show_cpu},          [STEP(JOIN)] = {"join", show_join},
    };
    struct dump *dump = context;
    dump->model = model;
    begin_line(dump, types[step->type].name, model->process, step->time_us);
    row_number(&dump->row, "tid", step->tid);
    types[step->type].show(dump, step);
    end_line(dump);
}

/* ---- Other events ---- */

static void show_origin(struct dump *dump, const pb_origin *origin)
{
    row_number(&dump->row, "id", origin->id);
    row_text(&dump->row, "kind", kind_name(origin->kind));
    row_number(&dump->row, "parent", origin->parent);
    if (origin->routine) {
        json_t *routine = json_frames(dump->model, &origin->routine, 1);
        row_text(&dump->row, "routine", json_string_value(json_array_get(routine, 0)));
        json_decref(routine);
    }
    if (origin->totals)
        row_members(&dump->row, json_message(origin->totals));
    dump->frame_count = origin_frames(dump->model, &(struct origin){.is = *origin}, dump->frames);
}

static void show_thread(struct dump *dump, const pb_thread *thread)
{
    row_number(&dump->row, "tid", thread->tid);
    row_text(&dump->row, "name", thread->name);
    row_number(&dump->row, "start_us", thread->start_us);
    row_flag(&dump->row, "ended", thread->ended);
    row_creation(&dump->row, thread);
    row_java(&dump->row, dump->model, thread);
    row_origin(&dump->row, &dump->origins, dump->model, thread->origin);
}

static void show_failure(struct dump *dump, const pb_failure *failure)
{
    if (failure->error)
        row_text(&dump->row, "message", strerror(failure->error));
    row_members(&dump->row, json_message(failure));
    dump->frame_count =
        origin_frames(dump->model, model_origin(dump->model, failure->origin), dump->frames);
}

/* The name of the event's body. NULL for one of a later version, for definitions that are
 * shown where they are used, and for the sweeps that give them up. */
static const char *name_of(const pb_event *event)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(event->base.descriptor, event->body_case);
    bool hidden = event->body_case == EVENT(TEXT) || event->body_case == EVENT(FRAME) ||
                  event->body_case == EVENT(STACK) || event->body_case == EVENT(ROLE) ||
                  event->body_case == EVENT(SWEEP);
    return field && !hidden ? field->name : NULL;
}

static void dump_event(void *context, const struct model *model, const pb_event *event)
{
    struct dump *dump = context;
    const char *name = name_of(event);
    if (!name)
        return;
    dump->model = model;
    const pb_process *process =
        event->body_case == EVENT(PROCESS) ? event->process : model->process;
    begin_line(dump, name, process, event->time_us ? event->time_us : model->now_us);
    if (event->body_case == EVENT(ORIGIN))
        show_origin(dump, event->origin);
    else if (event->body_case == EVENT(THREAD))
        show_thread(dump, event->thread);
    else if (event->body_case == EVENT(FAILURE))
        show_failure(dump, event->failure);
    else
        row_members(&dump->row, json_message(event->steps)); /* the bodies share one pointer */
    end_line(dump);
}

static void dump_gap(void *context, const struct model *model, const struct gap *gap)
{
    struct dump *dump = context;
    begin_line(dump, "skipped", model->process, model->now_us);
    row_text(&dump->row, "reason", gap->cut ? "cut short" : "damaged");
    row_number(&dump->row, "offset", gap->offset);
    row_number(&dump->row, "bytes", gap->bytes);
    end_line(dump);
}

static void forget_origins(void *context, const struct model *model)
{
    (void)model;
    origin_cache_clear(&((struct dump *)context)->origins);
}

static int run(const struct arguments *arguments)
{
    struct dump *dump = allocated(calloc(1, sizeof *dump));
    dump->json = arguments->options[OPTION_JSON];
    const struct trace_request request = {
        .source = {.path = arguments->operands[0],
                   .follow = arguments->options[OPTION_FOLLOW],
                   .all_segments = arguments->options[OPTION_ALL],
                   .streams_output = true},
        .hooks = {.on_event = dump_event,
                  .on_step = dump_step,
                  .on_gap = dump_gap,
                  .on_run_end = forget_origins,
                  .context = dump},
    };
    lines_prepare();
    struct trace trace;
    bool loaded = trace_load(&request, &trace);
    trace_free(&trace);
    origin_cache_clear(&dump->origins);
    free(dump);
    return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb dump_verb = {
    .name = "dump",
    .operands = "TRACE",
    .summary = "Print the events of a trace",
    .details = "TRACE is a file, gzipped or not, a FIFO, or - for standard input.\n",
    .options =
        {
            [OPTION_JSON] = {"json", NULL, "print a JSON object a line"},
            [OPTION_FOLLOW] = {"follow", NULL, "wait for more events until the trace ends", 'f'},
            [OPTION_ALL] = {"all-segments", NULL, "begin with the run's oldest segment on disk"},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
