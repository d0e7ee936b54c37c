/* Turns refused calls to pthread_create into failures, and decides when the asking thread waits
 * for the evidence. Any thread may call, with its own state. */
#pragma once

#include "probes/common/thread_state.h"

/* After each call to pthread_create, whatever its result. Never calls the JVM. */
void failure_note_attempt(struct thread_state *state, const struct creation *creation, int error,
                          int errno_left);
/* Records a refusal that the JVM was expected to retry, and did not. */
void failure_settle(struct thread_state *state);
/* Records a failure. The first of a run is in the file, with its limits, when this returns. */
void failure_record(struct thread_state *state, const struct creation *creation, int error,
                    int errno_left);
