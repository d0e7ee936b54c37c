/* What the probes remember about each thread. A slot is its thread's own once that runs, and its
 * release, when the thread ends by any means, records the end. Nothing here locks or allocates. */
#pragma once

#include "record/recorder.h"

#include <jvmti.h>

/* A call to Thread.start0 in progress. */
struct java_start {
    JNIEnv *env;
    jthread thread;
    uint32_t java_stack;
    bool asked; /* the JVM called pthread_create */
    bool created;
    bool waited; /* for the writer to explain its failure */
};

struct slot {
    /* From the parent. */
    void *(*routine)(void *);
    void *argument;
    struct record_start start;
    struct preview *preview; /* until ThreadStart */

    struct java_start *starting;
    uint64_t name_stamp; /* of the last name recorded, or 0 */
    uint64_t renamed_ns;
    uint32_t renames;
    struct creation refused; /* and being retried by the JVM */
    int refused_errno;
    uint8_t refusals; /* so far */
    bool creating;    /* inside the pthread_create hook */
    bool ended;
    _Atomic uint32_t next_free;
};

bool slots_init(void);

/* A zeroed slot, or NULL if as many threads are alive as there are slots. */
struct slot *slot_take(void);
/* For a slot whose thread never ran. */
void slot_give_back(struct slot *slot);
/* Makes the slot the calling thread's, and records that the thread has started. */
void slot_enter(struct slot *slot);
/* Records the end ahead of the release, for a thread that has only its exit left. */
void slot_record_end(struct slot *slot);

/* The calling thread's slot, or NULL. */
struct slot *slot_current(void);
/* The same while tracing is on, but a thread whose creation was not seen is recorded as found, and
 * gets one. */
struct slot *slot_of_traced_thread(void);
/* Records the calling thread as the one that is creating the JVM. */
void slot_adopt_main(void);

/* Whether the calling thread's stack has this much left, as far as is known. */
bool slot_has_stack(const struct slot *slot, size_t bytes);
