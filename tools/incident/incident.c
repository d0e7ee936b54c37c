#include "incident/incident.h"

#include "core/base/words.h"
#include "incident/maps.h"
#include "incident/pools.h"

#include <sys/param.h>
#include <utlist.h>

/* Address space. */
#define INCIDENTS_BYTES (2UL << 30)
/* No two time zones are closer than this. */
#define LEAST_ZONE_STEP_US (15 * 60 * 1000000LL)

struct incidents *incidents_create(void)
{
    struct arena *arena = allocated(arena_create(INCIDENTS_BYTES));
    struct incidents *incidents = allocated(arena_alloc(arena, sizeof *incidents));
    incidents->table.arena = arena;
    return incidents;
}

void incidents_free(struct incidents *incidents)
{
    if (incidents)
        arena_destroy(incidents->table.arena);
}

struct incident *incident_create(struct incidents *incidents, const char *name)
{
    struct arena *arena = incidents->table.arena;
    struct incident *incident = allocated(arena_alloc(arena, sizeof *incident));
    *incident = (struct incident){.arena = arena, .name = name, .source = SOURCE(LOG)};
    *(incidents->last ? &incidents->last->next : &incidents->all) = incident;
    return incidents->last = incident;
}

bool instants_apart(const struct instant *from, const struct instant *to, int64_t *us)
{
    if (from->uptime_us && to->uptime_us) {
        *us = (int64_t)(to->uptime_us - from->uptime_us);
        return true;
    }
    *us = (int64_t)(to->unix_us - from->unix_us);
    return from->unix_us && to->unix_us &&
           (from->zoned == to->zoned || llabs(*us) < LEAST_ZONE_STEP_US);
}

/* Java ids only rise, so they order the dumps that no clock does. */
int listing_compare(const struct listing *a, const struct listing *b)
{
    int64_t us;
    if (instants_apart(&a->at, &b->at, &us) && us)
        return us > 0 ? -1 : 1;
    if (!a->highest_java_id || !b->highest_java_id)
        return !a->highest_java_id - !b->highest_java_id; /* an hs_err file is the last word */
    return (a->highest_java_id > b->highest_java_id) - (a->highest_java_id < b->highest_java_id);
}

static struct life *life_at(const struct map *map, uint64_t key)
{
    return key ? (struct life *)map_get(map, key) : NULL;
}

/* An hs_err file has no Java ids, and some dumps have nothing else. Between those only the name is
 * left. The kernel gives a tid out again. */
static struct life *find_life(const struct incident *incident, const struct sighting *seen,
                              const struct listing *listing)
{
    struct life *life = life_at(&incident->by_java_id, seen->java_id);
    if (life)
        return life;
    life = life_at(&incident->by_tid, seen->tid);
    if (life && !(life->is.java_id && seen->java_id))
        return life;
    life = life_at(&incident->by_name, (uintptr_t)seen->name);
    if (!life || life->last == listing || (life->is.java_id && seen->java_id))
        return NULL;
    return life->is.tid && seen->tid ? NULL : life;
}

#define KEEP(field)                                                                                \
    if (seen->field && (newer || !life->is.field))                                                 \
    life->is.field = seen->field

static void update_life(struct life *life, const struct sighting *seen, struct listing *listing)
{
    bool newer = !life->last || listing_compare(life->last, listing) <= 0;
    if (newer)
        life->last = listing;
    if (!life->first || listing_compare(listing, life->first) < 0)
        life->first = listing;
    if (seen->state && (!life->sampled || listing_compare(life->sampled, listing) <= 0)) {
        life->sampled = listing;
        life->is.state = seen->state;
        life->is.stack = seen->stack;
    }
    if (seen->age_us && (!life->aged || seen->creation_stack)) {
        life->aged = listing;
        life->is.age_us = seen->age_us;
    }
    if (seen->cpu_us && (!life->first_timed || listing_compare(listing, life->first_timed) < 0)) {
        life->first_timed = listing;
        life->first_cpu_us = seen->cpu_us;
    }
    if (seen->cpu_us > life->is.cpu_us)
        life->last_timed = listing;
    life->is.cpu_us = MAX(life->is.cpu_us, seen->cpu_us);
    if (seen->ended_ago_us) {
        life->ended = listing;
        life->is.ended_ago_us = seen->ended_ago_us;
    }
    if (!life->is.name || (newer && !seen->not_java && !seen->creation_stack))
        life->is.name = seen->name;
    KEEP(creation_stack);
    KEEP(java_id);
    KEEP(address);
    KEEP(stack_bytes);
    KEEP(tid);
    KEEP(parent_tid);
    KEEP(priority);
    KEEP(daemon);
    KEEP(not_java);
}

