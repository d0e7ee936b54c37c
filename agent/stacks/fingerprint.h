/* Recognises the calling thread's Java stack from its raw frames, at a fraction of what
 * GetStackTrace costs. Equal fingerprints mean equal stacks, whatever has been compiled, unloaded
 * or redefined in between; one stack may have many fingerprints. docs/architecture.md says why. */
#pragma once

#include "core/base/table.h"

#include <jvmti.h>
#include <stdbool.h>

/* Call from a native method. False if a frame is of an unknown kind or fails a check. */
bool fingerprint_take(JNIEnv *env, uint32_t depth, XXH128_hash_t *fingerprint);

/* An interpreted frame's method is trusted only once GetStackTrace has returned it. */
void fingerprint_trust(const jvmtiFrameInfo *frames, size_t count);
