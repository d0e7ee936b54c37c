/* What the probes need to know about a class of thread, task or pool. It is worked out once, and
 * then found through a tag on the class. Call from a thread that may use JVMTI. */
#pragma once

#include <jni.h>
#include <stdint.h>

enum class_trait {
    CLASS_EXECUTOR = 1,
    CLASS_TIMER_THREAD = 2,
    CLASS_CARRIER_THREAD = 4,
    CLASS_SCHEDULED = 8, /* never grows past its core size */
};

/* Many classes share one. A field is NULL if the class has none such. */
struct class_layout {
    uint32_t traits;
    uint32_t bound_mask;
    jfieldID owner;        /* the enclosing instance, or a fork-join worker's pool */
    jfieldID wrapped[2];   /* Runnables */
    jfieldID parent;       /* the group that an event loop is part of */
    jfieldID members;      /* a group's array of event loops */
    jfieldID bound;        /* an int: the most threads that a pool will have */
    jfieldID completed;    /* a long: the tasks that a worker has run */
    jfieldID control;      /* a pool's AtomicInteger, which is negative until it is shut down */
    jfieldID stop_timeout; /* a long of an event loop's, which is 0 until it is told to stop */
};

struct class_info {
    uint32_t name;                     /* a text */
    const struct class_layout *layout; /* never NULL: it is empty on an error */
};

/* The class is most often that of the last object that was of the same sort. */
enum object_sort {
    A_THREAD,
    A_TASK,
    A_WRAPPED_TASK,
    AN_OWNER, /* of a task */
    OBJECT_SORTS,
};

struct class_info class_info_of(JNIEnv *env, jobject object, enum object_sort sort);
