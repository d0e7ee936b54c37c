/* The JVM that the Java probes work in, and the fields of java.lang.Thread that they read. */
#pragma once

#include "core/base/hot.h"
#include "core/options.h"
#include "stacks/objects.h"

#include <jvmti.h>
#include <stdatomic.h>

struct jvm {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    atomic_bool exit_on_failure, verify, has_virtual_threads;

    /* Set when `ready` is. */
    atomic_bool ready;
    jclass thread_class;
    jfieldID name, id, java_thread;
    jfieldID holder; /* from 19 on, the object that has the next five; NULL before */
    jfieldID group, daemon, priority, task, stack_size;
    jfieldID group_name;
};

extern struct jvm jvm;

/* Learns the fields and HotSpot's layout, once the JVM is far enough along. Until then, or if
 * Thread is not as expected, it returns false. */
bool jvm_prepare(JNIEnv *env);

/* NULL if the calling thread is not attached, or the JVM is not ready. Needs no lock. */
JNIEnv *jvm_current_env(void);
/* The object that has a thread's group, task and so on, or NULL. */
jobject jvm_thread_fields(struct reader *reader, jthread thread);
