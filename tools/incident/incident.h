/* An incident is all that some files say of one JVM. Snapshots are folded into it as they are read,
 * in any order, so memory grows with the threads and not with the dumps. */
#pragma once

#include "incident/jvm_log.h"

/* What stays of a snapshot. */
struct listing {
    struct instant at;
    uint64_t highest_java_id;
    bool whole, has_ages, has_tids;
    struct listing *prev, *next;
    /* Set when the incident is replayed. */
    uint64_t time_us;
    const struct listing *previous_whole, *next_whole;
    uint64_t births, deaths, placed_births, placed_deaths;
};

/* One thread, through all the snapshots that have it. */
struct life {
    struct sighting is; /* the latest that is known of each field, but for the two ages */
    struct listing *first, *last;
    const struct listing *aged, *ended,
        *sampled; /* where its age, its end and its stack are from */
    const struct listing *first_timed, *last_timed; /* where its two CPU times are from */
    uint64_t first_cpu_us;
    uint64_t pool;
    const char *pool_class, *class_name;
    struct life *next;
};

struct incident {
    struct arena *arena;
    const char *name; /* of its first file */
    Threadtrace__Source__Type source;
    struct identity identity;
    struct listing *listings;
    uint32_t snapshots, cut_snapshots;
    bool ends_a_file; /* else it is an earlier run in a log */
    bool assumed;     /* some of its files did not say which JVM they are of */

    struct life *lives, *last_life;
    size_t life_count;
    struct map by_java_id, by_tid, by_name;
    uint64_t pool_count;
    struct map work_by_stack; /* for pools.c */

    struct {
        struct virtual_threads threads;
        const struct listing *listing;
    } first_virtual, last_virtual;

    struct refusals refusals;
    const struct crash *crash;
    const struct listing *crash_listing;
    struct incident *next;
};

/* The incidents in any number of files, in the order in which they were met. */
struct incidents {
    struct stack_table table;
    struct incident *all, *last;
};

struct incidents *incidents_create(void);
void incidents_free(struct incidents *incidents);

/* False, with the cause in `error`, if the incident then has too many threads. */
bool incident_add(struct incident *incident, const struct snapshot *snapshot, struct text *error);

/* `name` must outlive the incidents. */
struct incident *incident_create(struct incidents *incidents, const char *name);
void incident_add_refusals(struct incident *incident, const struct refusals *refusals);

/* The time from one instant to another, if they have a clock in common. */
bool instants_apart(const struct instant *from, const struct instant *to, int64_t *us);
/* Negative if `a` was taken before `b`. */
int listing_compare(const struct listing *a, const struct listing *b);
