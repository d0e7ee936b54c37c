/* What a parser makes of one thread dump, hs_err report or recording: a JVM at one moment. */
#pragma once

#include "core/base/map.h"
#include "core/base/saturating.h"
#include "core/base/text.h"
#include "incident/stacks.h"

#define MAX_THREADS 2000000U /* OS threads of one JVM, ended ones included */
#define MAX_VIRTUAL_GROUPS 10
#define MAX_CRASH_FLAGS 5

/* A time, by whichever clocks a file has. 0 is unknown. */
struct instant {
    uint64_t uptime_us, unix_us;
    bool zoned; /* else the file named no zone, and `unix_us` assumes ours */
};

/* One thread. Whatever the file does not say is 0 or NULL. */
struct sighting {
    const char *name;
    const struct stack *stack, *creation_stack;
    uint64_t java_id, address;
    uint64_t age_us, ended_ago_us; /* before the snapshot; at least 1 if known */
    uint64_t cpu_us, stack_bytes;
    uint64_t waits_on, container; /* hashes of the object that it waits on, and of its executor */
    uint32_t tid, parent_tid, state, priority;
    bool daemon, is_virtual;
    bool not_java; /* one of the JVM's own that runs no Java */
};

/* Virtual threads that have one stack. */
struct virtual_group {
    const struct stack *stack;
    const char *name; /* of one of them */
    uint32_t state;
    uint64_t count;
    struct virtual_group *next;
};

struct virtual_threads {
    struct virtual_group *groups;
    struct map by_stack;
    uint64_t count;
};

/* Starts that failed in one way. */
struct refusal {
    const struct stack *stack;
    uint32_t kind;
    int32_t error;
    uint64_t asked_bytes, guard_bytes, count;
    uint64_t last_uptime_us;
};

struct crash {
    Threadtrace__Source__Crash type;
    const char *text;
    uint64_t asked_bytes;
    struct refusal refusal;  /* its count is 0 if the report shows none */
    const pb_limits *limits; /* NULL if only the report's header was there */
    pb_flag flags[MAX_CRASH_FLAGS];
    size_t flag_count;
};

/* What tells one JVM from another. */
struct identity {
    uint64_t anchor;     /* the address of a thread that lasts as long as the JVM */
    uint64_t anchor_tid; /* which, unlike the address, differs without address randomization */
    uint32_t pid;
    const char *version;
};

struct snapshot {
    Threadtrace__Source__Type source;
    struct identity identity;
    struct instant at;
    bool whole;         /* a thread that is not in it was not there */
    bool cut;           /* it should have been whole */
    bool lists_virtual; /* its form is one that lists virtual threads */
    bool overflowed;    /* it has more than MAX_THREADS */
    struct sighting *threads;
    size_t count, capacity;
    struct virtual_threads virtual_threads;
    const struct crash *crash;
};

/* Adds a thread whose name is `length` bytes of `name`. The snapshot's `threads` are malloc'ed. */
void snapshot_add(struct snapshot *snapshot, struct stack_table *table, struct sighting thread,
                  const char *name, size_t length);

/* JVMTI's bits for a text that begins with a Thread.State, and may go on " (sleeping)". */
uint32_t thread_state_of(const char *text);
/* A hash of "<0x00f1>", "Lock@1a2b" or another name of an object; never 0. */
uint64_t object_key(const char *text, size_t length);
/* The same for what a thread waits on, but 0 for a lock: only a queue tells pools apart. */
uint64_t blocker_key(const char *text, size_t length);
/* Sets the instant's `unix_us` from "2026-03-01 14:02:11", with or without a T and a zone. */
bool instant_read_date(struct instant *instant, const char *text);
