#include "probes/java/thread_events.h"

#include "probes/java/identity.h"
#include "probes/java/jvm.h"
#include "probes/java/preview.h"

/* While ThreadEnd is on, the JVM keeps state for every virtual thread, which makes each dearer.
 * The ends of threads are seen without it. */
RARE static void spare_virtual_threads(jvmtiEnv *jvmti)
{
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_THREAD_END, NULL);
}

HOT void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    struct slot *slot = jvm.ready ? slot_of_traced_thread() : NULL;
    if (!slot)
        return;
    const struct shape *shape = preview_bind(env, thread, slot);
    if (!shape)
        shape = identity_bind(env, thread, slot->start.head.tid, false);
    if (shape->traits & SHAPE_CARRIER_THREAD && !atomic_exchange(&jvm.has_virtual_threads, true))
        spare_virtual_threads(jvmti);
}

HOT void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    struct slot *slot = jvm.ready ? slot_of_traced_thread() : NULL;
    if (!slot)
        return;
    if (!identity_keeps_name(env, thread, slot->name_stamp))
        identity_rename(env, thread);
    /* Now, before join returns: the JVM might exit ahead of this thread's last instructions. */
    if (slot->start.creation.kind == KIND(JAVA)) {
        slot_record_end(slot);
        return;
    }
    struct record_head unbind = {.time_ns = clock_now_ns(), .tid = slot->start.head.tid};
    recorder_put(RECORD_UNBIND, &unbind, sizeof unbind, URGENCY_NORMAL);
}
