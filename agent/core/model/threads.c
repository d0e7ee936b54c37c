/* The lives of threads, step by step. */
#include "core/model/internal.h"

#include <utlist.h>

/* A thread that wakes by its own timer, such as a selector, takes less than one part in so many. */
#define WORKING_CPU_PARTS 100

struct thread *model_thread(const struct model *model, uint32_t tid)
{
    return (struct thread *)map_get(&model->by_tid, tid);
}

struct thread *model_unjoined(const struct model *model, uint64_t pthread)
{
    return (struct thread *)map_get(&model->by_pthread, pthread);
}

static void release_unless_needed(struct model *model, struct thread *thread)
{
    const pb_thread *is = &thread->is;
    if (!is->ended || is->unjoined || is->live_at_failure || is->unjoined_at_failure)
        return;
    DL_DELETE(model->threads, thread);
    model_set_name(model, &thread->is.name, "");
    arena_free(model->arena, thread);
}

static bool enter(struct model *model, struct map *map, uint64_t key, struct thread *thread)
{
    return model_kept(model, map_set(map, model->arena, key, (uintptr_t)thread) ? thread : NULL);
}

static void count_worker(struct model *model, uint64_t pool, int change)
{
    if (!pool)
        return;
    intptr_t workers = (intptr_t)map_get(&model->workers, pool) + change;
    if (workers > 0)
        model->out_of_room |= !map_set(&model->workers, model->arena, pool, (uintptr_t)workers);
    else
        map_remove(&model->workers, pool);
}

/* Enters the thread in the table that fits its state. False if there was no room. */
static bool index_thread(struct model *model, struct thread *thread)
{
    if (thread->is.unjoined) {
        thread->is.unjoined = enter(model, &model->by_pthread, thread->is.pthread, thread);
    } else if (!thread->is.ended) {
        if (!enter(model, &model->by_tid, thread->is.tid, thread))
            return false;
        model_origin(model, thread->is.origin)->live++;
        model->live++;
        count_worker(model, thread->is.pool, 1);
    }
    return true;
}

static void unindex_thread(struct model *model, struct thread *thread)
{
    if (thread->is.unjoined) {
        map_remove(&model->by_pthread, thread->is.pthread);
    } else if (!thread->is.ended) {
        map_remove(&model->by_tid, thread->is.tid);
        model_origin(model, thread->is.origin)->live--;
        model->live--;
        count_worker(model, thread->is.pool, -1);
    }
    thread->is.ended = true;
    thread->is.unjoined = false;
}

static void discard(struct model *model, struct thread *thread)
{
    unindex_thread(model, thread);
    thread->is.live_at_failure = thread->is.unjoined_at_failure = false;
    release_unless_needed(model, thread);
}

static struct thread *thread_copy(struct model *model, const pb_thread *is)
{
    struct thread *thread = model_kept(model, arena_alloc_unset(model->arena, sizeof *thread));
    if (thread) {
        thread->is = *is;
        thread->stale = false;
    }
    return thread;
}

/* Frees the thread if there is no room to enter it. */
static bool admit(struct model *model, struct thread *thread)
{
    thread->is.origin = model_origin(model, thread->is.origin)->is.id;
    if (!index_thread(model, thread)) {
        arena_free(model->arena, thread);
        return false;
    }
    DL_APPEND(model->threads, thread);
    return true;
}

static void join(struct model *model, uint64_t pthread)
{
    struct thread *thread = model_unjoined(model, pthread);
    if (thread) {
        unindex_thread(model, thread);
        release_unless_needed(model, thread);
    }
}

static void end(struct model *model, struct thread *thread, uint64_t time_us, bool unjoined)
{
    pb_thread *is = &thread->is;
    unindex_thread(model, thread);
    is->end_us = time_us > is->start_us ? time_us : is->start_us;
    is->bound = false;
    pb_totals *totals = &model_origin(model, is->origin)->totals;
    totals->ended++;
    totals->pools_closed += is->pool && !map_get(&model->workers, is->pool);
    totals->lifetime_us += is->end_us - is->start_us;
    totals->cpu_us += is->cpu_us;
    if (unjoined) {
        join(model, is->pthread);
        is->unjoined = true;
        index_thread(model, thread);
    }
    if (model->on_end)
        model->on_end(model->on_end_context, thread);
    release_unless_needed(model, thread);
}

/* A START for a tid in use: the thread was found a moment before it reported, or an END was lost.
 */
static void make_way(struct model *model, const struct step *step)
{
    struct thread *previous = model_thread(model, (uint32_t)step->tid);
    if (previous && previous->is.flags == THREAD_FOUND) {
        pb_totals *totals = &model_origin(model, previous->is.origin)->totals;
        totals->created -= totals->created > 0;
        discard(model, previous);
    } else if (previous) {
        end(model, previous, step->time_us, false);
    }
    join(model, step->pthread); /* a stack in use again was freed, however that went unseen */
}

void thread_take_start(pb_thread *is, const struct step *step)
{
    is->tid = (uint32_t)step->tid;
    is->kind = (uint32_t)step->kind;
    is->flags = (uint32_t)step->flags;
    is->parent_tid = (uint32_t)step->parent_tid;
    is->origin = (uint32_t)step->origin;
    is->pthread = step->pthread;
    is->stack_address = step->stack_address;
    is->stack_bytes = step->stack_bytes;
    is->asked_bytes = step->asked_bytes;
    is->guard_bytes = step->guard_bytes;
    is->latency_us = step->latency_us;
    is->start_us = step->time_us;
}

