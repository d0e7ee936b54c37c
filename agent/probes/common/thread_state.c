#include "probes/common/thread_state.h"

#include "core/base/arena.h"
#include "core/limits/tasks.h"
#include "record/libc_threads.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MAX_STATES 100000
#define SHORT_LIFE_NS (250 * NS_PER_US)

static struct {
    struct thread_state *all; /* from 1 */
    /* Not __thread: a loaded library's are allocated at first use, and glibc aborts if it cannot.
     */
    pthread_key_t key;
    _Alignas(64) _Atomic uint32_t used; /* off the line that every thread reads */
    /* The first free state in the low half. The high half counts changes, or a state taken and
     * given back between a load and an exchange would go unnoticed. */
    _Atomic uint64_t free;
} states;

static uint64_t changed(uint64_t free, uint32_t first)
{
    return ((free >> 32) + 1) << 32 | first;
}

struct thread_state *thread_state_take(void)
{
    uint64_t free = states.free;
    while ((uint32_t)free) {
        struct thread_state *state = &states.all[(uint32_t)free];
        if (atomic_compare_exchange_weak(&states.free, &free, changed(free, state->next_free)))
            return memset(state, 0, offsetof(struct thread_state, next_free));
    }
    uint32_t used = states.used;
    while (used < MAX_STATES)
        if (atomic_compare_exchange_weak(&states.used, &used, used + 1))
            return &states.all[used + 1];
    return NULL;
}

void thread_state_give_back(struct thread_state *state)
{
    uint64_t free = states.free;
    do {
        atomic_store_explicit(&state->next_free, (uint32_t)free, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak(&states.free, &free,
                                           changed(free, (uint32_t)(state - states.all))));
}

/* The writer reads a native thread's name a moment after it starts, which a short life outruns. */
RARE static void record_native_name(const struct record_head *head)
{
    struct record_rename *rename = recorder_reserve(sizeof *rename + TASK_NAME_BYTES, URGENCY_LOW);
    if (!rename)
        return;
    rename->head = *head;
    rename->native = true;
    prctl(PR_GET_NAME, rename->name);
    utf8_repair(rename->name);
    recorder_commit(rename, RECORD_RENAME);
}

/* Reading the clock has the scheduler reconsider, which can cost two more context switches: as much
 * as all else that the agent does. A very short life is counted as all CPU instead. */
static uint64_t own_cpu_ns(const struct thread_state *state, uint64_t now_ns)
{
    uint64_t lifetime_ns = now_ns - state->start.head.time_ns;
    bool whole_life_seen = !(state->start.flags & THREAD_FOUND);
    return whole_life_seen && lifetime_ns < SHORT_LIFE_NS ? lifetime_ns
                                                          : clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void record_end(const struct thread_state *state)
{
    struct record_end end = {.head = {.time_ns = clock_now_ns(), .tid = state->start.head.tid}};
    end.cpu_ns = own_cpu_ns(state, end.head.time_ns);
    if (state->start.creation.kind != KIND(JAVA))
        record_native_name(&end.head);
    recorder_put(RECORD_END, &end, sizeof end, URGENCY_NORMAL);
}

HOT static void leave(void *state)
{
    if (recorder_active())
        record_end(state);
    thread_state_give_back(state);
}

bool thread_states_init(void)
{
    if (states.all)
        return true;
    if (pthread_key_create(&states.key, leave) != 0)
        return false;
    states.all = pages_reserve((MAX_STATES + 1) * sizeof(struct thread_state));
    return states.all != NULL;
}

void thread_state_enter(struct thread_state *state)
{
    struct record_start *start = &state->start;
    uint64_t now_ns = clock_now_ns();
    start->latency_ns = start->head.time_ns ? now_ns - start->head.time_ns : 0;
    start->head = (struct record_head){.time_ns = now_ns, .tid = libc_own_tid()};
    start->pthread = pthread_self();
    start->stack = libc_own_stack();
    recorder_put(RECORD_START, start, sizeof *start, URGENCY_NORMAL);
    if (pthread_setspecific(states.key, state) != 0)
        thread_state_give_back(state); /* the writer will notice when the thread is gone */
}

struct thread_state *thread_state_current(void)
{
    return pthread_getspecific(states.key);
}

RARE static struct thread_state *adopt(uint32_t kind, uint32_t flags, uint32_t parent_tid)
{
    struct thread_state *state = thread_state_take();
    if (!state)
        return NULL;
    state->start.creation.kind = kind;
    state->start.flags = THREAD_FOUND | flags;
    state->start.parent_tid = parent_tid;
    thread_state_enter(state);
    return thread_state_current();
}

struct thread_state *thread_state_if_tracing(void)
{
    if (!recorder_active())
        return NULL;
    struct thread_state *state = thread_state_current();
    return state ? state : adopt(KIND(NATIVE), 0, 0);
}

void thread_state_adopt_main(void)
{
    uint32_t pid = (uint32_t)getpid();
    adopt(KIND(MAIN), THREAD_OLDER, libc_own_tid() == pid ? 0 : pid);
}

void thread_state_adopt_agent(void)
{
    adopt(KIND(AGENT), 0, 0);
}

bool thread_state_has_stack(const struct thread_state *state, size_t bytes)
{
    const struct stack_range *stack = &state->start.stack;
    uint64_t left = (uintptr_t)__builtin_frame_address(0) - stack->address;
    /* Outside the range it is on a stack of the program's own making, of any size. */
    return !stack->bytes || (left >= bytes && left <= stack->bytes);
}
