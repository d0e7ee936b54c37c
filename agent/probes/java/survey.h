/* Looks at all Java threads from one of them: the writer is not a Java thread, and cannot. */
#pragma once

#include <jni.h>

enum survey {
    SURVEY_IDENTITIES, /* of threads that were running before the probes were */
    SURVEY_ACTIVITY,   /* their names, and what a sample of them is doing */
};

/* No exception may be pending. Does nothing if memory is short or tracing is off. */
void survey_threads(JNIEnv *env, enum survey survey);
