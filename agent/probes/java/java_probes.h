/* Puts the probes inside the JVM in place. One thread at a time may call. */
#pragma once

#include <jni.h>

/* Call in JVMTI's live phase. The first call does the work, and sets jvm.ready if it can. */
void java_probes_install(JNIEnv *env);
/* Says in the trace what could not be done. */
void java_probes_note_gaps(void);
