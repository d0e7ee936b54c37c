#include "incident/replay.h"

#include "core/model/kinds.h"
#include "core/sites/names.h"
#include "incident/facts.h"
#include "incident/maps.h"
#include "incident/pools.h"

#include <sys/param.h>

/* Address space for the ids and the schedule. */
#define REPLAY_BYTES (1UL << 30)
/* Above any real one, for the threads of a dump that has no tids. */
#define FIRST_MADE_UP_TID (1U << 22)
#define MAX_TURNS_A_THREAD 5

struct placed {
    const struct life *life;
    struct span span;
    uint32_t tid, kind;
};

/* One thing that happens. Those at one time keep the order in which they were scheduled. */
struct turn {
    uint64_t time_us;
    uint32_t order;
    uint8_t type; /* START, ACTIVITY, CPU or END */
    const struct placed *thread;
};

struct replay {
    struct incident *incident;
    struct timeline timeline;
    struct definitions definitions;
    struct map origins, origin_by_tid;
    struct turn *turns;
    uint32_t turn_count;
    struct steps_builder steps;
};

static void flush_steps(struct replay *replay)
{
    pb_steps steps = steps_take(&replay->steps);
    if (steps.type.len)
        definitions_send(&replay->definitions, &steps, 0);
}

static void add_step(struct replay *replay, const struct step *step)
{
    if (!steps_add(&replay->steps, step))
        flush_steps(replay);
}

static uint32_t kind_of(const struct sighting *thread)
{
    if (!strcmp(thread->name, "main") || !strcmp(thread->name, "DestroyJavaVM"))
        return thread->creation_stack ? KIND(JAVA) : KIND(MAIN);
    /* The JVM's own run no Java, so a program's thread with a name like theirs has a stack. */
    if (thread->stack || thread->creation_stack)
        return KIND(JAVA);
    bool collects = thread->not_java && strstr(thread->name, "GC");
    return jvm_thread_kind(thread->name, collects           ? KIND(GC)
                                         : thread->not_java ? KIND(VM)
                                                            : KIND(JAVA));
}

/* Threads whose creation was not seen share an origin with those that are named like them. */
static uint32_t define_origin(struct replay *replay, const struct stack *stack, uint32_t kind,
                              uint32_t parent, const char *name)
{
    struct pattern pattern = stack ? (struct pattern){""} : name_pattern(name);
    uint64_t seed = (uintptr_t)stack ^ (uint64_t)parent << 48 ^ kind;
    uint64_t key = XXH3_64bits_withSeed(pattern.text, strlen(pattern.text), seed);
    pb_origin origin = PB_INIT(ORIGIN);
    if (!definitions_number(&replay->definitions, &replay->origins, key, MAX_ORIGINS, &origin.id))
        return origin.id;
    origin.kind = kind;
    origin.parent = parent;
    origin.java_stack = define_stack(&replay->definitions, stack);
    definitions_send(&replay->definitions, &origin, 0);
    return origin.id;
}

static void send_start(struct replay *replay, const struct placed *thread)
{
    const struct life *life = thread->life;
    const struct sighting *is = &life->is;
    uint32_t parent = (uint32_t)map_get(&replay->origin_by_tid, is->parent_tid);
    pb_role role = PB_INIT(ROLE);
    role.class_name = define_text(&replay->definitions, life->class_name);
    role.daemon = is->daemon;
    role.priority = is->priority;
    role.pool_class = define_text(&replay->definitions, life->pool_class);
    struct step step = {
        .type = STEP(START),
        .time_us = thread->span.start_us,
        .tid = thread->tid,
        .kind = thread->kind,
        .flags = (is->creation_stack ? 0 : THREAD_FOUND) | (thread->span.older ? THREAD_OLDER : 0),
        .parent_tid = is->parent_tid,
        .origin = define_origin(replay, is->creation_stack, thread->kind, parent, is->name),
        .stack_bytes = is->stack_bytes,
        .java_id = is->java_id,
        .java_thread = is->address,
        .role = define_role(&replay->definitions, role),
        .pool = life->pool,
        .name = is->name,
    };
    if (is->creation_stack && step.origin)
        map_put(&replay->origin_by_tid, replay->definitions.arena, thread->tid, step.origin);
    add_step(replay, &step);
    step.type = is->not_java ? STEP(RENAME) : STEP(BIND);
    add_step(replay, &step);
}

static void send_turn(struct replay *replay, const struct turn *turn)
{
    const struct life *life = turn->thread->life;
    const struct sighting *is = &life->is;
    struct step step = {.type = turn->type,
                        .time_us = turn->time_us,
                        .tid = turn->thread->tid,
                        .cpu_us = is->cpu_us};
    if (turn->type == STEP(START)) {
        send_start(replay, turn->thread);
        return;
    }
    if (turn->type == STEP(ACTIVITY)) {
        step.state = is->state;
        step.stack = define_stack(&replay->definitions, is->stack);
    } else if (turn->type == STEP(CPU) && turn->time_us < life->last_timed->time_us) {
        step.cpu_us = life->first_cpu_us;
    }
    add_step(replay, &step);
}

