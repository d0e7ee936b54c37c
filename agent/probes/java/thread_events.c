#include "probes/java/thread_events.h"

#include "probes/java/identity.h"
#include "stacks/jvm.h"

#define TRIAL_ENDS 1000

/* It only ever moves down this list, until tracing starts again. */
enum thread_end {
    END_ON_TRIAL,
    END_UNNEEDED,
    END_NEEDED,
    END_KEPT_OFF,
};

static _Atomic enum thread_end thread_end;
static atomic_uint ends_on_trial;

static void set_event(jvmtiEvent event, bool on)
{
    (*jvm.jvmti)
        ->SetEventNotificationMode(jvm.jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

static bool is_on(enum thread_end state)
{
    return state == END_ON_TRIAL || state == END_NEEDED;
}

/* Two threads' calls to the JVM may cross, so each looks again afterwards. */
RARE static void move_to(enum thread_end to)
{
    enum thread_end from = thread_end;
    do {
        if (from >= to)
            return;
    } while (!atomic_compare_exchange_weak(&thread_end, &from, to));
    for (bool on = is_on(from); on != is_on(thread_end);) {
        on = !on;
        set_event(JVMTI_EVENT_THREAD_END, on);
    }
}

void thread_events_set(bool on)
{
    ends_on_trial = 0;
    thread_end = on ? END_ON_TRIAL : END_KEPT_OFF;
    set_event(JVMTI_EVENT_THREAD_START, on);
    set_event(JVMTI_EVENT_THREAD_END, on);
}

void thread_events_need_end(void)
{
    move_to(END_NEEDED);
}

void thread_events_spare_virtual_threads(void)
{
    move_to(END_KEPT_OFF);
}

/* For a thread that has attached, or whose start was not seen. */
RARE static struct assignment read_own(JNIEnv *env, jthread thread,
                                       const struct thread_state *state)
{
    if (state->start.creation.kind == KIND(NATIVE))
        thread_events_need_end();
    return identity_read_assignment(env, thread);
}

HOT void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    struct thread_state *state = jvm.ready ? thread_state_if_tracing() : NULL;
    if (!state)
        return;
    struct assignment assignment =
        state->assignment.role ? state->assignment : read_own(env, thread, state);
    state->name_hash = identity_bind(env, thread, &assignment,
                                     (struct record_bind){.head.tid = state->start.head.tid});
}

void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    struct thread_state *state = jvm.ready ? thread_state_if_tracing() : NULL;
    if (!state)
        return;
    if (identity_rename(env, thread, state->name_hash) != state->name_hash)
        thread_events_need_end();
    else if (thread_end == END_ON_TRIAL && ++ends_on_trial == TRIAL_ENDS)
        move_to(END_UNNEEDED);
    if (state->start.creation.kind == KIND(JAVA))
        return;
    struct record_head unbind = {.time_ns = clock_now_ns(), .tid = state->start.head.tid};
    recorder_put(RECORD_UNBIND, &unbind, sizeof unbind, URGENCY_NORMAL);
}
