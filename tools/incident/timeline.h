/* Puts an incident's snapshots, and the starts and ends of its threads, on the model's clock. */
#pragma once

#include "incident/incident.h"

struct timeline {
    uint64_t start_unix_us; /* of the model's time 0; 0 if no file has a date */
    uint64_t end_us;
    bool has_ages, untimed;
    const struct listing *first;
    const struct listing *with_uptime; /* one that ties the JVM's uptime to this clock, or NULL */
};

/* Sorts and times the listings. Time 0 is the JVM's start if threads have ages, and else the first
 * snapshot. */
struct timeline timeline_make(struct incident *incident);

struct span {
    uint64_t start_us, end_us;
    bool older, ended; /* `older`: it was there at time 0, and for who knows how long before */
};

/* To be called once for each life, in the order in which the threads began. */
struct span timeline_place(const struct life *life);
/* The time of a failure at this uptime, or the end if that is 0 or cannot be placed. */
uint64_t timeline_failure_us(const struct timeline *timeline, uint64_t uptime_us);
