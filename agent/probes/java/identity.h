/* A thread's Java identity. Call once jvm.ready, from a thread that may use JVMTI. JNI's local
 * references are left to the caller's frame. */
#pragma once

#include "probes/common/thread_state.h"

#include <jvmti.h>

/* The thread need not have started. The role is 0 if there is nothing to read. */
struct assignment identity_read_assignment(JNIEnv *env, jthread thread);

/* Records that the OS thread of `bind` has this identity. Returns the hash of its name. */
uint64_t identity_bind(JNIEnv *env, jthread thread, const struct assignment *assignment,
                       struct record_bind bind);
/* Records its name, unless that has the hash given. The writer leaves out one that is no news.
 * Returns the name's hash, or 0 if the ring had no room. */
uint64_t identity_rename(JNIEnv *env, jthread thread, uint64_t known_name_hash);
