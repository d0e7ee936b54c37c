#include "probes/java/thread_events.h"

#include "probes/java/identity.h"
#include "stacks/jvm.h"

enum thread_end {
    END_NOT_NEEDED,
    END_ON,
    END_KEPT_OFF,
};

static _Atomic enum thread_end thread_end;

static void set_event(jvmtiEvent event, bool on)
{
    (*jvm.jvmti)
        ->SetEventNotificationMode(jvm.jvmti, on ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}

static void turn_end_off(enum thread_end to)
{
    if (atomic_exchange(&thread_end, to) == END_ON)
        set_event(JVMTI_EVENT_THREAD_END, false);
}

void thread_events_set(bool on)
{
    set_event(JVMTI_EVENT_THREAD_START, on);
    if (!on)
        turn_end_off(END_NOT_NEEDED);
}

/* The state changes last, so that no thread detaches while another is still turning the event on.
 */
RARE void thread_events_need_end(void)
{
    enum thread_end state = thread_end;
    if (state != END_NOT_NEEDED)
        return;
    set_event(JVMTI_EVENT_THREAD_END, true);
    if (!atomic_compare_exchange_strong(&thread_end, &state, END_ON) && state == END_KEPT_OFF)
        set_event(JVMTI_EVENT_THREAD_END, false);
}

RARE void thread_events_spare_virtual_threads(void)
{
    turn_end_off(END_KEPT_OFF);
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
    identity_bind(env, thread, &assignment,
                  (struct record_bind){.head.tid = state->start.head.tid});
}

void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    struct thread_state *state = jvm.ready ? thread_state_if_tracing() : NULL;
    if (!state)
        return;
    if (state->rename_skipped)
        identity_rename(env, thread);
    state->rename_skipped = false;
    if (state->start.creation.kind == KIND(JAVA))
        return;
    struct record_head unbind = {.time_ns = clock_now_ns(), .tid = state->start.head.tid};
    recorder_put(RECORD_UNBIND, &unbind, sizeof unbind, URGENCY_NORMAL);
}
