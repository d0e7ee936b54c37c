/* The wrappers around two of Thread's native methods, and how they get in place. Like the hooks,
 * they stay for good, and pass calls on while tracing is off. */
#pragma once

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>

struct native_wrapper {
    JNINativeMethod method;
    const char *jvm_function;
    _Atomic(void *) original; /* that function, or another agent's wrapper of it */
};

extern struct native_wrapper start0_wrapper, set_native_name_wrapper;
extern atomic_bool start0_exits_on_failure;

/* Call once, when jvm.ready, from boot_code.h. False if they could not be put in place. */
bool natives_wrap(JNIEnv *env);
