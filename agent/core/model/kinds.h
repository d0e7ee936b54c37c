/* Tells HotSpot's own threads apart. */
#pragma once

#include "core/format/schema.h"

/* GC, COMPILER or VM, from the kernel's name for a thread or its C++ class; else `otherwise`. */
uint32_t jvm_thread_kind(const char *name, uint32_t otherwise);
