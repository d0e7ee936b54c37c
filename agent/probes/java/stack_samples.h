/* Takes the stacks of other Java threads, at a bounded cost in memory and in safepoints. Only the
 * sampler calls it. */
#pragma once

#include "stacks/jvm.h"

#define MAX_STACK_SAMPLES 128
/* What the JVM may need for this, of its heap and of native memory each. */
#define STACK_SAMPLES_BYTES (4U << 20)

/* Call once, as jvm.h says of look-ups. */
void stack_samples_prepare(struct lookup *lookup);
/* Sets the id of each thread's stack, or leaves it if that would cost too much. */
void stack_samples_take(JNIEnv *env, const jthread *threads, jint count, uint32_t *stacks);
