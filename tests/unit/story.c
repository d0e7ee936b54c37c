#include "unit/story.h"

#include "core/explain/log.h"
#include "core/format/label.h"
#include "support/values.h"
#include "unit/tools/sample.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <zstd.h>

#define MODEL_BYTES (256U << 20)
#define AGENT_SCRATCH_BYTES (20U << 20)
#define STACK_BYTES (1U << 20)
#define START_UNIX_US 1772373600000000 /* 2026-03-01 14:00:00 UTC */

static struct model *model;
static struct sample *recording;
static uint32_t last_tid;
static uint64_t last_pool, last_built_ms;
static uint32_t loader;

static void tell(const void *body)
{
    pb_event event = event_of(body, story_model()->now_us);
    model_apply(model, &event);
    if (recording)
        encoder_event(&recording->encoder, &event);
}

static void step(struct step step)
{
    step.time_us = story_model()->now_us;
    model_step(model, &step);
    if (recording)
        encoder_step(&recording->encoder, &step);
}

static uint32_t next_id(uint32_t end)
{
    return end ? end : 1;
}

static uint32_t add_origin(pb_origin origin)
{
    origin.id = story_model()->origin_end;
    tell(&origin);
    return origin.id;
}

static void tell_process(uint32_t cpus, uint64_t run_id)
{
    pb_process process = PB_INIT(PROCESS);
    process.run_id = run_id;
    process.start_unix_us = START_UNIX_US;
    process.pid = 4321;
    process.host = "shop-1";
    process.cpus = cpus;
    tell(&process);
}

struct model *story_model(void)
{
    if (model)
        return model;
    model = recording ? recording->model : model_create(MODEL_BYTES);
    tell_process(2, 1);
    static const uint32_t kinds[STORY_JVM_THREADS] = {KIND(MAIN), KIND(GC), KIND(GC), KIND(VM)};
    for (size_t i = 0; i < STORY_JVM_THREADS; i++) {
        pb_origin origin = PB_INIT(ORIGIN);
        origin.kind = kinds[i];
        step((struct step){.type = STEP(START),
                           .tid = ++last_tid,
                           .kind = kinds[i],
                           .origin = add_origin(origin),
                           .stack_bytes = STACK_BYTES});
    }
    return model;
}

struct sample *story_record(void)
{
    recording = sample_begin(1);
    model = NULL;
    story_model();
    return recording;
}

void story_cpus(uint32_t cpus)
{
    tell_process(cpus, 1);
}

void story_wait(uint64_t us)
{
    pb_event tick = PB_INIT(EVENT);
    tick.time_us = story_model()->now_us + us;
    model_apply(model, &tick);
}

/* Only the latest texts are searched, so that a story of many origins stays quick. */
static uint32_t text_id(const char *value)
{
    uint32_t end = story_model()->text_end;
    for (uint32_t id = end; id > 1 && end - id < 200; id--)
        if (!strcmp(model_text(model, id - 1), value))
            return id - 1;
    pb_text text = PB_INIT(TEXT);
    text.id = next_id(end);
    text.value = (char *)value;
    tell(&text);
    return text.id;
}

static uint32_t add_frame(pb_frame frame)
{
    for (uint32_t id = 1; id < story_model()->frame_end && id < 200; id++) {
        const pb_frame *known = model_frame(model, id);
        if (frame.class_name && known->class_name == frame.class_name &&
            known->method == frame.method && known->line == frame.line &&
            known->source == frame.source && known->loader == frame.loader)
            return id;
    }
    frame.id = next_id(model->frame_end);
    tell(&frame);
    return frame.id;
}

static uint32_t java_frame(char *word)
{
    pb_frame frame = PB_INIT(FRAME);
    char *source = strchr(word, '@');
    if (source) {
        *source = '\0';
        frame.source = text_id(source + 1);
        frame.loader = loader;
    }
    char *colon = strrchr(word, ':');
    frame.line = (int32_t)strtol(colon + 1, NULL, 10);
    *colon = '\0';
    char *dot = strrchr(word, '.');
    frame.method = text_id(dot + 1);
    *dot = '\0';
    frame.class_name = text_id(word);
    dot = strrchr(word, '.');
    frame.file = text_id(format("%s.java", dot ? dot + 1 : word));
    return add_frame(frame);
}

