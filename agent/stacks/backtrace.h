/* The calling thread's stack as a Throwable gets it. JVMTI's GetStackTrace will not do: the ids
 * that it makes for a redefined class's old methods corrupt the JVM. This calls only native methods
 * of the JDK's, so it runs no bytecode, and no instrumentation or debugger sees an exception. Call
 * from a thread that may use JNI, in a frame with room for BACKTRACE_REFERENCES. Any of these may
 * leave an exception pending. */
#pragma once

#include "core/base/table.h"
#include "stacks/frame_list.h"
#include "stacks/jvm.h"

#define BACKTRACE_REFERENCES 160

struct backtrace {
    jthrowable throwable;
    jobject record;     /* the JVM's own, of arrays within arrays */
    XXH128_hash_t hash; /* equal only for equal stacks */
    size_t frame_count;
    jobjectArray classes[32]; /* of the frames, a chunk at a time */
    size_t chunk_count;
};

void backtrace_prepare(struct lookup *lookup);

/* False if the JVM gave no frames. */
bool backtrace_take(JNIEnv *env, struct backtrace *backtrace);
/* This is the dear part. */
void backtrace_name(JNIEnv *env, const struct backtrace *backtrace, struct frame_list *list);