static void schedule(struct replay *replay, const struct placed *thread, uint8_t type,
                     uint64_t time_us)
{
    const struct span *span = &thread->span;
    time_us = MAX(span->ended ? MIN(time_us, span->end_us) : time_us, span->start_us);
    replay->turns[replay->turn_count] = (struct turn){time_us, replay->turn_count, type, thread};
    replay->turn_count++;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* JDK 8 lists the newest thread first, and a JSON dump lists them by pool. */
static int by_creation(const void *left, const void *right)
{
    const struct sighting *a = &((const struct placed *)left)->life->is;
    const struct sighting *b = &((const struct placed *)right)->life->is;
    return a->java_id != b->java_id ? COMPARE(a->java_id, b->java_id) : COMPARE(a->tid, b->tid);
}

static int by_time(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;
    return a->time_us != b->time_us ? COMPARE(a->time_us, b->time_us) : COMPARE(a->order, b->order);
}

static void schedule_lives(struct replay *replay)
{
    struct arena *arena = replay->definitions.arena;
    size_t count = replay->incident->life_count;
    struct placed *threads = allocated(arena_alloc(arena, count * sizeof *threads));
    replay->turns =
        allocated(arena_alloc(arena, MAX_TURNS_A_THREAD * count * sizeof *replay->turns));
    struct placed *thread = threads;
    for (const struct life *life = replay->incident->lives; life; life = life->next)
        thread++->life = life;
    qsort(threads, count, sizeof *threads, by_creation);
    for (thread = threads; thread < threads + count; thread++) {
        const struct life *life = thread->life;
        thread->span = timeline_place(life);
        thread->tid =
            life->is.tid ? life->is.tid : FIRST_MADE_UP_TID + (uint32_t)(thread - threads);
        thread->kind = kind_of(&life->is);
        schedule(replay, thread, STEP(START), 0);
    }
    /* After all the starts, so that the turns of one dump need hardly any sorting. */
    for (thread = threads; thread < threads + count; thread++) {
        const struct life *life = thread->life;
        if (life->sampled)
            schedule(replay, thread, STEP(ACTIVITY), life->sampled->time_us);
        if (life->first_timed)
            schedule(replay, thread, STEP(CPU), life->first_timed->time_us);
        if (life->first_cpu_us < life->is.cpu_us)
            schedule(replay, thread, STEP(CPU), life->last_timed->time_us);
        if (thread->span.ended)
            schedule(replay, thread, STEP(END), thread->span.end_us);
    }
    qsort(replay->turns, replay->turn_count, sizeof *replay->turns, by_time);
}

/* Returns the first turn that is later than `until_us`. */
static const struct turn *send_turns(struct replay *replay, const struct turn *turn,
                                     uint64_t until_us)
{
    for (; turn < replay->turns + replay->turn_count && turn->time_us <= until_us; turn++)
        send_turn(replay, turn);
    flush_steps(replay);
    return turn;
}

/* All failures are put at the time of the last, which is nearest to what the snapshots show. The
 * diagnosis is as of the one that has limits. */
static const struct turn *send_failures(struct replay *replay, const struct turn *turn)
{
    struct refusals refusals = facts_refusals(replay->incident);
    uint64_t time_us = timeline_failure_us(&replay->timeline, refusals.last_uptime_us);
    for (size_t i = 0; i < refusals.count; i++) {
        const struct refusal *refusal = &refusals.all[i];
        turn = send_turns(replay, turn, time_us);
        pb_failure failure = PB_INIT(FAILURE);
        failure.origin = define_origin(replay, refusal->stack, refusal->kind, 0, "");
        failure.error = refusal->error;
        failure.asked_bytes = refusal->asked_bytes;
        failure.guard_bytes = refusal->guard_bytes;
        for (uint64_t left = refusal->count; left; left--) {
            if (left == 1 && i + 1 == refusals.count)
                failure.limits = facts_limits_at_failure(
                    replay->incident, replay->definitions.arena, refusals.last_uptime_us);
            definitions_send(&replay->definitions, &failure, time_us);
        }
    }
    return turn;
}

void incident_replay(void *incident, struct event_sink sink)
{
    struct arena *arena = allocated(arena_create(REPLAY_BYTES));
    struct replay *replay = allocated(arena_alloc(arena, sizeof *replay));
    replay->incident = incident;
    replay->definitions = (struct definitions){.arena = arena, .sink = sink};
    replay->timeline = timeline_make(incident);
    pools_from_names(incident);
    facts_send_opening(incident, &replay->timeline, &replay->definitions);
    schedule_lives(replay);
    send_turns(replay, send_failures(replay, replay->turns), UINT64_MAX);
    facts_send_closing(incident, &replay->timeline, &replay->definitions);
    arena_destroy(arena);
}