static uint32_t java_stack(char *frames)
{
    uint32_t ids[MAX_DEPTH];
    pb_stack stack = PB_INIT(STACK);
    stack.frame = ids;
    for (char *word = strtok(frames, " "); word; word = strtok(NULL, " "))
        ids[stack.n_frame++] = java_frame(word);
    stack.id = next_id(story_model()->stack_end);
    tell(&stack);
    return stack.id;
}

uint32_t story_origin(const char *frames, uint32_t parent)
{
    pb_origin origin = PB_INIT(ORIGIN);
    origin.kind = KIND(JAVA);
    origin.parent = parent;
    if (frames)
        origin.java_stack =
            java_stack(format("java.lang.Thread.start0:-1 java.lang.Thread.start:809 %s", frames));
    return add_origin(origin);
}

uint32_t story_built_origin(const char *built_by, const char *started_by)
{
    pb_origin origin = PB_INIT(ORIGIN);
    origin.kind = KIND(JAVA);
    origin.built_stack = java_stack(format(EXECUTOR ".<init>:1 %s", built_by));
    origin.java_stack = java_stack(format("java.lang.Thread.start0:-1 " EXECUTE "%s", started_by));
    return add_origin(origin);
}

void story_loader(uint32_t id)
{
    loader = id;
}

uint32_t story_native_origin(const char *library, const char *routine, const char *frames)
{
    pb_frame frame = PB_INIT(FRAME);
    frame.library = text_id(library);
    frame.symbol = (char *)routine;
    frame.offset = 0x1100;
    pb_origin origin = PB_INIT(ORIGIN);
    origin.routine = add_frame(frame);
    origin.java_stack = java_stack(format("%s", frames));
    return add_origin(origin);
}

static uint32_t role_id(const struct cast *cast)
{
    pb_role role = PB_INIT(ROLE);
    role.pool_class = cast->pool_class ? text_id(cast->pool_class) : 0;
    role.pool_max = cast->pool_max;
    for (role.id = 1; role.id < story_model()->role_end; role.id++)
        if (model_role(model, role.id)->pool_class == role.pool_class &&
            model_role(model, role.id)->pool_max == role.pool_max)
            break;
    tell(&role);
    return role.id;
}

static void start_one(const struct cast *cast, uint32_t role, uint32_t number)
{
    char name[256];
    struct text text = text_over(name, cast->no_java ? 16 : sizeof name);
    for (const char *at = cast->name; *at; at++) {
        if (*at == '#' || *at == '@')
            text_add(&text, "%u", *at == '#' ? (uint32_t)last_pool : number);
        else
            text_add(&text, "%c", *at);
    }
    uint32_t tid = ++last_tid;
    uint32_t kind = model_origin(model, cast->origin)->is.kind;
    step((struct step){.type = STEP(START),
                       .tid = tid,
                       .kind = kind,
                       .flags = cast->flags,
                       .origin = cast->origin,
                       .pthread = tid,
                       .stack_bytes = STACK_BYTES});
    step((struct step){.type = cast->no_java ? STEP(RENAME) : STEP(BIND),
                       .tid = tid,
                       .kind = kind,
                       .java_id = tid,
                       .role = role,
                       .pool = cast->pool_class ? last_pool : 0,
                       .built_ms =
                           model_origin(model, cast->origin)->is.built_stack ? last_built_ms : 0,
                       .name = name});
}

uint32_t story_start(struct cast cast, uint32_t count, uint64_t gap_us)
{
    uint32_t role = role_id(&cast);
    uint32_t first = last_tid + 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t in_pool = cast.pool_size ? i % cast.pool_size : i;
        if (!in_pool && !cast.same_pool) {
            last_pool++;
            last_built_ms = cast.built_ms ? cast.built_ms : model->now_us / MILLISECOND + 1;
        }
        start_one(&cast, role, in_pool + 1);
        story_wait(gap_us);
    }
    return first;
}

void story_end(uint32_t tid, bool unjoined)
{
    step((struct step){.type = STEP(END), .tid = tid, .unjoined = unjoined});
}

