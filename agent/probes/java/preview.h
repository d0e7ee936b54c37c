/* A new thread's identity, read from the heap by its parent so that ThreadStart need not call JNI.
 * A thread that has none, for whatever reason, is read through JNI with the same result. */
#pragma once

#include "probes/java/shape.h"
#include "probes/slot.h"

/* From within the JVM's call to pthread_create. The result, or NULL, goes in the child's slot. */
struct preview *preview_take(const struct java_start *start);
/* From ThreadStart: records the slot's preview, and returns the shape of the thread's class. NULL
 * if it has none that still holds. */
const struct shape *preview_bind(JNIEnv *env, jthread thread, struct slot *slot);
/* Frees the slot's preview, if it has one. */
void preview_drop(struct slot *slot);

/* With the verify option, notes how the previews compared with JNI's answers. */
void preview_note_checks(void);
