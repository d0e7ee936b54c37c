/* The fields of java.lang.Thread that the probes read. They are set once jvm.ready. */
#pragma once

#include "stacks/jvm.h"

struct thread_fields {
    jclass type;
    jfieldID name, id, java_thread;
    jfieldID holder; /* from 19 on, the object that has the next five; NULL before */
    jfieldID group, daemon, priority, task, stack_size;
    jfieldID group_name;
};

extern struct thread_fields thread_fields;

void thread_fields_prepare(struct lookup *lookup);
/* The object that has a thread's group, task and so on, or NULL. */
jobject thread_holder(JNIEnv *env, jthread thread);
