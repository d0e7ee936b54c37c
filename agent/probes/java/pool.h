/* Finds the pool that a thread works for, by reading fields. It runs no Java code. */
#pragma once

#include "probes/java/shape.h"

struct java_pool {
    uint32_t id; /* its identity hash; 0 if the thread has no pool */
    uint32_t class_name;
    uint32_t bound; /* 0 if unknown */
};

/* `task` may be NULL. */
struct java_pool pool_find(JNIEnv *env, jthread thread, const struct shape *shape, jobject task);