static void start(struct model *model, const struct step *step)
{
    static const pb_thread blank = PB_INIT(THREAD);
    make_way(model, step);
    struct thread *thread = thread_copy(model, &blank);
    if (!thread)
        return;
    thread_take_start(&thread->is, step);
    if (!admit(model, thread))
        return;
    struct origin *origin = model_origin(model, thread->is.origin);
    pb_totals *totals = &origin->totals;
    if (!totals->created++)
        totals->first_us = step->time_us;
    totals->last_us = step->time_us;
    totals->stack_bytes = step->stack_bytes;
    if (origin->live > totals->peak_live)
        totals->peak_live = origin->live;
    if (model->live > model->peak_live)
        model->peak_live = model->live;
}

static void name(struct model *model, struct thread *thread, const char *value)
{
    pb_totals *totals = &model_origin(model, thread->is.origin)->totals;
    model_set_name(model, &thread->is.name, value);
    if (!*totals->name || totals->created == 1)
        model_set_name(model, &totals->name, value);
}

static void bind(struct model *model, struct thread *thread, const struct step *step)
{
    pb_thread *is = &thread->is;
    /* When main returns, its thread attaches again only to wait. People know it as main. */
    if (is->kind == KIND(MAIN) && is->java_id && !strcmp(step->name, "DestroyJavaVM"))
        return;
    if (is->kind == KIND(NATIVE) || is->kind == KIND(ATTACHED)) {
        is->kind = KIND(ATTACHED);
        model_origin(model, is->origin)->totals.attaches++;
    }
    is->bound = true;
    is->java_id = step->java_id;
    is->java_thread = step->java_thread;
    is->role = (uint32_t)step->role;
    count_worker(model, is->pool, -1);
    count_worker(model, step->pool, 1);
    is->pool = step->pool;
    is->built_ms = step->built_ms;
    name(model, thread, step->name);
}

/* The task for which a worker was started is no sign that its pool is used again. A sample without
 * a stack keeps the one before, if the thread has not moved on. */
static void take_activity(pb_thread *is, const struct step *step)
{
    if (is->tasks && step->tasks > is->tasks && step->tasks > 2)
        is->used_us = step->time_us;
    if (step->stack || step->state != is->state || step->tasks != is->tasks)
        is->stack = (uint32_t)step->stack;
    is->state = (uint32_t)step->state;
    is->tasks = step->tasks;
}

/* Where tasks are not counted, work shows as CPU time: any at all after a wait that only another
 * thread can end, and otherwise more than waking up takes. */
static void take_cpu(pb_thread *is, const struct step *step)
{
    if (step->cpu_us <= is->cpu_us)
        return;
    bool worked = is->state & STATE_UNTIMED_WAIT ||
                  step->cpu_us - is->cpu_us > (step->time_us - is->ran_us) / WORKING_CPU_PARTS;
    if (is->ran_us && !is->tasks && worked)
        is->used_us = step->time_us;
    is->ran_us = step->time_us;
    is->runs++;
    is->cpu_us = step->cpu_us;
}

void model_step(struct model *model, const struct step *step)
{
    history_advance(model, step->time_us);
    if (step->type == STEP(START)) {
        start(model, step);
        return;
    }
    if (step->type == STEP(JOIN)) {
        join(model, step->pthread);
        return;
    }
    struct thread *thread = model_thread(model, (uint32_t)step->tid);
    if (!thread)
        return;
    switch (step->type) {
    case STEP(BIND):
        bind(model, thread, step);
        break;
    case STEP(END):
        thread->is.cpu_us = step->cpu_us;
        end(model, thread, step->time_us, step->unjoined != 0);
        break;
    case STEP(UNBIND):
        thread->is.bound = false;
        break;
    case STEP(RENAME):
        thread->is.kind = (uint32_t)step->kind;
        name(model, thread, step->name);
        break;
    case STEP(ACTIVITY):
        take_activity(&thread->is, step);
        break;
    case STEP(CPU):
        take_cpu(&thread->is, step);
        break;
    default:
        break;
    }
}

void threads_restore(struct model *model, const pb_thread *saved)
{
    pb_thread is = *saved;
    is.base = (ProtobufCMessage){.descriptor = saved->base.descriptor};
    is.name = (char *)protobuf_c_empty_string;
    is.unjoined = is.unjoined && is.ended;
    struct thread *previous = is.ended ? NULL : model_thread(model, is.tid);
    if (previous)
        discard(model, previous);
    if (is.unjoined)
        join(model, is.pthread);
    struct thread *thread = thread_copy(model, &is);
    if (thread && admit(model, thread))
        model_set_name(model, &thread->is.name, saved->name);
}

void threads_mark_failure(struct model *model, bool failed)
{
    for (struct thread *thread = model->threads, *next; thread; thread = next) {
        next = thread->next;
        thread->is.live_at_failure = failed && !thread->is.ended;
        thread->is.unjoined_at_failure = failed && thread->is.unjoined;
        release_unless_needed(model, thread);
    }
}

void threads_mark_stale(struct model *model)
{
    for (struct thread *thread = model->threads; thread; thread = thread->next)
        thread->stale = true;
}

/* A running thread that a checkpoint does not list ended in a gap in the trace. The checkpoint's
 * totals have counted it already. */
void threads_end_stale(struct model *model)
{
    for (struct thread *thread = model->threads, *next; thread; thread = next) {
        next = thread->next;
        if (!thread->stale)
            continue;
        if (!thread->is.ended && model->on_end) {
            unindex_thread(model, thread);
            thread->is.end_us = model->now_us;
            model->on_end(model->on_end_context, thread);
        }
        discard(model, thread);
    }
}
