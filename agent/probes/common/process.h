/* Describes the process for the trace. It reads no argument, environment variable or property of
 * the application's, as those can hold secrets. One thread at a time may call. */
#pragma once

#include "core/format/schema.h"
#include "core/options.h"

/* Good until the next call. */
pb_process *process_describe(const struct options *options, bool attached);
/* Records it again with the JVM's flags, which are final once the JVM is up. */
void process_record_flags(void);
/* Likewise if the JVM is ending and never came up, as its heap may be why. It calls no JVMTI. */
void process_record_stillborn(void);
