/* The calling thread's Java stack as an id, or 0 for none. A stack that was seen before takes no
 * lock and no memory, unless the option stacks=jvmti is given. */
#pragma once

#include "core/options.h"
#include "stacks/jvm.h"

void java_stack_configure(const struct options *options);
/* Call once, from a native method that code of the boot loader has called. */
void java_stack_prepare(struct lookup *lookup);

/* Call from a native method, once jvm.ready. `skipped` innermost frames are left out. An exception
 * is pending afterwards only with a result of 0, and only if another thread threw it at this one.
 */
uint32_t java_stack_here(JNIEnv *env, uint32_t skipped);
/* For a hook on libc: this neither enters the JVM nor waits for it. */
uint32_t java_stack_under_native_code(void);

/* Says in the trace what the `verify` option found. */
void java_stack_note_checks(void);
