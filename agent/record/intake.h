/* Turns the ring's records into steps and events, adding what only the model knows: a thread's
 * origin, the thread behind a Java id, whether a stack was ever joined. Only the writer calls it.
 */
#pragma once

#include "record/origins.h"
#include "record/ring.h"

#define RECENT_ENDS 1024

struct intake {
    struct journal *journal;
    struct ring *ring;
    uint64_t unnamed; /* what did not fit in a table here, and stale tickets */
    uint32_t starts;
    bool native_started; /* set when a thread starts whose name is still to be read */
    /* These two wait for the writer to gather evidence. A time of 0 means there is none. */
    struct record_failure failure;
    struct record_exit exit;
    struct map absent; /* the Java ids that have not answered the roll call */
    bool roll_call_over;

    /* The rest is the intake's own. */
    struct step step;
    struct map tids_by_java_id;
    struct map joined_early[2]; /* the newer, and the older */
    struct recent_end {
        uint32_t tid, origin;
        uint64_t time_us;
    } recent_ends[RECENT_ENDS];
    struct origins origins;
};

/* Forgets the last run's threads. */
void intake_restart(struct intake *intake);
/* As ring_drain. */
bool intake_drain(struct intake *intake);

/* For what the writer finds out by itself. */
void intake_start(struct intake *intake, const struct record_start *record);
void intake_end(struct intake *intake, const struct thread *thread, uint64_t time_us,
                uint64_t cpu_us);
/* Gives a thread that has no Java name the kernel's, or else the name of its class in the JVM. */
void intake_native_name(struct intake *intake, const struct thread *thread, const char *name,
                        uint64_t time_us);
void intake_failure(struct intake *intake, const struct record_failure *record,
                    const pb_limits *limits);
