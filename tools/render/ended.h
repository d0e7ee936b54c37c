/* Keeps the first few threads that end at each origin while a trace is read, so that a page can
 * show threads of a site that has none left. Its memory is bounded. */
#pragma once

#include "core/model/model.h"

#define ENDED_MAX 8192

/* Zeroed, it is ready. Its owner destroys `arena`. */
struct ended_threads {
    struct thread *threads[ENDED_MAX]; /* only `is` is set */
    size_t count;

    /* The rest is its own. */
    uint8_t kept[MAX_ORIGINS];
    uint64_t run_id;
    uint32_t generation;
    struct arena *arena;
};

void ended_threads_keep(struct ended_threads *ended, const struct model *model,
                        const struct thread *thread);
/* False if they are of an earlier run, or a sweep may since have given their ids to others. */
bool ended_threads_fit(const struct ended_threads *ended, const struct model *model);
