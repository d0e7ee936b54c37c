/* A thread's Java identity. Call once jvm.ready, from a thread that may use JVMTI, or the reader.
 * JNI's local references are left to the caller's frame. */
#pragma once

#include "probes/java/pool.h"
#include "stacks/intern.h"

/* All but the name. */
struct identity {
    const struct shape *shape;
    uint64_t java_id;
    uint32_t pool, role_id;
    struct role role; /* kept, so that the next thread read into here need not look its id up */
    struct pool_shortcut to_pool;
};

/* `identity` is zeroed, or was last used for any other thread. False if there is none to read. */
bool identity_read(struct reader *reader, jthread thread, struct identity *identity);
void identity_record(const struct identity *identity, const char *name, size_t length,
                     struct record_bind bind);

/* Reads through JNI and records. `surveyed` says that the thread is not the caller. Returns the
 * shape of its class. */
const struct shape *identity_bind(JNIEnv *env, jthread thread, uint32_t tid, bool surveyed);

/* Whether the thread is sure to have the name that `stamp` was taken of. */
bool identity_keeps_name(JNIEnv *env, jthread thread, uint64_t stamp);
/* Records its name. The writer leaves out one that is no news. */
void identity_rename(JNIEnv *env, jthread thread);
