/* The wrappers around two of Thread's native methods, and how they get in place. Like the hooks,
 * they stay for good, and pass calls on while tracing is off. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

struct native_wrapper {
    JNINativeMethod method;
    const char *jvm_function;
    void *original;
};

extern struct native_wrapper start0_wrapper, set_native_name_wrapper;

void natives_init(void);
/* The NativeMethodBind callback: swaps the wrappers in as Thread registers its methods. */
void JNICALL natives_on_bind(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method,
                             void *address, void **new_address);
/* Registers the wrappers, unless that was done. Needs jvm.ready. */
bool natives_ensure_bound(JNIEnv *env);
