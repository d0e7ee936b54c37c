#include "read/live_watch.h"

#include "cli/message.h"
#include "core/base/clock.h"
#include "core/base/saturating.h"
#include "core/limits/procfs.h"

#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#define LISTINGS 20
#define MIN_GAP_US 50000U
#define MAX_GAP_US 500000U

/* When the task started, since boot; 0 if it has gone. That is field 22 of its stat, and field 2 is
 * a name that may hold anything. */
static uint64_t start_of(const char *process, const char *task)
{
    static struct procfs procfs = {.root = ""};
    const char *at = strrchr(procfs_read(&procfs, process, task), ')');
    for (int field = 2; at && field < 22; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) * 1000000 / (uint64_t)sysconf(_SC_CLK_TCK) : 0;
}

static void see(void *context, uint32_t tid)
{
    struct watch *watch = context;
    struct arena *arena = watch->arena;
    struct sighting *sighting;
    HASH_FIND(hh, watch->sightings, &tid, sizeof tid, sighting);
    if (!sighting) {
        char stat[32];
        snprintf(stat, sizeof stat, "task/%u/stat", tid);
        uint64_t start_us = saturating_sub(start_of(watch->process, stat), watch->began_us);
        struct sighting seen = {.tid = tid, .start_us = MIN(start_us, watch->now_us)};
        if (!task_name(watch->process, tid, seen.name))
            return;
        seen.named = seen.start_us + MAX_GAP_US < watch->now_us;
        sighting = allocated(arena_alloc(arena, sizeof *sighting));
        *sighting = seen;
        HASH_ADD(hh, watch->sightings, tid, sizeof tid, sighting);
        allocated(sighting->hh.tbl);
    } else if (!sighting->named) {
        sighting->named = task_name(watch->process, tid, sighting->name);
    }
    sighting->seen_us = watch->now_us;
}

static bool list_threads(struct watch *watch)
{
    watch->now_us = saturating_sub(clock_us(CLOCK_BOOTTIME), watch->began_us);
    watch->listings++;
    return tasks_each(watch->process, see, watch) == 0;
}

bool watch_threads(struct watch *watch, uint64_t interval_us)
{
    watch->began_us = start_of(watch->process, "stat");
    if (!list_threads(watch))
        return false;
    uint64_t gap_us = MIN(MAX(interval_us / LISTINGS, MIN_GAP_US), MAX_GAP_US);
    for (uint64_t end_us = watch->now_us + interval_us; watch->now_us < end_us;) {
        usleep((useconds_t)MIN(gap_us, end_us - watch->now_us));
        if (!list_threads(watch))
            return false;
    }
    return true;
}
