#include "incident/pools.h"

#include "incident/maps.h"
#include "incident/parse.h"

/* A worker's own frames lie within this many of the start of its stack. */
#define WORKER_DEPTH 5

struct worker_frame {
    const char *class_part, *method;
    const char *pool_class; /* NULL for the frame's own class */
    bool alone;             /* the pool has this one thread */
};

/* The outermost frames of a worker. */
static const struct worker_frame runs[] = {
    {".ThreadPoolExecutor", "runWorker", NULL, false},
    {".ForkJoinPool", "runWorker", NULL, false},
    {"java.util.TimerThread", "mainLoop", "java.util.Timer", true},
    {".SingleThreadEventExecutor$", "run", "io.netty.util.concurrent.SingleThreadEventExecutor",
     false},
    {".QueuedThreadPool$", "run", "org.eclipse.jetty.util.thread.QueuedThreadPool", false},
    {".SimpleThreadPool$WorkerThread", "run", "org.quartz.simpl.SimpleThreadPool", false},
    {0},
};

/* The innermost frames of the stack that starts one. */
static const struct worker_frame starts[] = {
    {".ThreadPoolExecutor", "addWorker", NULL, false},
    {".ForkJoinPool", "createWorker", NULL, false},
    {"java.util.Timer", "<init>", NULL, true},
    {".QueuedThreadPool", "startThread", NULL, false},
    {0},
};

struct work {
    const char *pool_class; /* NULL if the thread is no worker */
    bool alone;
    bool at_queue; /* it waits for a task */
    bool carries;  /* a virtual thread */
};

static struct work work_at(const struct worker_frame *known, const struct frame *frame)
{
    for (; known->method; known++)
        if (!strcmp(frame->method, known->method) && strstr(frame->class_name, known->class_part))
            return (struct work){.pool_class =
                                     known->pool_class ? known->pool_class : frame->class_name,
                                 .alone = known->alone};
    return (struct work){0};
}

static struct work work_in(const struct stack *stack)
{
    struct work work = {0};
    size_t inner = stack->depth;
    while (inner && stack->depth - inner < WORKER_DEPTH && !work.pool_class)
        work = work_at(runs, stack->frames[--inner]);
    work.at_queue =
        work.pool_class && inner > 1 && !strcmp(stack->frames[inner - 1]->method, "getTask");
    if (work.at_queue && strstr(stack->frames[inner - 2]->class_name, "$DelayedWorkQueue"))
        work.pool_class = "java.util.concurrent.ScheduledThreadPoolExecutor";
    for (size_t i = 0; i < inner; i++)
        work.carries |= frame_is(stack->frames[i], "java.lang.VirtualThread", "runContinuation");
    return work;
}

static struct work work_of(struct incident *incident, const struct sighting *thread)
{
    struct work *known = (struct work *)map_get(&incident->work_by_stack, (uintptr_t)thread->stack);
    if (!known && thread->stack) {
        known = allocated(arena_alloc(incident->arena, sizeof *known));
        *known = work_in(thread->stack);
        map_put(&incident->work_by_stack, incident->arena, (uintptr_t)thread->stack,
                (uintptr_t)known);
    }
    struct work work = known ? *known : (struct work){0};
    const struct stack *stack = thread->creation_stack;
    for (size_t i = 0; stack && i < stack->depth && i < WORKER_DEPTH && !work.pool_class; i++)
        work = work_at(starts, stack->frames[i]);
    return work;
}

static uint64_t key_of_pool(struct incident *incident, const struct sighting *seen)
{
    struct work work = work_of(incident, seen);
    if (work.pool_class && seen->container)
        return seen->container;
    return work.at_queue ? seen->waits_on : 0;
}

