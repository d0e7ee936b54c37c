/* What probes put in the ring. Times are clock_now_ns(). */
#pragma once

#include "core/base/clock.h"
#include "core/format/steps.h"

enum record_type {
    RECORD_EVENT, /* a packed pb_event that needs nothing added */
    RECORD_NATIVE_FRAME,
    RECORD_START,
    RECORD_BIND,
    RECORD_RENAME,
    RECORD_UNBIND,
    RECORD_END,
    RECORD_JOIN,
    RECORD_ACTIVITY,
    /* Thread.join returns before the kernel's thread is gone, and a JVM that exits then may stop it
     * for good. So a Java thread that has no activity between these two marks has ended. */
    RECORD_ROLL_CALL,
    RECORD_ROLL_CALL_OVER,
    RECORD_FAILURE,
    RECORD_EXIT,
};

/* Opens each record from RECORD_START on. */
struct record_head {
    uint64_t time_ns;
    uint64_t java_id; /* finds the thread when tid is 0 */
    uint32_t tid;
};

/* The writer looks up the symbol, which may mean reading the library's file. */
struct record_native_frame {
    uint32_t id, library, build_id;
    uint64_t load_address, offset;
    const char *symbol; /* the writer's */
};

/* A request for a thread, as its parent made it. */
struct creation {
    uint32_t native_stack, java_stack, built_stack, routine, kind;
    uint64_t asked_bytes, guard_bytes;
};

struct stack_range {
    uint64_t address, bytes;
};

struct record_start {
    struct record_head head;
    struct creation creation;
    struct stack_range stack;
    uint64_t pthread, latency_ns;
    uint32_t parent_tid, flags;
};

struct record_bind {
    struct record_head head;
    uint64_t java_thread;
    uint32_t role, pool;
    uint32_t built_clock_ms; /* the low bits of its pool's time of building; 0 if unknown */
    bool surveyed;           /* by another thread, some time after it took this identity */
    char name[];
};

struct record_rename {
    struct record_head head;
    bool native; /* the kernel's name, which a Java name outranks */
    char name[];
};

struct record_end {
    struct record_head head;
    uint64_t cpu_ns;
};

/* pthread_join or pthread_detach, which may come before the thread's own records. */
struct record_join {
    struct record_head head;
    uint64_t pthread;
};

struct record_activity {
    struct record_head head;
    uint32_t state, stack;
    uint64_t tasks;
};

struct record_failure {
    struct record_head head;
    struct creation creation;
    int32_t error, errno_left;
    bool waiting; /* its thread waits, so the limits are still as they were */
};

struct record_exit {
    struct record_head head;
    Threadtrace__Exit__How how;
    int32_t status;
    bool vm_death;
};
