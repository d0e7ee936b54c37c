/* The ThreadStart and ThreadEnd callbacks, which run on the thread itself. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

void thread_events_set(bool on);
/* While ThreadEnd is on, the JVM keeps state for every virtual thread, which makes each dearer.
 * This turns it off; the ends of threads are seen without it. The JVM first waits for any virtual
 * thread that is switching, so call this before the first carrier starts, or else while attaching.
 */
void thread_events_spare_virtual_threads(void);

void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread);
