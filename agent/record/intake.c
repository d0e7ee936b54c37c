#include "record/intake.h"

#include "core/model/kinds.h"
#include "record/symbols.h"
#include "record/tickets.h"

/* A kernel task outlives its last record, but not by this long. */
#define LINGER_US 2000000
#define MAX_EARLY_JOINS 40000

void intake_restart(struct intake *intake)
{
    struct arena *arena = intake->journal->model->arena;
    map_clear(&intake->tids_by_java_id, arena);
    map_clear(&intake->absent, arena);
    intake->roll_call_over = false;
    map_clear(&intake->joined_early[0], arena);
    map_clear(&intake->joined_early[1], arena);
    memset(intake->recent_ends, 0, sizeof intake->recent_ends);
    intake->unnamed = intake->failure.head.time_ns = intake->exit.head.time_ns = 0;
}

/* The caller sets the other fields of its type. Clearing all would be a tenth of a turn. */
static struct step *begin_step(struct intake *intake, uint8_t type, uint64_t time_us, uint32_t tid)
{
    struct step *step = &intake->step;
    step->type = type;
    step->time_us = time_us;
    step->tid = tid;
    return step;
}

static const struct recent_end *recent_end(const struct intake *intake, uint32_t tid)
{
    const struct recent_end *end = &intake->recent_ends[tid % RECENT_ENDS];
    return end->tid == tid && intake->journal->model->now_us < end->time_us + LINGER_US ? end
                                                                                        : NULL;
}

/* The id that a probe's ticket stands for, or 0 if a sweep has given it up meanwhile. */
static uint32_t resolve(struct intake *intake, enum id_table table, uint32_t ticket)
{
    if (tickets_use(table, ticket))
        return ticket_id(ticket);
    intake->unnamed += ticket != 0;
    return 0;
}

static uint32_t origin_of(struct intake *intake, const struct creation *creation,
                          uint32_t parent_tid)
{
    const struct thread *parent = model_thread(intake->journal->model, parent_tid);
    const struct recent_end *end = parent ? NULL : recent_end(intake, parent_tid);
    pb_origin origin = PB_INIT(ORIGIN);
    origin.kind = (Threadtrace__Kind)creation->kind;
    origin.routine = resolve(intake, ID_FRAME, creation->routine);
    origin.java_stack = resolve(intake, ID_STACK, creation->java_stack);
    origin.built_stack = resolve(intake, ID_STACK, creation->built_stack);
    /* In place of a Java stack that was lost, the parent's line would be blamed, or the JVM's. */
    if (origin.java_stack || (!creation->java_stack && origin.kind != KIND(JAVA))) {
        origin.native_stack = resolve(intake, ID_STACK, creation->native_stack);
        origin.parent = parent ? parent->is.origin : end ? end->origin : 0;
    }
    uint32_t id = origins_intern(&intake->origins, intake->journal, origin);
    intake->unnamed += !id;
    return id;
}

void intake_start(struct intake *intake, const struct record_start *record)
{
    struct journal *journal = intake->journal;
    uint32_t tid = record->head.tid;
    if (record->flags & THREAD_FOUND &&
        (model_thread(journal->model, tid) || recent_end(intake, tid)))
        return;
    intake->starts++;
    intake->native_started |= record->creation.kind != KIND(JAVA);
    struct step *step =
        begin_step(intake, STEP(START), journal_time_us(journal, record->head.time_ns), tid);
    step->kind = record->creation.kind;
    step->flags = record->flags;
    step->parent_tid = record->parent_tid;
    step->origin = origin_of(intake, &record->creation, record->parent_tid);
    step->pthread = record->pthread;
    step->stack_address = record->stack.address;
    step->stack_bytes = record->stack.bytes;
    step->asked_bytes = record->creation.asked_bytes;
    step->guard_bytes = record->creation.guard_bytes;
    step->latency_us = record->latency_ns / NS_PER_US;
    journal_step(journal, step);
}

void intake_end(struct intake *intake, const struct thread *thread, uint64_t time_us,
                uint64_t cpu_us)
{
    const pb_thread *is = &thread->is;
    bool joined = map_remove(&intake->joined_early[0], is->pthread);
    joined |= map_remove(&intake->joined_early[1], is->pthread);
    map_remove(&intake->tids_by_java_id, is->java_id);
    intake->recent_ends[is->tid % RECENT_ENDS] = (struct recent_end){is->tid, is->origin, time_us};
    struct step *step = begin_step(intake, STEP(END), time_us, is->tid);
    step->cpu_us = cpu_us;
    step->unjoined = is->flags & THREAD_JOINABLE && !joined;
    journal_step(intake->journal, step);
}

