/* Turns all the probes on and off. One thread at a time may call. */
#pragma once

#include "core/options.h"

#include <jni.h>

/* At load, or in a running JVM if `attached`. Returns NULL, or why tracing cannot start. */
const char *probes_start(JavaVM *vm, const struct options *options, bool attached);
/* Finishes the trace. False if the writer is stuck. */
bool probes_stop(void);
