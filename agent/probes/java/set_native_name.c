/* Wraps the native method behind Thread.setName. From 21 on it is called only when a thread names
 * itself; other renames are found at the thread's end and by surveys. */
#include "probes/common/thread_state.h"
#include "probes/java/identity.h"
#include "probes/java/natives.h"
#include "probes/java/thread_events.h"
#include "probes/java/thread_fields.h"
#include "stacks/hotspot.h"

/* Some servers rename a thread for each request. After this many, one a second is recorded. */
#define FREE_RENAMES 16

static bool within_budget(struct thread_state *state)
{
    uint64_t now_ns = clock_now_ns();
    if (state->renames >= FREE_RENAMES && now_ns - state->renamed_ns < NS_PER_S)
        return false;
    state->renames += state->renames < FREE_RENAMES;
    state->renamed_ns = now_ns;
    return true;
}

static void JNICALL set_native_name(JNIEnv *env, jthread thread, jstring name)
{
    struct thread_state *state = thread_state_if_tracing();
    if (state) {
        bool own = (uintptr_t)(*env)->GetLongField(env, thread, thread_fields.java_thread) ==
                   hotspot_java_thread(env);
        if (!own)
            identity_rename(env, thread, 0);
        else if (within_budget(state))
            state->name_hash = identity_rename(env, thread, 0);
        else
            thread_events_need_end();
    }
    ((void (*)(JNIEnv *, jthread, jstring))set_native_name_wrapper.original)(env, thread, name);
}

struct native_wrapper set_native_name_wrapper = {
    {"setNativeName", "(Ljava/lang/String;)V", set_native_name}, "JVM_SetNativeThreadName", NULL};