static void take_join(struct intake *intake, const struct record_join *record, uint64_t time_us)
{
    struct model *model = intake->journal->model;
    const struct thread *thread = model_unjoined(model, record->pthread);
    if (thread) {
        struct step *step = begin_step(intake, STEP(JOIN), time_us, thread->is.tid);
        step->pthread = record->pthread;
        journal_step(intake->journal, step);
        return;
    }
    /* Joins of threads never seen would pile up; the older are the likelier to be such. */
    struct map *early = intake->joined_early;
    if (early[0].count == MAX_EARLY_JOINS) {
        map_clear(&early[1], model->arena);
        early[1] = early[0];
        early[0] = (struct map){0};
    }
    map_set(&early[0], model->arena, record->pthread, true);
}

static void rename_thread(struct intake *intake, const struct thread *thread, uint32_t kind,
                          const char *name, uint64_t time_us)
{
    if (kind == thread->is.kind && !strcmp(name, thread->is.name))
        return;
    struct step *step = begin_step(intake, STEP(RENAME), time_us, thread->is.tid);
    step->kind = kind;
    step->name = name;
    journal_step(intake->journal, step);
}

void intake_native_name(struct intake *intake, const struct thread *thread, const char *name,
                        uint64_t time_us)
{
    if (thread->is.java_id)
        return;
    const struct model *model = intake->journal->model;
    const pb_origin *origin = &model_origin(model, thread->is.origin)->is;
    uint32_t kind = thread->is.kind;
    if (origin->kind == KIND(VM)) {
        /* JDK 8 leaves its own threads with the name of the process. */
        const char *class_name = model_frame(model, origin->routine)->symbol;
        kind = jvm_thread_kind(class_name, jvm_thread_kind(name, KIND(VM)));
        if (*class_name && !strncmp(name, model->process->program, strlen(name)))
            name = class_name;
    } else if (thread->is.flags & THREAD_FOUND && kind == KIND(NATIVE)) {
        kind = jvm_thread_kind(name, kind);
    }
    rename_thread(intake, thread, kind, name, time_us);
}

/* The clock's low bits wrap every 49 days, so a pool that is older than that seems younger. */
static uint64_t built_ms_of(const struct intake *intake, const struct record_bind *record)
{
    uint64_t bound_ms = record->head.time_ns / NS_PER_MS;
    uint64_t built_ms = saturating_sub(bound_ms, (uint32_t)bound_ms - record->built_clock_ms);
    return record->built_clock_ms
               ? journal_time_us(intake->journal, built_ms * NS_PER_MS) / 1000 + 1
               : 0;
}

static void take_bind(struct intake *intake, const struct thread *thread,
                      const struct record_bind *record, uint64_t time_us)
{
    const pb_thread *is = &thread->is;
    uint64_t java_id = record->head.java_id;
    if (is->java_id == java_id) {
        rename_thread(intake, thread, is->kind, record->name, time_us);
        return;
    }
    /* Left as a native thread, it would pass for one that has just attached through JNI. */
    if (record->surveyed && (is->kind == KIND(NATIVE) || is->kind == KIND(PRIMORDIAL))) {
        bool is_main = !strcmp(record->name, "main") || !strcmp(record->name, "DestroyJavaVM");
        rename_thread(intake, thread, is_main ? KIND(MAIN) : KIND(JAVA), record->name, time_us);
    }
    map_remove(&intake->tids_by_java_id, is->java_id);
    struct step *step = begin_step(intake, STEP(BIND), time_us, is->tid);
    step->java_id = java_id;
    step->java_thread = record->java_thread;
    step->role = resolve(intake, ID_ROLE, record->role);
    step->pool = record->pool;
    step->built_ms = built_ms_of(intake, record);
    step->name = record->name;
    journal_step(intake->journal, step);
    map_set(&intake->tids_by_java_id, intake->journal->model->arena, is->java_id, is->tid);
}

static void take_rename(struct intake *intake, const struct thread *thread,
                        const struct record_rename *record, uint64_t time_us)
{
    if (record->native)
        intake_native_name(intake, thread, record->name, time_us);
    else if (thread->is.java_id == record->head.java_id)
        rename_thread(intake, thread, thread->is.kind, record->name, time_us);
}

void intake_failure(struct intake *intake, const struct record_failure *record,
                    const pb_limits *limits)
{
    pb_failure failure = PB_INIT(FAILURE);
    failure.tid = record->head.tid;
    failure.origin = origin_of(intake, &record->creation, record->head.tid);
    failure.error = record->error;
    failure.errno_left = record->errno_left;
    failure.asked_bytes = record->creation.asked_bytes;
    failure.guard_bytes = record->creation.guard_bytes;
    failure.limits = (pb_limits *)limits;
    journal_event(intake->journal, &failure,
                  journal_time_us(intake->journal, record->head.time_ns));
}

static void take_failure(struct intake *intake, const struct record_failure *record)
{
    struct record_failure other = *record;
    if (record->waiting) {
        other = intake->failure;
        intake->failure = *record;
    }
    if (other.head.time_ns)
        intake_failure(intake, &other, NULL);
}

