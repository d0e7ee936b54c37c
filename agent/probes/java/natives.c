/* This is done once the JVM is up, and not as Thread registers its methods. An agent that wraps
 * them at that time knows them by their addresses, so it would miss one that was wrapped already.
 */
#include "probes/java/natives.h"

#include "probes/java/thread_fields.h"
#include "stacks/exported.h"
#include "stacks/metadata.h"

static bool wrap(JNIEnv *env, struct native_wrapper *wrapper)
{
    void *jvm_function = exported_symbol(wrapper->jvm_function);
    void *before = thread_native_function(wrapper->method.name);
    wrapper->original = before ? before : jvm_function;
    if (!jvm_function ||
        (*env)->RegisterNatives(env, thread_fields.type, &wrapper->method, 1) != JNI_OK) {
        (*env)->ExceptionClear(env);
        return false;
    }
    /* The other agent was told of this binding too, and has put itself in front again. */
    if (thread_native_function(wrapper->method.name) == before)
        wrapper->original = jvm_function;
    return true;
}

bool natives_wrap(JNIEnv *env)
{
    return wrap(env, &start0_wrapper) && wrap(env, &set_native_name_wrapper);
}
