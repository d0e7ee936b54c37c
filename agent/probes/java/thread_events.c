#include "probes/java/thread_events.h"

#include "probes/java/identity.h"
#include "probes/java/jvm.h"

/* While ThreadEnd is on, the JVM keeps state for every virtual thread, which makes each dearer.
 * The ends of threads are seen without it. */
static void spare_virtual_threads(jvmtiEnv *jvmti)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_THREAD_END, NULL);
}

void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    struct slot *slot = recorder_active() && jvm.ready ? slot_adopt(KIND(NATIVE), 0, 0) : NULL;
    if (!slot || (*env)->ExceptionCheck(env))
        return;
    const struct shape *shape = identity_bind(env, thread, slot->start.head.tid, slot);
    if (shape->traits & SHAPE_CARRIER_THREAD && !atomic_exchange(&jvm.has_virtual_threads, true))
        spare_virtual_threads(jvmti);
}

void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    struct slot *slot = recorder_active() && jvm.ready ? slot_current() : NULL;
    if (!slot)
        return;
    if (!(*env)->ExceptionCheck(env))
        identity_rename(env, thread, slot);
    if (slot->start.creation.kind == KIND(JAVA))
        return; /* its end follows at once */
    struct record_head unbind = {.time_ns = clock_now_ns(), .tid = slot->start.head.tid};
    recorder_put(RECORD_UNBIND, &unbind, sizeof unbind, URGENCY_NORMAL);
}
