/* The agent's thread inside the JVM. It does all that could wait for other Java threads, which an
 * application's thread must not do, as it may hold any lock. */
#pragma once

#include "stacks/jvm.h"

/* Call before it starts. See grace.h. */
void sampler_configure(uint32_t grace_ms);

/* One thread at a time may call these two. Stopping takes last samples, and waits a bounded time.
 */
void sampler_start(JNIEnv *env);
void sampler_stop(void);

/* Any thread may call this. It asks for samples, and waits at most so long for them. */
void sampler_sample(uint64_t timeout_ms);
