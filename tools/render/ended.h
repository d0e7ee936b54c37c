/* Keeps the first few threads that end at each origin while a trace is read, so that a page can
 * show threads of a site that has none left. Its memory is bounded. */
#pragma once

#include "read/trace.h"

#define ENDED_MAX 8192

struct ended_threads {
    struct thread *threads[ENDED_MAX]; /* only `is` is set */
    size_t count;

    /* The rest is its own. */
    uint8_t kept[MAX_ORIGINS];
    uint64_t run_id;
    struct arena *arena;
};

/* Sets the hooks that fill it. */
struct ended_threads *ended_threads_watch(struct trace_hooks *hooks);
void ended_threads_free(struct ended_threads *ended);
