/* HotSpot's own structures, as the tables that it exports for debuggers describe them. Set up
 * once, before any other thread calls. */
#pragma once

#include "stacks/exported.h"

#include <jni.h>

/* What differs between versions and can be neither looked up nor found by trying. */
struct jdk_habits {
    int since_version;
    uint8_t create_attempts; /* calls to pthread_create before it gives up on EAGAIN */
    uint8_t lowest_byte;     /* in a compressed number */
};

/* A part of the code cache. It never moves, and what is in use of it only grows. */
struct code_heap {
    uintptr_t low, limit;
    _Atomic uintptr_t high; /* as last read from `high_at` */
    const volatile uintptr_t *high_at;
    const volatile uint8_t *segment_map;
    uint32_t segment_shift;
};

/* Where a part of a compiled method is: at the address in its `base` field, or else at its own
 * start, plus the number in its `offset` field. 0 stands for no such field. */
struct blob_part {
    size_t base, offset;
};

struct hotspot {
    const struct jdk_habits *habits;
    const char *path;
    uintptr_t start, end; /* of libjvm in memory */
    jlong (*free_heap)(void), (*total_heap)(void), (*max_heap)(void);

    /* The rest are offsets of fields, or sizes. */
    bool knows_threads;
    ptrdiff_t jni_env; /* within a JavaThread */
    size_t thread_state, os_thread, os_thread_id;
    int32_t in_native; /* a thread's state */

    bool knows_methods;
    uintptr_t thread_class; /* the address of java.lang.Thread's InstanceKlass */
    size_t class_name, class_methods, array_length, array_data, symbol_length, symbol_body;
    size_t method_bytes, const_method, const_method_bytes, const_method_words, const_method_flags;
    size_t constants, code_bytes, name_index, constants_bytes, constants_class, file_index;
    bool file_index_in_class; /* and not in its constants */

    _Atomic bool knows_frames;
    size_t anchor, stack_base, anchor_sp, anchor_fp, anchor_pc, wrapper_anchor;
    size_t block_bytes, block_used, blob_name, blob_bytes, blob_frame_words;
    size_t blob_method, compile_id, original_pc, pc_desc_bytes, pc_desc_pc, pc_desc_scope;
    struct blob_part code, deopt_handler, deopt_mh_handler, pc_descs, scopes, metadata;
    uintptr_t interpreter_start, interpreter_end, call_stub_return;
    struct code_heap code_heaps[4];
    size_t code_heap_count;
};

extern struct hotspot hotspot;

/* Finds libjvm, from any address inside it. `version` is 8, 11, 17 and so on. */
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

static inline uintptr_t hotspot_blob_part(uintptr_t blob, struct blob_part part)
{
    return (part.base ? AT(uintptr_t, blob + part.base) : blob) +
           (part.offset ? (uintptr_t)AT(int32_t, blob + part.offset) : 0);
}

/* Whether the calling thread is in native code as the JVM sees it, so that its frames hold still.
 */
bool hotspot_in_native(JNIEnv *env);
/* The tid of a thread that may have ended. `memory` is from memory_open(). 0 if unknown. */
uint32_t hotspot_tid_of(int memory, uintptr_t java_thread);
/* Likewise where its stack begins, and its newest Java frame: 0 while it runs Java code or has
 * none. */
bool hotspot_stack_of(int memory, uintptr_t java_thread, uintptr_t *base, uintptr_t *top);
