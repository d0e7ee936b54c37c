/* Runs the recorder in the test's own process, with no JVM. */
#pragma once

#include "record/recorder.h"
#include "support/harness.h"

/* No real thread has a tid as high. */
#define FIRST_TID 5000000U

/* The agent's options, after "file=" and trace_path(). */
struct options rig_options(const char *more);
void rig_start(const char *more_options);
/* With no writer thread, the caller takes the writer's turn. */
void rig_take_turn(void);
/* Of all segments together. */
size_t rig_trace_bytes(void);
/* One that the writer must gather evidence for. */
void rig_put_failure(void);
