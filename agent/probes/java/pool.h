/* Finds the pool that a thread works for, by reading fields. It runs no Java code. Call from a
 * thread that may use JVMTI, in a frame with room for POOL_REFERENCES. */
#pragma once

#include "probes/java/builders.h"
#include "probes/java/class_info.h"

#define POOL_REFERENCES 16

struct java_pool {
    uint32_t id; /* its identity hash; 0 if the thread has no pool */
    uint32_t class_name;
    uint32_t bound; /* 0 if unknown */
    struct building built;

    /* For telling how it is used. Each field may be NULL. */
    jobject executor, worker;
    jfieldID control, completed;
};

/* `holder` is from thread_holder, and `layout` is that of the thread's class. */
struct java_pool pool_find(JNIEnv *env, jobject thread, jobject holder,
                           const struct class_layout *layout);
