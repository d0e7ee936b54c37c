/* Watches the threads of a process come and go, by listing them in /proc again and again. */
#pragma once

#include "core/base/table.h"
#include "core/limits/tasks.h"

struct sighting {
    uint32_t tid;
    char name[TASK_NAME_BYTES];
    bool named;        /* a thread is born with its parent's name, and soon takes its own */
    uint64_t start_us; /* to the kernel's tick */
    uint64_t seen_us;  /* when it was last listed */
    UT_hash_handle hh;
};

struct watch {
    struct arena *arena;
    const char *process;        /* "/proc/PID" */
    struct sighting *sightings; /* in order of start */
    uint64_t began_us;          /* when the process did, since boot; other times count from it */
    uint64_t now_us;            /* of the latest listing */
    uint32_t listings;
};

/* False if the process ended. */
bool watch_threads(struct watch *watch, uint64_t interval_us);
