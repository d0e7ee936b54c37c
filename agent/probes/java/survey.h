/* Looks at all Java threads. Call from a thread that holds no lock of the application's, and has no
 * exception pending. Each survey does nothing if memory is short or tracing is off. */
#pragma once

#include "stacks/jvm.h"

/* Call once, as jvm.h says of look-ups. */
void survey_prepare(struct lookup *lookup);

/* Records the identities of threads that were running before the probes were. */
void survey_identities(JNIEnv *env);
/* Records each thread's name, state and count of tasks, and the stacks of some. The last survey is
 * also a roll call: see RECORD_ROLL_CALL. */
void survey_activity(JNIEnv *env, bool last);
/* Whether any thread passes the test, which may make as many references as pool_find. */
bool survey_any(JNIEnv *env, bool (*test)(JNIEnv *, jthread));
