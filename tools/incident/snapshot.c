#include "incident/snapshot.h"

#include "cli/moment.h"
#include "incident/maps.h"
#include "incident/parse.h"

#include <sys/param.h>

/* JVMTI's thread state bits. */
#define ALIVE 0x1U
#define RUNNABLE 0x4U
#define WITHOUT_END 0x10U
#define WITH_TIMEOUT 0x20U
#define SLEEPING 0x40U
#define WAITING 0x80U
#define BLOCKED 0x400U
#define IN_NATIVE 0x400000U

#define VIRTUAL_THREAD "java.lang.VirtualThread"

uint32_t thread_state_of(const char *text)
{
    text = skip_blanks(text);
    if (!strncasecmp(text, "RUNNABLE", strlen("RUNNABLE")))
        return ALIVE | RUNNABLE;
    if (!strncasecmp(text, "BLOCKED", strlen("BLOCKED")))
        return ALIVE | BLOCKED;
    if (!strncasecmp(text, "WAITING", strlen("WAITING")))
        return ALIVE | WAITING | WITHOUT_END;
    if (!strncasecmp(text, "TIMED_WAITING", strlen("TIMED_WAITING")))
        return ALIVE | WAITING | WITH_TIMEOUT;
    return 0;
}

/* Only jstack names the finer states, and JDK 21's dump_to_file has none at all. The innermost
 * frames tell them in every form. */
static uint32_t refine_state(uint32_t state, const struct stack *stack)
{
    if (!stack)
        return state;
    for (size_t i = 0; i < MIN(stack->depth, 4); i++)
        if (frame_is(stack->frames[i], "java.lang.Thread", "sleep"))
            return ALIVE | WAITING | WITH_TIMEOUT | SLEEPING;
    const struct frame *top = stack->frames[0];
    if (!state && (after_start(top->method, "park") || frame_is(top, "java.lang.Object", "wait0")))
        return ALIVE | WAITING;
    state = state ? state : ALIVE | RUNNABLE;
    return (state & RUNNABLE) && top->line < 0 ? state | IN_NATIVE : state;
}

uint64_t object_key(const char *text, size_t length)
{
    return XXH3_64bits(text, length) | 1;
}

uint64_t blocker_key(const char *text, size_t length)
{
    const char *inner = memrchr(text, '$', length);
    size_t rest = inner ? (size_t)(text + length - inner) : 0;
    bool lock = rest > strlen("$NonfairSync") &&
                (after_start(inner, "$NonfairSync") || after_start(inner, "$FairSync"));
    return lock ? 0 : object_key(text, length);
}

bool instant_read_date(struct instant *instant, const char *text)
{
    struct moment moment;
    if (!date_parse(text, &moment) || moment.us <= 0)
        return false;
    instant->unix_us = (uint64_t)moment.us;
    instant->zoned = moment.zoned;
    return true;
}

/* JDK 21's JSON does not mark virtual threads. One that has not run yet has no stack. */
static bool looks_virtual(const struct stack *stack, size_t name_length)
{
    if (!stack)
        return !name_length;
    return frame_is(stack->frames[stack->depth - 1], VIRTUAL_THREAD, "run") ||
           (frame_is(stack->frames[0], VIRTUAL_THREAD, NULL) &&
            after_start(stack->frames[0]->method, "park"));
}

static void add_virtual(struct virtual_threads *all, struct stack_table *table,
                        const struct sighting *thread, const char *name, size_t length)
{
    struct virtual_group *group = (void *)map_get(&all->by_stack, (uintptr_t)thread->stack);
    if (!group) {
        group = allocated(arena_alloc(table->arena, sizeof *group));
        *group = (struct virtual_group){thread->stack, name_keep(table, name, length),
                                        thread->state, 0, all->groups};
        all->groups = group;
        map_put(&all->by_stack, table->arena, (uintptr_t)thread->stack, (uintptr_t)group);
    }
    group->count++;
    all->count++;
}

void snapshot_add(struct snapshot *snapshot, struct stack_table *table, struct sighting thread,
                  const char *name, size_t length)
{
    thread.state = refine_state(thread.state, thread.stack);
    if (thread.is_virtual || (snapshot->lists_virtual && looks_virtual(thread.stack, length))) {
        add_virtual(&snapshot->virtual_threads, table, &thread, name, length);
        return;
    }
    if (snapshot->count == MAX_THREADS) {
        snapshot->overflowed = true;
        return;
    }
    if (snapshot->count == snapshot->capacity) {
        snapshot->capacity = 2 * snapshot->capacity + 64;
        snapshot->threads =
            allocated(realloc(snapshot->threads, snapshot->capacity * sizeof thread));
    }
    thread.name = name_keep(table, name, length);
    if (thread.address && !strcmp(thread.name, "Reference Handler")) {
        snapshot->identity.anchor = thread.address;
        snapshot->identity.anchor_tid = thread.tid;
    }
    snapshot->threads[snapshot->count++] = thread;
}
