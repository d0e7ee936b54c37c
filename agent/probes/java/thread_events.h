/* The ThreadStart and ThreadEnd callbacks, which run on the thread itself.
 *
 * While ThreadEnd is on, the JVM keeps state for every thread, virtual ones too, and that costs
 * half as much again as all that the agent does. A thread's end is seen without it, so it stays off
 * until some thread needs it. Turning it on or off waits for any virtual thread that is switching,
 * so it is never turned on once there are any. */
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
