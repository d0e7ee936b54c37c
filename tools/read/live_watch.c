#include "read/live_watch.h"

#include "cli/message.h"
#include "core/base/clock.h"

#include <sys/param.h>
#include <unistd.h>

#define LISTINGS 20
#define MIN_GAP_US 50000U
#define MAX_GAP_US 500000U

struct listing {
    struct watch *watch;
    struct sighting *first_new;
    uint64_t new_count;
};

static void see(void *context, uint32_t tid)
{
    struct listing *listing = context;
    struct watch *watch = listing->watch;
    struct arena *arena = watch->arena;
    struct sighting *sighting;
    HASH_FIND(hh, watch->sightings, &tid, sizeof tid, sighting);
    if (!sighting) {
        struct sighting seen = {.tid = tid};
        if (!task_name(watch->process, tid, seen.name))
            return;
        sighting = allocated(arena_alloc(arena, sizeof *sighting));
        *sighting = seen;
        HASH_ADD(hh, watch->sightings, tid, sizeof tid, sighting);
        allocated(sighting->hh.tbl);
        if (!listing->new_count++)
            listing->first_new = sighting;
    } else if (sighting->start_us && !sighting->read_again) {
        sighting->read_again = task_name(watch->process, tid, sighting->name);
    }
    sighting->seen_us = watch->now_us;
}

/* New threads are spread over the time since the listing before, or growth would look stepwise. */
static bool list_threads(struct watch *watch, uint64_t now_us)
{
    uint64_t before_us = watch->now_us;
    watch->now_us = now_us;
    struct listing listing = {.watch = watch};
    if (tasks_each(watch->process, see, &listing) < 0)
        return false;
    uint64_t place = 0;
    for (struct sighting *each = listing.first_new; each; each = each->hh.next)
        each->start_us = before_us + (now_us - before_us) * ++place / listing.new_count;
    return true;
}

bool watch_threads(struct watch *watch, uint64_t interval_us)
{
    if (!list_threads(watch, 0))
        return false;
    uint64_t gap_us = MIN(MAX(interval_us / LISTINGS, MIN_GAP_US), MAX_GAP_US);
    uint64_t began_us = clock_us(CLOCK_MONOTONIC);
    while (watch->now_us < interval_us) {
        usleep((useconds_t)MIN(gap_us, interval_us - watch->now_us));
        if (!list_threads(watch, clock_us(CLOCK_MONOTONIC) - began_us))
            return false;
    }
    return true;
}
