/* What can be read from the names of threads. */
#pragma once

#include "core/model/model.h"

struct pattern {
    char text[80];
};

/* The name with its numbers and identifiers starred: "pool-*-thread-*". An IP address and its port
 * become "<address>". */
struct pattern name_pattern(const char *name);

/* Whether the JDK gives such names to threads of any purpose. */
bool pattern_is_default(const char *pattern);

/* Whether it is one of the Java threads that every JVM starts for itself. */
bool name_is_jdk_service(const char *name);

/* Whether `count` names could run from one to the other, like "worker-1" to "worker-9". */
bool names_span(const char *first, const char *last, uint64_t count);

/* The first number in it, or 0. */
uint64_t name_number(const char *name);

/* Whether the name may be only the beginning that the kernel keeps. */
bool name_may_be_cut(const pb_thread *thread);

/* The thread's pool, or 0. With no Java identity to go by, the JDK's default names tell. */
uint64_t thread_pool(const pb_thread *thread);
