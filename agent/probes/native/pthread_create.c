/* Sees every thread being made. The caller may hold the loader's lock or the JVM's Threads_lock,
 * and may have signals blocked, so neither the hook nor the trampoline ever enters the JVM. */
#include "probes/common/failure.h"
#include "probes/native/hooks.h"
#include "stacks/hotspot.h"
#include "stacks/intern.h"
#include "stacks/java_stack.h"
#include "stacks/native_stack.h"

#include <errno.h>
#include <stdatomic.h>

/* A native thread's stack may be tiny. */
#define STACK_TO_NAME_BYTES (6U << 10)
#define STACK_TO_UNWIND_BYTES (24U << 10)
#define STACK_FOR_JAVA_BYTES (64U << 10)

struct call {
    pthread_t *thread;
    const pthread_attr_t *attributes;
    void *(*routine)(void *);
    void *argument;
    const void *caller;
};

typedef int create_function(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

HOT static void *trampoline(void *argument)
{
    struct thread_state *state = argument;
    void *(*routine)(void *) = state->routine;
    argument = state->argument;
    thread_state_enter(state);
    errno = 0;
    return routine(argument);
}

static void read_attributes(const pthread_attr_t *given, struct record_start *start)
{
    pthread_attr_t defaults;
    if (!given)
        pthread_attr_init(&defaults);
    const pthread_attr_t *attributes = given ? given : &defaults;
    int detach_state;
    pthread_attr_getstacksize(attributes, &start->creation.asked_bytes);
    pthread_attr_getguardsize(attributes, &start->creation.guard_bytes);
    pthread_attr_getdetachstate(attributes, &detach_state);
    start->flags = detach_state == PTHREAD_CREATE_JOINABLE ? THREAD_JOINABLE : 0;
    if (!given)
        pthread_attr_destroy(&defaults);
}

/* The way from Thread.start0 to here is always the same, so it is unwound once. */
static uint32_t native_stack_of_java_start(void)
{
    static _Atomic uint32_t known;
    uint32_t id = known;
    if (!intern_keep_stack(id))
        known = id = native_stack_here();
    return id;
}

static void describe_java(const struct java_start *start, struct creation *creation)
{
    creation->kind = KIND(JAVA);
    creation->java_stack = start->java_stack;
    creation->built_stack = start->assignment.built_stack;
    creation->native_stack = native_stack_of_java_start();
}

RARE static void describe_other(const struct thread_state *parent, const struct call *call,
                                struct creation *creation)
{
    bool by_jvm = hotspot_holds(call->caller);
    creation->kind = by_jvm || hotspot_holds(call->routine) ? KIND(VM) : KIND(NATIVE);
    if (!thread_state_has_stack(parent, STACK_TO_NAME_BYTES))
        return;
    if (creation->kind == KIND(NATIVE)) {
        creation->routine = native_frame_at(call->routine);
        if (thread_state_has_stack(parent, STACK_FOR_JAVA_BYTES))
            creation->java_stack = java_stack_under_native_code();
    } else if (hotspot_holds(call->routine) && call->argument) {
        /* All of the JVM's threads have one start routine. Their C++ class says more. */
        creation->routine = native_frame_at(*(void **)call->argument);
    }
    if (thread_state_has_stack(parent, STACK_TO_UNWIND_BYTES)) {
        creation->native_stack = native_stack_here();
    } else {
        uint32_t caller = native_frame_at((const char *)call->caller - 1);
        creation->native_stack = intern_stack(&caller, 1, true);
    }
}

static int create_traced(create_function *next, const struct call *call,
                         struct thread_state *parent)
{
    struct record_start start = {.parent_tid = parent->start.head.tid};
    read_attributes(call->attributes, &start);
    if (parent->starting)
        describe_java(parent->starting, &start.creation);
    else
        describe_other(parent, call, &start.creation);
    start.head.time_ns = clock_now_ns();

    struct thread_state *child = thread_state_take();
    if (child) {
        child->routine = call->routine;
        child->argument = call->argument;
        child->start = start;
        if (parent->starting)
            child->assignment = parent->starting->assignment;
    }
    errno = 0; /* what is left in it tells memory from a task limit */
    int error = child ? next(call->thread, call->attributes, trampoline, child)
                      : next(call->thread, call->attributes, call->routine, call->argument);
    int errno_left = errno;
    if (error && child)
        thread_state_give_back(child);
    if (!error && !child)
        recorder_count_dropped();
    failure_note_attempt(parent, &start.creation, error, errno_left);
    errno = errno_left;
    return error;
}

HOT __attribute__((noinline)) static int create(size_t variant, const struct call *call)
{
    create_function *next = (create_function *)pthread_create_hook.next[variant];
    int errno_before = errno;
    struct thread_state *parent = thread_state_if_tracing();
    /* A chain through another tool's hook can come back here. */
    if (!parent || parent->creating)
        return next(call->thread, call->attributes, call->routine, call->argument);

    /* pthread_create is not a cancellation point, and must not become one. A Java thread inside the
     * JVM cannot be cancelled in any case, as the JVM's own waits would end it. */
    bool cancellable = !parent->starting;
    int cancel_state = 0;
    if (cancellable)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    parent->creating = true;
    int error = create_traced(next, call, parent);
    parent->creating = false;
    if (cancellable)
        pthread_setcancelstate(cancel_state, NULL);
    if (!errno)
        errno = errno_before;
    return error;
}

#define VARIANT(index)                                                                             \
    HOT static int create_##index(pthread_t *thread, const pthread_attr_t *attributes,             \
                                  void *(*routine)(void *), void *argument)                        \
    {                                                                                              \
        return create(index, &(struct call){thread, attributes, routine, argument,                 \
                                            __builtin_return_address(0)});                         \
    }
VARIANT(0)
VARIANT(1)
VARIANT(2)

struct hook pthread_create_hook = {.symbol = "pthread_create",
                                   .variants = {create_0, create_1, create_2},
                                   .next = {pthread_create}};
