#include "probes/java/thread_events.h"

#include "probes/java/identity.h"
#include "stacks/jvm.h"

static atomic_bool thread_end_on;

static void set_event(jvmtiEvent event, bool on)
{
    (*jvm.jvmti)
        ->SetEventNotificationMode(jvm.jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

void thread_events_set(bool on)
{
    set_event(JVMTI_EVENT_THREAD_START, on);
    set_event(JVMTI_EVENT_THREAD_END, on);
    thread_end_on = on;
}

void thread_events_spare_virtual_threads(void)
{
    if (atomic_exchange(&thread_end_on, false))
        set_event(JVMTI_EVENT_THREAD_END, false);
}

/* For a thread that has attached, or whose start was not seen. */
RARE static struct assignment read_own(JNIEnv *env, jthread thread)
{
    return identity_read_assignment(env, thread);
}

HOT void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    struct thread_state *state = jvm.ready ? thread_state_if_tracing() : NULL;
    if (!state)
        return;
    struct assignment assignment =
        state->assignment.role ? state->assignment : read_own(env, thread);
    state->name_hash = identity_bind(env, thread, &assignment,
                                     (struct record_bind){.head.tid = state->start.head.tid});
}

HOT void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    struct thread_state *state = jvm.ready ? thread_state_if_tracing() : NULL;
    if (!state)
        return;
    identity_rename(env, thread, state->name_hash);
    /* Now, before join returns: the JVM might exit ahead of this thread's last instructions. */
    if (state->start.creation.kind == KIND(JAVA)) {
        thread_state_record_end(state);
        return;
    }
    struct record_head unbind = {.time_ns = clock_now_ns(), .tid = state->start.head.tid};
    recorder_put(RECORD_UNBIND, &unbind, sizeof unbind, URGENCY_NORMAL);
}
