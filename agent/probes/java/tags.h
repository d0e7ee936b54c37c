/* A number kept with an object for as long as that lives. Call from a thread that may use JVMTI. */
#pragma once

#include <jni.h>
#include <stdint.h>

#define TAG_BITS 48 /* of a value */

/* The last two objects that one place in the code asked about. Threads share it. */
struct tag_hint {
    _Atomic uint32_t recent;
};

/* 0 if it has none. */
uint64_t tag_get(JNIEnv *env, jobject object, struct tag_hint *hint);
void tag_set(JNIEnv *env, jobject object, struct tag_hint *hint, uint64_t value);
