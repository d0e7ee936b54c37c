/* Java stacks as ids. Call from a thread that may use JVMTI. An id of 0 means no stack. */
#pragma once

#include "core/options.h"

#include <jvmti.h>

void java_stack_configure(jvmtiEnv *jvmti, const struct options *options);

/* The calling thread's stack. One that was seen before takes no lock and no memory. */
uint32_t java_stack_here(JNIEnv *env);
/* Frames that JVMTI has just returned. `limit` is how many were asked for, less one. */
uint32_t java_stack_of(JNIEnv *env, const jvmtiFrameInfo *frames, size_t count, size_t limit);

/* Says in the trace what the `verify` option found. */
void java_stack_note_checks(void);
