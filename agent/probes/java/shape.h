/* What the probes need to know about a class of thread, task or pool, worked out once and then
 * found through a tag on the class. Call from a thread that may use JVMTI, or the reader. */
#pragma once

#include "probes/java/tags.h"

enum shape_trait {
    SHAPE_EXECUTOR = 1,
    SHAPE_TIMER_THREAD = 2,
    SHAPE_CARRIER_THREAD = 4,
    SHAPE_SCHEDULED = 8, /* never grows past its core size */
};

/* A field is NULL if the class has none such. */
struct shape {
    uint32_t name; /* a text */
    uint32_t traits;
    jfieldID owner;      /* the enclosing instance, or a fork-join worker's pool */
    jfieldID wrapped[2]; /* Runnables */
    jfieldID parent;     /* the group that an event loop is part of */
    jfieldID members;    /* a group's array of event loops */
    jfieldID bound;      /* an int: the most threads that a pool will have */
    uint64_t bound_mask;
};

/* Never NULL: past the table's size, on an error or for a stuck reader, the shape is empty. */
const struct shape *shape_of(struct reader *reader, jobject object, struct tag_hint *hint);
