/* A number kept for a class or a thread group, for as long as that lives. Call from a thread that
 * may use JVMTI, or the reader. */
#pragma once

#include "stacks/objects.h"

/* Which object one place in the code saw last. Zeroed at first, and shared by all threads. */
struct tag_hint {
    _Atomic uint32_t index;
};

/* 0 if the object has none yet. A reader of the heap cannot be sure of that, and is stuck. */
uint32_t tag_get(struct reader *reader, jobject object, struct tag_hint *hint);
void tag_set(JNIEnv *env, jobject object, uint32_t value);
