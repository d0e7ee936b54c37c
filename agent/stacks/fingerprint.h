/* Recognises the calling thread's Java stack from its raw frames, at a fraction of what asking the
 * JVM costs. Equal fingerprints mean equal stacks, whatever has been compiled, unloaded or
 * redefined in between; one stack may have many fingerprints. docs/architecture.md says why. */
#pragma once

#include "core/base/table.h"

#include <jni.h>
#include <stdbool.h>

/* Call as walk.h says. False if the walk is lost. `depth` is how many frames will be recorded. */
bool fingerprint_take(JNIEnv *env, uint32_t depth, XXH128_hash_t *fingerprint);
