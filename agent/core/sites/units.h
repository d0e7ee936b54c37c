/* How a site's units came to be, and whether they are used. A unit is a pool, or a thread: the
 * thing that would have to be closed. Their times resolve a leak of milliseconds as well as one of
 * weeks, and the site's history tells growth from units that only replace others. */
#pragma once

#include "core/sites/sites.h"

enum units_of {
    UNITS_POOLS,
    UNITS_THREADS,
    UNITS_UNJOINED,
};

struct growth {
    uint32_t count, threads; /* units, and their threads */
    uint32_t timed;          /* those of them whose time of making is known */
    uint32_t occasions;      /* separate times at which these were made; 1 if by one loop */
    uint64_t first_us, last_us;
    uint64_t span_us; /* in which all but the first eighth were made */
    bool ongoing;     /* it has been quiet no longer than its own pace explains */
    double per_minute;
    /* The share of the threads made in the span that came on top of what the site had when the span
     * began, and on top of its highest peak before that. Near 0, they only replace others. */
    double added, added_to_peak;
};

struct units {
    struct growth all;
    struct growth staying; /* those that have outlived what is usual at their origin */
    uint32_t older;        /* the older half, which has had the time to be used again */
    uint32_t older_in_use; /* given work since most of the others were made */
    uint32_t dormant;      /* staying, and have not run in the later half of their lives */
    uint32_t abandoned;    /* dormant, with their work done and none to come */
    /* A thread dump lists only survivors. They are all there ever were if they reach back to when
     * the application began or to the start of their numbering, or if more came between two dumps
     * and none went. It is always true of a trace. */
    bool none_missing;
    uint32_t copies;  /* that have the same number of threads, if most do; else 0 */
    uint32_t ticking; /* staying, and run now and then without being given work */
};

struct units units_measure(const struct sites *sites, const struct site *site, enum units_of what);
