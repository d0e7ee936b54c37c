/* The ThreadStart and ThreadEnd callbacks, which run on the thread itself.
 *
 * While ThreadEnd is on, the JVM keeps state for every thread, virtual ones too, which is a third
 * of the agent's cost. A thread's end is seen without it. Only a JNI detach and a last name that
 * was not recorded yet need it, so it goes off in a program that has ended many threads with
 * neither. Turning it on or off waits for any virtual thread that is switching, so it stays off
 * once there are any. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

void thread_events_set(bool on);
/* For a thread that may detach, or whose last name is yet to be recorded. */
void thread_events_need_end(void);
/* Call before the first carrier of virtual threads starts, or else while attaching. */
void thread_events_spare_virtual_threads(void);

void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
