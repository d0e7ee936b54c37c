/* Wraps the native method behind Thread.setName. From 21 on it is called only when a thread names
 * itself; other renames are found at the thread's end and by surveys. */
#include "probes/java/identity.h"
#include "probes/java/jvm.h"
#include "probes/java/natives.h"
#include "probes/slot.h"
#include "stacks/hotspot.h"

/* Some servers rename a thread for each request. After this many, one a second is recorded. */
#define FREE_RENAMES 16

static bool within_budget(struct slot *slot)
{
    uint64_t now_ns = clock_now_ns();
    if (slot->renames >= FREE_RENAMES && now_ns - slot->renamed_ns < NS_PER_S)
        return false;
    slot->renames += slot->renames < FREE_RENAMES;
    slot->renamed_ns = now_ns;
    return true;
}

static void JNICALL set_native_name(JNIEnv *env, jthread thread, jstring name)
{
    struct slot *slot = jvm.ready ? slot_of_traced_thread() : NULL;
    if (slot) {
        bool own = (uintptr_t)(*env)->GetLongField(env, thread, jvm.java_thread) ==
                   hotspot_java_thread(env);
        if (own)
            slot->name_stamp = 0; /* so that its end records a name that is skipped now */
        if (!own || within_budget(slot))
            identity_rename(env, thread);
    }
    ((void (*)(JNIEnv *, jthread, jstring))set_native_name_wrapper.original)(env, thread, name);
}

struct native_wrapper set_native_name_wrapper = {
    {"setNativeName", "(Ljava/lang/String;)V", set_native_name}, "JVM_SetNativeThreadName", NULL};
