/* Rewrites the class file of AbstractExecutorService, so that its constructor ends by passing
 * `this` to EXECUTOR_HOOK_CLASS.built. That is four bytes before the only return, so no offset
 * moves. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXECUTOR_HOOK_CLASS "java/util/concurrent/ThreadtraceHook"
#define EXECUTOR_HOOK_METHOD "built"
#define EXECUTOR_HOOK_SIGNATURE "(Ljava/lang/Object;)V"

extern const size_t executor_patch_bytes;

/* Writes `executor_patch_bytes` more than it is given. False if the constructor does anything but
 * call its superclass's, as when the class is patched already, or if the file is malformed. */
bool executor_patch(const uint8_t *original, size_t bytes, uint8_t *patched);
