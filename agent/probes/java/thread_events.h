/* The ThreadStart and ThreadEnd callbacks, which run on the thread itself. */
#pragma once

#include <jvmti.h>

void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
