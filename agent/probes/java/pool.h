/* Finds the pool that a thread works for, by reading fields. It runs no Java code. */
#pragma once

#include "probes/java/shape.h"

/* Only the JVM can give an object its identity hash, so a reader of the heap gives this. */
#define POOL_UNHASHED UINT32_MAX

struct java_pool {
    uint32_t id; /* its identity hash; 0 if the thread has no pool */
    uint32_t class_name;
    uint32_t bound; /* 0 if unknown */
    jobject referrer;
    jfieldID field; /* the referrer's, which holds the pool */
};

/* The way back to a pool that its worker's task refers to directly, as the JDK's executors' do. */
struct pool_shortcut {
    jfieldID field; /* NULL if there is none */
    uint64_t task_stamp;
};

/* `fields` is from jvm_thread_fields. */
struct java_pool pool_find(struct reader *reader, jthread thread, const struct shape *shape,
                           jobject fields, struct pool_shortcut *shortcut);
/* The id that a reader of the heap could not give. */
uint32_t pool_id(JNIEnv *env, jthread thread, const struct shape *shape,
                 struct pool_shortcut shortcut);
