/* What the probes remember about each thread. A state is its thread's own once that runs, and its
 * release, when the thread ends by any means, records the end. Nothing here locks or allocates. */
#pragma once

#include "record/recorder.h"

/* What a Java thread is for. Its parent reads this, to learn which stack built its pool. */
struct assignment {
    uint32_t role, pool, built_stack, built_clock_ms;
    bool carrier; /* of virtual threads */
};

/* A call to Thread.start0 in progress. */
struct java_start {
    uint32_t java_stack;
    struct assignment assignment;
    bool asked; /* the JVM called pthread_create */
    bool created;
    bool waited; /* for the writer to explain its failure */
};

struct thread_state {
    /* From the parent. */
    void *(*routine)(void *);
    void *argument;
    struct record_start start;
    struct assignment assignment; /* its role is 0 if the parent read none */

    struct java_start *starting;
    uint64_t name_hash; /* of the last name that it recorded itself, or 0 */
    uint64_t renamed_ns;
    uint32_t renames;
    struct creation refused; /* and being retried by the JVM */
    int refused_errno;
    uint8_t refusals; /* so far */
    bool creating;    /* inside the pthread_create hook */
    _Atomic uint32_t next_free;
};

bool thread_states_init(void);

/* A zeroed state, or NULL if as many threads are alive as there are states. */
struct thread_state *thread_state_take(void);
/* For a state whose thread never ran. */
void thread_state_give_back(struct thread_state *state);
/* Makes the state the calling thread's, and records that the thread has started. */
void thread_state_enter(struct thread_state *state);

/* The calling thread's state, or NULL. */
struct thread_state *thread_state_current(void);
/* The same while tracing is on, but a thread whose creation was not seen is recorded as found, and
 * gets one. */
struct thread_state *thread_state_if_tracing(void);
/* Records the calling thread as the one that is creating the JVM. */
void thread_state_adopt_main(void);
/* For a thread of the agent's that has announced itself, and is about to attach. */
void thread_state_adopt_agent(void);

/* Whether the calling thread's stack has this much left, as far as is known. */
bool thread_state_has_stack(const struct thread_state *state, size_t bytes);