/* A thread that was only found may be a native one, which outlives its Java identity. */
static void call_roll(struct intake *intake)
{
    const struct model *model = intake->journal->model;
    model_for_each_thread (model, thread)
        if (thread->is.kind == KIND(JAVA) && thread->is.bound && !(thread->is.flags & THREAD_FOUND))
            map_set(&intake->absent, model->arena, thread->is.java_id, true);
}

static void take_thread_record(struct intake *intake, uint8_t type, const void *record,
                               uint64_t time_us)
{
    const struct record_head *head = record;
    uint32_t tid =
        head->tid ? head->tid : (uint32_t)map_get(&intake->tids_by_java_id, head->java_id);
    const struct thread *thread = model_thread(intake->journal->model, tid);
    if (!thread)
        return;
    if (type == RECORD_BIND) {
        take_bind(intake, thread, record, time_us);
    } else if (type == RECORD_END) {
        intake_end(intake, thread, time_us,
                   ((const struct record_end *)record)->cpu_ns / NS_PER_US);
    } else if (type == RECORD_RENAME) {
        take_rename(intake, thread, record, time_us);
    } else if (type == RECORD_ACTIVITY) {
        map_remove(&intake->absent, head->java_id);
        struct step *step = begin_step(intake, STEP(ACTIVITY), time_us, tid);
        step->state = ((const struct record_activity *)record)->state;
        step->stack = resolve(intake, ID_STACK, ((const struct record_activity *)record)->stack);
        step->tasks = ((const struct record_activity *)record)->tasks;
        journal_step(intake->journal, step);
    } else if (thread->is.kind != KIND(JAVA)) {
        journal_step(intake->journal, begin_step(intake, STEP(UNBIND), time_us, tid));
    }
}

static void resolve_reference(void *intake, enum id_table table, uint32_t *ticket)
{
    *ticket = resolve(intake, table, *ticket);
}

/* A definition is recorded whole or not at all. Its next look-up then defines it again. */
static void take_definition(struct intake *intake, void *definition)
{
    uint32_t *id;
    enum id_table table = definition_table(definition, &id);
    uint32_t ticket = *id;
    uint64_t unnamed_before = intake->unnamed;
    *id = resolve(intake, table, ticket);
    references_each(definition, resolve_reference, intake);
    if (intake->unnamed != unnamed_before || !journal_define(intake->journal, definition))
        tickets_release(table, ticket);
}

static void take_native_frame(struct intake *intake, const struct record_native_frame *record)
{
    struct journal *journal = intake->journal;
    if (!record->symbol) {
        spares_release(&journal->spares);
        symbols_name_ahead(intake->ring, model_text(journal->model, ticket_id(record->library)),
                           journal->scratch);
    }
    pb_frame frame = PB_INIT(FRAME);
    frame.id = record->id;
    frame.library = record->library;
    frame.build_id = record->build_id;
    frame.offset = record->offset;
    frame.symbol = (char *)record->symbol;
    take_definition(intake, &frame);
}

static void take_event(struct intake *intake, const uint8_t *packed, size_t bytes)
{
    struct journal *journal = intake->journal;
    pb_event *event = threadtrace__event__unpack(arena_protobuf(journal->scratch), bytes, packed);
    void *body = event ? event->steps : NULL; /* the bodies share one pointer */
    if (definition_table(body, &(uint32_t *){NULL}) != ID_TABLES)
        take_definition(intake, body);
    else if (body)
        journal_event(journal, body, event->body_case == EVENT(NOTE) ? journal_now_us(journal) : 0);
    arena_free_message(journal->scratch, event);
}

static void take(void *context, uint8_t type, void *record, size_t bytes)
{
    struct intake *intake = context;
    if (type == RECORD_EVENT) {
        take_event(intake, record, bytes);
        return;
    }
    if (type == RECORD_NATIVE_FRAME) {
        take_native_frame(intake, record);
        return;
    }
    const struct record_head *head = record;
    if (head->time_ns < intake->journal->start_ns)
        return; /* from before a detach */
    uint64_t time_us = journal_time_us(intake->journal, head->time_ns);
    if (type == RECORD_START)
        intake_start(intake, record);
    else if (type == RECORD_JOIN)
        take_join(intake, record, time_us);
    else if (type == RECORD_ROLL_CALL)
        call_roll(intake);
    else if (type == RECORD_ROLL_CALL_OVER)
        intake->roll_call_over = true;
    else if (type == RECORD_FAILURE)
        take_failure(intake, record);
    else if (type == RECORD_EXIT)
        intake->exit = *(const struct record_exit *)record;
    else
        take_thread_record(intake, type, record, time_us);
}

bool intake_drain(struct intake *intake)
{
    return ring_drain(intake->ring, take, intake);
}
