/* Records a thread's Java identity. Call from a thread that may use JVMTI, once jvm.ready. */
#pragma once

#include "probes/java/shape.h"
#include "probes/slot.h"

/* `slot` is the thread's if it is the calling one, and NULL otherwise. Leaves local references.
 * Returns the shape of its class. */
const struct shape *identity_bind(JNIEnv *env, jthread thread, uint32_t tid, struct slot *slot);

/* Records a thread's name. With its own `slot`, only if that is news. */
void identity_rename(JNIEnv *env, jthread thread, struct slot *slot);