void story_sample(uint32_t tid, uint32_t state, const char *frames)
{
    step((struct step){.type = STEP(ACTIVITY),
                       .tid = tid,
                       .state = state,
                       .stack = java_stack(format("%s", frames))});
}

void story_survey(uint32_t first, uint32_t count, uint32_t tasks)
{
    static uint32_t idle_stack;
    if (!idle_stack)
        idle_stack = java_stack(
            format("java.util.concurrent.LinkedBlockingQueue.take:1 java.lang.Thread.run:833"));
    for (uint32_t tid = first; tid < first + count; tid++) {
        const struct thread *thread = model_thread(model, tid);
        if (!thread)
            continue;
        step((struct step){.type = STEP(CPU),
                           .tid = tid,
                           .cpu_us = thread->is.cpu_us + tasks + !thread->is.cpu_us});
        step((struct step){.type = STEP(ACTIVITY),
                           .tid = tid,
                           .state = PARKED,
                           .stack = idle_stack,
                           .tasks =
                               thread->is.pool ? thread->is.tasks + tasks + !thread->is.tasks : 0});
    }
}

void story_stack_use(uint32_t origin, uint64_t resident_each_bytes, uint64_t deepest_bytes)
{
    pb_stack_use use = PB_INIT(STACK_USE);
    use.origin = origin;
    use.resident_each_bytes = resident_each_bytes;
    use.deepest_bytes = deepest_bytes;
    tell(&use);
}

static void tell_limits(uint64_t max_tasks, const pb_failure *refusal)
{
    pb_budget budget = PB_INIT(BUDGET);
    budget.type = THREADTRACE__BUDGET__TYPE__CGROUP_PIDS;
    budget.used = story_model()->live;
    budget.max = max_tasks;
    budget.cgroup = "/shop";
    pb_limits limits = PB_INIT(LIMITS);
    limits.threads = model->live;
    limits.n_budget = 1;
    limits.budget = (pb_budget *[]){&budget};
    if (!refusal) {
        tell(&limits);
        return;
    }
    pb_failure failure = *refusal;
    failure.limits = &limits;
    tell(&failure);
}

void story_limit(uint64_t max_tasks)
{
    tell_limits(max_tasks, NULL);
}

void story_fail(uint32_t origin)
{
    pb_failure failure = PB_INIT(FAILURE);
    failure.origin = origin;
    failure.error = failure.errno_left = EAGAIN;
    failure.asked_bytes = STACK_BYTES;
    tell_limits(story_model()->live, &failure);
}

const struct diagnosis *story_diagnosis(const char *packages)
{
    const struct diagnosis *diagnosis =
        diagnose(story_model(), packages, arena_create(AGENT_SCRATCH_BYTES));
    cr_assert(diagnosis, "the scratch arena was too small");
    return diagnosis;
}

const char *story_verdict(void)
{
    char buffer[8192];
    struct text text = text_over(buffer, sizeof buffer);
    log_entry_as_text(&(struct log_entry){.event = LOG_VERDICT, .diagnosis = story_diagnosis(NULL)},
                      &text);
    return format("%s", buffer);
}

static void save_event(void *file, const pb_event *event)
{
    static uint8_t packed[FRAME_MAX_BYTES];
    static uint8_t frame[FRAME_MAX_BYTES];
    pb_trace trace = PB_INIT(TRACE);
    trace.n_event = 1;
    trace.event = (pb_event *[]){(pb_event *)event};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t bytes = ZSTD_compress2(context, frame, sizeof frame, packed,
                                  protobuf_c_message_pack(&trace.base, packed));
    ZSTD_freeCCtx(context);
    cr_assert_eq(fwrite(frame, 1, bytes, file), bytes);
}

void story_save(const char *path, uint64_t run_id, uint32_t segment)
{
    tell_process(story_model()->process->cpus, run_id);
    struct label label = label_blank();
    label.run_id = run_id;
    label.segment = segment;
    FILE *file = fopen(path, "we");
    cr_assert(file && fwrite(&label, sizeof label, 1, file) == 1);
    model_checkpoint(model, save_event, file);
    cr_assert_eq(fclose(file), 0);
}