/* An object's address changes between dumps, so a pool is known again by its workers. */
void pools_from_snapshot(struct incident *incident, const struct snapshot *snapshot,
                         struct life *const *lives)
{
    struct map pools = {0};
    for (int placed = 1; placed >= 0; placed--) {
        for (size_t i = 0; i < snapshot->count; i++) {
            uint64_t key =
                (lives[i]->pool != 0) == placed ? key_of_pool(incident, &snapshot->threads[i]) : 0;
            if (key && !map_get(&pools, key))
                map_put(&pools, incident->arena, key,
                        placed ? lives[i]->pool : ++incident->pool_count);
            if (key)
                lives[i]->pool = map_get(&pools, key);
        }
    }
    map_clear(&pools, incident->arena);
}

/* The threads whose names differ only in the number at the end. */
struct stem {
    uint64_t pool;           /* of one that is placed */
    uint64_t pools, workers; /* that are placed */
};

static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    while (length && is_digit(name[length - 1]))
        length--;
    return length;
}

struct naming {
    struct incident *incident;
    struct map stems, counted_pools, name_uses, pools;
};

static struct stem *stem_of(struct naming *naming, const char *name)
{
    uint64_t key = object_key(name, stem_length(name));
    if (!map_get(&naming->stems, key))
        map_put(&naming->stems, naming->incident->arena, key,
                (uintptr_t)allocated(arena_alloc(naming->incident->arena, sizeof(struct stem))));
    return (struct stem *)map_get(&naming->stems, key);
}

/* A pool numbers its workers, so the second "cache-1" is in a second pool. But "cache-1" and
 * "cache-2" may also be two pools with one counter, and idle threads give no reason to rule that
 * out unless the name has the pool's own number too. */
static uint64_t pool_by_name(struct naming *naming, const char *name, struct work work)
{
    struct incident *incident = naming->incident;
    const struct stem *stem = stem_of(naming, name);
    if (work.alone || (stem->pools > 1 && stem->pools == stem->workers))
        return ++incident->pool_count;
    if (stem->pools == 1)
        return stem->pool;
    size_t length = stem_length(name);
    uint64_t use = name[length] ? map_get(&naming->name_uses, (uintptr_t)name) + 1 : 1;
    map_put(&naming->name_uses, incident->arena, (uintptr_t)name, use);
    if (!work.pool_class || (work.at_queue && use == 1 && strcspn(name, "0123456789") >= length))
        return 0;
    uint64_t key = XXH3_64bits_withSeed(name, length, use);
    if (!map_get(&naming->pools, key))
        map_put(&naming->pools, incident->arena, key, ++incident->pool_count);
    return map_get(&naming->pools, key);
}

/* A thread begins in its own class's run method. */
static const char *class_of_thread(const struct stack *stack)
{
    const struct frame *root = stack && !stack->truncated ? stack->frames[stack->depth - 1] : NULL;
    return root && !strcmp(root->method, "run") ? root->class_name : NULL;
}

void pools_from_names(struct incident *incident)
{
    struct naming naming = {.incident = incident};
    uint64_t carriers = 0;
    for (struct life *life = incident->lives; life; life = life->next) {
        if (!life->pool)
            continue;
        struct stem *stem = stem_of(&naming, life->is.name);
        uint64_t pair = XXH3_64bits_withSeed(&life->pool, sizeof life->pool, (uintptr_t)stem);
        stem->pool = life->pool;
        stem->workers++;
        stem->pools += !map_get(&naming.counted_pools, pair);
        map_put(&naming.counted_pools, incident->arena, pair, true);
    }
    for (struct life *life = incident->lives; life; life = life->next) {
        struct work work = work_of(incident, &life->is);
        bool unknown = !life->is.stack && !life->is.creation_stack && !life->is.not_java;
        life->pool_class = work.pool_class;
        life->class_name = class_of_thread(life->is.stack);
        if (!life->pool && (work.pool_class || unknown))
            life->pool = pool_by_name(&naming, life->is.name, work);
        if (work.carries && life->pool)
            carriers = life->pool;
    }
    /* An idle carrier looks like any fork-join worker, but is in the pool of the busy ones. */
    for (struct life *life = incident->lives; life && carriers; life = life->next)
        if (life->pool == carriers)
            life->class_name = "jdk.internal.misc.CarrierThread";
}
