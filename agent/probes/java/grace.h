/* The `grace` option. A thread that was told to stop by a flag, a latch or an interrupt needs a
 * moment to end, and nothing shows that it was told. So before the last samples the sampler waits
 * while any thread could still end by itself. */
#pragma once

#include "stacks/jvm.h"

/* Call from the sampler. It returns at once if every thread is waiting for another. */
void grace_wait(JNIEnv *env, uint32_t most_ms);
