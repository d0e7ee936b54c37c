#include "incident/timeline.h"

#include "core/base/saturating.h"

#include <sys/param.h>
#include <utlist.h>

#define MADE_UP_GAP_US 1000000
#define MAX_LOOK_BACK 8
/* About 3,000 years. */
#define LATEST_US 100000000000000000U

static void time_listing(struct timeline *timeline, const struct listing *first,
                         struct listing *listing)
{
    const struct listing *earlier = listing;
    for (int i = 0; i < MAX_LOOK_BACK && earlier != first; i++) {
        earlier = earlier->prev;
        int64_t us;
        if (instants_apart(&earlier->at, &listing->at, &us)) {
            listing->time_us = earlier->time_us + (uint64_t)MAX(us, 0);
            listing->time_us = MIN(MAX(listing->time_us, listing->prev->time_us + 1), LATEST_US);
            return;
        }
    }
    /* The header of a crash in a log has no time, but no threads either. */
    bool matters = listing != first && listing->whole;
    listing->time_us =
        listing == first ? 0 : listing->prev->time_us + (matters ? MADE_UP_GAP_US : 0);
    timeline->untimed |= matters;
}

static void link_whole_listings(struct listing *first)
{
    struct listing *whole = NULL;
    for (struct listing *each = first; each; each = each->next) {
        each->previous_whole = whole;
        each->births = each->deaths = each->placed_births = each->placed_deaths = 0;
        whole = each->whole ? each : whole;
    }
    whole = NULL;
    for (struct listing *each = first ? first->prev : NULL; each;
         each = each == first ? NULL : each->prev) {
        each->next_whole = whole;
        whole = each->whole ? each : whole;
    }
}

struct timeline timeline_make(struct incident *incident)
{
    struct timeline timeline = {0};
    DL_SORT(incident->listings, listing_compare);
    uint64_t before_first_us = 0;
    for (struct listing *each = incident->listings; each; each = each->next) {
        time_listing(&timeline, incident->listings, each);
        timeline.has_ages |= each->has_ages;
        if (each->has_ages && !before_first_us)
            before_first_us = saturating_sub(each->at.uptime_us, each->time_us);
    }
    for (struct listing *each = incident->listings; each; each = each->next) {
        timeline.end_us = each->time_us += before_first_us;
        if (each->at.uptime_us)
            timeline.with_uptime = each;
        if (each->at.unix_us && (!timeline.start_unix_us || each->at.zoned))
            timeline.start_unix_us = saturating_sub(each->at.unix_us, each->time_us);
    }
    timeline.first = incident->listings;
    link_whole_listings(incident->listings);
    for (const struct life *life = incident->lives; life; life = life->next) {
        life->first->births += !life->aged;
        life->last->deaths += !life->ended;
    }
    return timeline;
}

/* Threads that came or went between two snapshots are spread over that time. If all did so at one
 * moment, growth would look stepwise and churn like a burst. */
static uint64_t spread(const struct listing *from, const struct listing *to, uint64_t place,
                       uint64_t count)
{
    return from->time_us + 1 +
           (uint64_t)((double)saturating_sub(to->time_us, from->time_us + 1) * (double)place /
                      (double)(count + 1));
}

/* The listing if it would have had the thread, else NULL. A dump that is made in Java has no tids,
 * and leaves out the JVM's own threads, which have no stacks. */
static const struct listing *if_it_shows(const struct listing *listing, const struct life *life)
{
    bool jvms_own = life->is.tid && !life->is.stack && !life->is.creation_stack && life->is.address;
    return listing && (listing->has_tids || !jvms_own) ? listing : NULL;
}

struct span timeline_place(const struct life *life)
{
    struct listing *first = life->first, *last = life->last;
    struct span span = {.ended = life->ended || if_it_shows(last->next_whole, life)};
    if (life->aged)
        span.start_us = saturating_sub(life->aged->time_us, life->is.age_us);
    else if (if_it_shows(first->previous_whole, life))
        span.start_us = spread(first->previous_whole, first, ++first->placed_births, first->births);
    else
        span.older = true;
    if (life->ended)
        span.end_us = saturating_sub(life->ended->time_us, life->is.ended_ago_us);
    else if (span.ended)
        span.end_us = spread(last, last->next_whole, ++last->placed_deaths, last->deaths);
    span.end_us = MAX(span.end_us, span.start_us);
    return span;
}

/* Starts that are only spread over a gap cannot be set against a time within it. */
uint64_t timeline_failure_us(const struct timeline *timeline, uint64_t uptime_us)
{
    const struct listing *known = timeline->with_uptime;
    if (!uptime_us || !known)
        return timeline->end_us;
    uint64_t time_us = saturating_sub(known->time_us + uptime_us, known->at.uptime_us);
    const struct listing *next = timeline->first;
    while (next && (!next->whole || next->time_us < time_us))
        next = next->next;
    return next && !next->has_ages ? next->time_us : time_us;
}
