/* The shape of a site's growth, from when its threads started and from its history. Start times
 * resolve a leak of milliseconds as well as one of weeks; the history tells growth from threads
 * that only replace others. */
#pragma once

#include "core/sites/sites.h"

struct growth {
    uint64_t count;    /* threads whose start was seen */
    uint64_t first_us; /* of the earliest of those */
    uint64_t span_us;  /* in which all but the first eighth started */
    uint64_t quiet_us; /* since the latest did */
    uint64_t longest_gap_us;
    uint32_t steps; /* bursts with pauses between them; 0 if it did not grow that way */
    uint64_t step_threads;
    bool sustained; /* over time and without slowing, not in one burst */
    bool even;      /* in most parts of its span */
    bool rising;    /* the threads add to what was there, and the site is at its peak */
    double per_minute;
};

struct growth growth_of_threads(const struct sites *sites, const struct site *site);
struct growth growth_of_unjoined(const struct sites *sites, const struct site *site);
