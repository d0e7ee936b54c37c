/* HotSpot's own structures, as the tables that it exports for debuggers describe them. Set up
 * once, before any other thread calls. */
#pragma once

#include "stacks/exported.h"

#include <jni.h>

/* A part of the code cache. It never moves, and what is in use of it only grows. */
struct code_heap {
    uintptr_t low, limit;
    _Atomic uintptr_t high; /* as last read from `high_at` */
    const volatile uintptr_t *high_at;
    const volatile uint8_t *segment_map;
    uint32_t segment_shift;
};

struct hotspot {
    int version; /* 8, 11, 17 ... */
    const char *path;
    uintptr_t start, end; /* of libjvm in memory */

    bool knows_threads;
    ptrdiff_t jni_env; /* within a JavaThread */
    size_t thread_state, os_thread, os_thread_id;

    bool knows_frames;
    size_t anchor, stack_base, anchor_sp, anchor_fp, anchor_pc, wrapper_anchor;
    size_t block_bytes, block_used, blob_name, blob_bytes, blob_frame_words;
    size_t compile_id, original_pc, deopt_handler, deopt_mh_handler;
    bool deopt_handlers_are_offsets;
    size_t const_method, const_method_bytes, const_method_words, constants, code_bytes;
    uintptr_t interpreter_start, interpreter_end, call_stub_return;
    struct code_heap code_heaps[4];
    size_t code_heap_count;
};

extern struct hotspot hotspot;

/* Finds libjvm, from any address inside it. */
void hotspot_locate(const void *inside, int version);
/* Once the JVM is up. `java_thread` is the calling thread's JavaThread. */
void hotspot_learn_layout(JNIEnv *env, uintptr_t java_thread);

static inline bool hotspot_holds(const void *address)
{
    return (uintptr_t)address - hotspot.start < hotspot.end - hotspot.start;
}

static inline uintptr_t hotspot_java_thread(JNIEnv *env)
{
    return (uintptr_t)env - (uintptr_t)hotspot.jni_env;
}

/* Whether the calling thread is in native code as the JVM sees it, and so may call JVMTI. */
bool hotspot_in_native(JNIEnv *env);
/* Whether it is in the JVM's own code, where it may call nothing and no safepoint can begin. */
bool hotspot_in_vm(JNIEnv *env);
/* The tid of a thread that may have ended. `memory` is from memory_open(). 0 if unknown. */
uint32_t hotspot_tid_of(int memory, uintptr_t java_thread);
