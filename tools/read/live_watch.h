/* Watches the threads of a process come and go, by listing them in /proc again and again. */
#pragma once

#include "core/base/table.h"
#include "core/limits/tasks.h"

struct sighting {
    uint32_t tid;
    char name[TASK_NAME_BYTES];
    bool read_again;   /* a thread is born with its parent's name */
    uint64_t start_us; /* 0 if it was there from the first */
    uint64_t seen_us;  /* when it was last listed */
    UT_hash_handle hh;
};

struct watch {
    struct arena *arena;
    const char *process;        /* "/proc/PID" */
    struct sighting *sightings; /* in order of start */
    uint64_t now_us;            /* of the latest listing; the first is at 0 */
};

/* False if the process ended. */
bool watch_threads(struct watch *watch, uint64_t interval_us);