static void index_life(struct incident *incident, struct map *map, uint64_t key, struct life *life)
{
    if (key)
        map_put(map, incident->arena, key, (uintptr_t)life);
}

static struct life *add_sighting(struct incident *incident, const struct sighting *seen,
                                 struct listing *listing)
{
    struct life *life = find_life(incident, seen, listing);
    if (!life) {
        life = allocated(arena_alloc(incident->arena, sizeof *life));
        *(incident->last_life ? &incident->last_life->next : &incident->lives) = life;
        incident->last_life = life;
        incident->life_count++;
    }
    update_life(life, seen, listing);
    index_life(incident, &incident->by_java_id, seen->java_id, life);
    index_life(incident, &incident->by_tid, seen->tid, life);
    if (!seen->java_id || !seen->tid)
        index_life(incident, &incident->by_name, (uintptr_t)seen->name, life);
    return life;
}

static struct listing *add_listing(struct incident *incident, const struct snapshot *snapshot)
{
    struct listing *listing = allocated(arena_alloc(incident->arena, sizeof *listing));
    *listing = (struct listing){.at = snapshot->at, .whole = snapshot->whole};
    for (size_t i = 0; i < snapshot->count; i++) {
        listing->highest_java_id = MAX(listing->highest_java_id, snapshot->threads[i].java_id);
        listing->has_tids |= snapshot->threads[i].tid != 0;
        listing->has_ages |= snapshot->threads[i].age_us != 0;
    }
    DL_APPEND(incident->listings, listing);
    return listing;
}

static void add_virtual_threads(struct incident *incident, const struct snapshot *snapshot,
                                const struct listing *listing)
{
    __typeof__(incident->last_virtual) seen = {snapshot->virtual_threads, listing};
    if (!incident->first_virtual.listing)
        incident->first_virtual = incident->last_virtual = seen;
    else if (listing_compare(listing, incident->first_virtual.listing) < 0)
        incident->first_virtual = seen;
    else if (listing_compare(incident->last_virtual.listing, listing) <= 0)
        incident->last_virtual = seen;
}

static void add_identity(struct identity *known, const struct identity *seen)
{
    known->anchor_tid = known->anchor ? known->anchor_tid : seen->anchor_tid;
    known->anchor = known->anchor ? known->anchor : seen->anchor;
    known->pid = known->pid ? known->pid : seen->pid;
    known->version = known->version ? known->version : seen->version;
}

bool incident_add(struct incident *incident, const struct snapshot *snapshot, struct text *error)
{
    struct listing *listing = add_listing(incident, snapshot);
    add_identity(&incident->identity, &snapshot->identity);
    incident->source = MAX(incident->source, snapshot->source);
    incident->snapshots += snapshot->count && snapshot->source != SOURCE(JFR);
    incident->cut_snapshots += snapshot->cut;
    if (snapshot->lists_virtual)
        add_virtual_threads(incident, snapshot, listing);
    if (snapshot->crash && !(incident->crash && incident->crash->limits)) {
        incident->crash = snapshot->crash;
        incident->crash_listing = listing;
    }
    struct life **lives = allocated(calloc(snapshot->count + 1, sizeof *lives));
    for (size_t i = 0; i < snapshot->count; i++)
        lives[i] = add_sighting(incident, &snapshot->threads[i], listing);
    pools_from_snapshot(incident, snapshot, lives);
    free(lives);
    if (snapshot->overflowed || incident->life_count > MAX_THREADS)
        text_add(error, "has more than %s threads", count_words(MAX_THREADS).text);
    return !error->length;
}

void incident_add_refusals(struct incident *incident, const struct refusals *refusals)
{
    for (size_t i = 0; i < refusals->count; i++)
        refusals_add(&incident->refusals, refusals->all[i]);
}
