#include "core/sites/units.h"

#include "core/limits/budget.h"
#include "core/sites/internal.h"

#include <stdlib.h>
#include <sys/param.h>

/* A loop that does nothing else makes a unit, and starts each of its threads, within these times.
 */
#define LOOP_GAP_US 2500
#define THREAD_START_US 500
/* Nor does a busy machine often hold it up for this long. */
#define STALL_US 100000
/* From the last start to the end of a trace that was stopped right then. */
#define EXIT_SLACK_US 250000
#define QUIET_GAPS 4
/* The tasks for which a pool was built are done by then. */
#define FIRST_TASKS_US 2000000

/* If a limit is full now, when the program's latest thread started; else now. */
static uint64_t filled_us(const struct sites *sites)
{
    const struct model *model = sites->model;
    const struct thread *latest = model->threads ? model->threads->prev : NULL;
    while (latest && latest != model->threads && (latest->is.ended || kind_is_jvm(latest->is.kind)))
        latest = latest->prev;
    bool full = latest && model->limits &&
                limits_room_for_threads(model->limits, latest->is.stack_bytes) <= FULL_WITH_ROOM;
    return full ? latest->is.start_us : sites->time_us;
}

/* When threads could last be had. A leak that filled a limit long ago has not gone quiet. */
static uint64_t last_free_us(const struct sites *sites)
{
    const struct model *model = sites->model;
    if (!sites->at_failure)
        return filled_us(sites);
    for (uint32_t i = 0; model->failures > model->run_failures && i < model->history_count; i++)
        if (model->failure_history[i] && i * model->history_step_us < model->run_first_us)
            return i * model->history_step_us;
    return model->run_first_us;
}

static bool is_dormant(const struct sites *sites, const pb_thread *is)
{
    return is->ran_us && is->ran_us <= is->start_us / 2 + sites->time_us / 2;
}

/* A scheduler's worker waits for its next task, and a consumer on a queue or a socket. */
static bool has_finished(const struct sites *sites, const struct site *site,
                         const struct thread *thread)
{
    if (!thread->is.pool)
        return thread->is.state & STATE_WAITING &&
               !sign_depth(sites->model, thread->is.stack, SIGN_QUEUE);
    return site->pool_kind == POOL_TIMER || (site->pool_kind == POOL_PLAIN && thread->is.tasks > 1);
}

static struct unit new_unit(const struct sites *sites, const struct site *site, uint32_t index,
                            bool of_pool)
{
    const struct thread *thread = site->threads[index];
    const pb_thread *is = &thread->is;
    uint64_t made_us = of_pool && is->built_ms ? (is->built_ms - 1) * 1000 : is->start_us;
    return (struct unit){.key = made_us,
                         .first = index,
                         .timed = !(is->flags & THREAD_OLDER) && made_us >= sites->model->since_us,
                         .stays = thread_stays(sites, thread),
                         .dormant = true,
                         .finished = is_dormant(sites, is) && has_finished(sites, site, thread)};
}

/* Fills sites.units, oldest first. */
static uint32_t list_units(const struct sites *sites, const struct site *site, enum units_of what)
{
    uint32_t from = what == UNITS_UNJOINED ? (uint32_t)site->live : 0;
    uint32_t to = (uint32_t)(site->live + (what == UNITS_UNJOINED ? site->unjoined : 0));
    uint32_t count = 0;
    for (uint32_t i = from; i < to; i++) {
        struct pool *pool = what == UNITS_POOLS ? pool_of(sites, site->threads[i]) : NULL;
        if (what == UNITS_POOLS && !pool)
            continue;
        if (!pool || !pool->unit)
            sites->units[count++] = new_unit(sites, site, i, pool);
        if (pool && !pool->unit)
            pool->unit = count;
        struct unit *unit = &sites->units[(pool ? pool->unit : count) - 1];
        const pb_thread *is = &site->threads[i]->is;
        unit->threads++;
        unit->dormant &= is_dormant(sites, is);
        unit->watched |= is->runs > 1;
        /* A scheduler's and a timer's tasks come again by themselves, whoever has forgotten them.
         */
        enum pool_kind kind = is->used_us ? pool_kind_of(sites->model, is) : POOL_PLAIN;
        if (kind != POOL_SCHEDULER && kind != POOL_TIMER)
            unit->used_us = MAX(unit->used_us, is->used_us);
    }
    for (uint32_t i = 0; what == UNITS_POOLS && i < count; i++)
        pool_of(sites, site->threads[sites->units[i].first])->unit = 0;
    qsort(sites->units, count, sizeof *sites->units, unit_compare);
    return count;
}

/* `threads` were made from `from_us` on. For units that stay, the lowest point since then stands
 * for what the site had, so that a daily cycle beside them hides nothing. */
static void compare_with_history(const struct sites *sites, const struct site *site,
                                 uint64_t from_us, uint32_t threads, bool staying,
                                 struct growth *growth)
{
    const struct model *model = sites->model;
    uint32_t history[HISTORY_POINTS];
    site_history(sites, site, history);
    uint64_t base = 0, peak_before = 0, peak = site->live;
    for (size_t i = 0; i < model->history_count && i < sites->time_us / model->history_step_us;
         i++) {
        bool before = i < from_us / model->history_step_us;
        base = before || (staying && history[i] < base) ? history[i] : base;
        if (before)
            peak_before = MAX(peak_before, history[i]);
        else if (staying)
            peak = MAX(peak, history[i]);
    }
    uint64_t now = staying ? growth->threads : site->live;
    growth->added = MIN((double)saturating_sub(now, base) / threads, 1);
    growth->added_to_peak = MIN((double)saturating_sub(peak, peak_before) / threads, growth->added);
    growth->per_minute *= growth->added;
}

/* A busy machine breaks one loop into pieces too. But separate calls make pieces of equal size, or
 * come from different threads, or lie far apart. */
static uint32_t count_occasions(const struct site *site, const struct unit *units, uint32_t count)
{
    uint32_t pieces = 1, surely_apart = 1, size = 1, previous_size = 0, in_equal_pieces = 0;
    for (uint32_t i = 1; i <= count; i++, size++) {
        if (i < count) {
            const pb_thread *is = &site->threads[units[i].first]->is;
            uint64_t waited_us = (is->built_ms ? 0 : is->latency_us) +
                                 (units[i - 1].threads - 1ULL) * THREAD_START_US;
            uint64_t gap_us = saturating_sub(units[i].key - units[i - 1].key, waited_us);
            if (gap_us < LOOP_GAP_US)
                continue;
            pieces++;
            surely_apart += gap_us >= STALL_US ||
                            is->parent_tid != site->threads[units[i - 1].first]->is.parent_tid;
        }
        in_equal_pieces += size == previous_size ? size : 0;
        previous_size = size;
        size = 0;
    }
    return in_equal_pieces * 3 >= count ? pieces : surely_apart;
}

/* The first eighth is left out of the span, so that a few early units do not stretch a burst. */
static void measure_pace(const struct sites *sites, const struct unit *units, uint64_t delay_us,
                         struct growth *growth)
{
    const struct unit *from = units + growth->timed / 8, *last = units + growth->timed - 1;
    /* Once a limit is full, the pace is that at which places come free. */
    uint64_t free_us = last_free_us(sites);
    while (from[last > from].key <= free_us && last->key > free_us)
        last--;
    uint64_t longest_gap_us = 0;
    uint32_t late = 0;
    growth->span_us = last->key - from->key;
    for (const struct unit *unit = from + 1; unit <= last; unit++) {
        longest_gap_us = MAX(longest_gap_us, unit->key - unit[-1].key);
        late += unit->key - from->key >= growth->span_us / 2;
    }
    uint64_t quiet_us = saturating_sub(saturating_sub(free_us, growth->last_us), delay_us);
    bool tails_off = growth->occasions > 1 && late < (last - from) / 7;
    growth->ongoing = growth->timed > 1 && !tails_off &&
                      (quiet_us <= MAX(EXIT_SLACK_US, growth->span_us / 4) ||
                       quiet_us / QUIET_GAPS <= longest_gap_us);
    /* What came at the first occasion took no time. */
    uint32_t steps = growth->occasions > 1 ? growth->occasions : growth->timed;
    double each = (double)growth->threads / growth->count;
    double made = each * MAX((double)(last - from) + 1 - (double)growth->timed / steps, 0);
    growth->per_minute = growth->span_us ? made * 60e6 / (double)growth->span_us : 0;
}

/* Moves the units that it measures to the front of sites.units, in their order. */
static struct growth measure(const struct sites *sites, const struct site *site, uint32_t count,
                             bool staying)
{
    struct growth growth = {.added = 1, .added_to_peak = 1};
    struct unit *units = sites->units;
    for (uint32_t i = 0; i < count; i++) {
        if (staying && !units[i].stays)
            continue;
        growth.count++;
        growth.threads += units[i].threads;
        if (!units[i].timed)
            continue;
        struct unit displaced = units[growth.timed];
        units[growth.timed++] = units[i];
        units[i] = displaced;
    }
    if (!growth.timed)
        return growth;
    growth.first_us = units[0].key;
    growth.last_us = units[growth.timed - 1].key;
    growth.occasions = count_occasions(site, units, growth.timed);
    /* A unit is known to stay only some time after it was made. */
    uint64_t delay_us = growth.count < count ? 4 * (site->lifetime_us / MAX(site->ended, 1)) : 0;
    measure_pace(sites, units, delay_us, &growth);
    uint32_t in_span = 0;
    for (uint32_t i = growth.timed / 8; i < growth.timed; i++)
        in_span += units[i].threads;
    if (site->ended && site->live >= site->unjoined)
        compare_with_history(sites, site, units[growth.timed / 8].key, in_span, staying, &growth);
    return growth;
}

/* Work that ends soon after a unit was made may be what it was made for. */
static bool is_in_use(const struct sites *sites, const struct unit *unit, uint32_t count)
{
    uint64_t most_made_us = sites->units[count / 4 * 3].key,
             all_made_us = sites->units[count - 1].key;
    return unit->used_us && unit->used_us >= most_made_us &&
           (unit->used_us >= unit->key / 2 + sites->time_us / 2 ||
            unit->used_us >= all_made_us + FIRST_TASKS_US);
}

static bool none_missing(const struct sites *sites, const struct site *site,
                         const struct growth *all)
{
    const pb_source *source = sites->model->source;
    if (source->type == SOURCE(TRACE) || source->type == SOURCE(JFR) || !all->timed)
        return true;
    const pb_thread *early = &site->threads[sites->units[all->timed / 8].first]->is;
    const pb_thread *last = &site->threads[sites->units[all->timed - 1].first]->is;
    uint64_t low = name_number(early->name), high = name_number(last->name);
    bool grew_between =
        source->snapshots > 1 && !site->ended && (all->timed < all->count || all->ongoing);
    return grew_between || (low <= all->count && high >= low + all->timed / 2) ||
           all->span_us * 2 >= saturating_sub(sites->time_us, MIN(sites->began_us, all->first_us));
}

/* Only a size that most units have can outlast being paired off against the others. */
static uint32_t count_copies(const struct unit *units, uint32_t count)
{
    uint32_t size = 0, lead = 0, copies = 0;
    for (uint32_t i = 0; i < count; i++) {
        size = lead ? size : units[i].threads;
        lead = units[i].threads == size ? lead + 1 : lead - 1;
    }
    for (uint32_t i = 0; i < count; i++)
        copies += units[i].threads == size;
    return copies * 2 > count ? copies : 0;
}

struct units units_measure(const struct sites *sites, const struct site *site, enum units_of what)
{
    uint32_t count = list_units(sites, site, what);
    struct units units = {.older = count / 2, .copies = count_copies(sites->units, count)};
    for (uint32_t i = 0; i < count; i++) {
        const struct unit *unit = &sites->units[i];
        units.older_in_use += i < units.older && is_in_use(sites, unit, count);
        units.dormant += unit->stays && unit->dormant;
        units.abandoned += unit->stays && unit->dormant && unit->finished;
        units.ticking +=
            unit->stays && !unit->dormant && unit->watched && !is_in_use(sites, unit, count);
    }

    units.all = measure(sites, site, count, false);
    units.none_missing = none_missing(sites, site, &units.all);
    units.staying = measure(sites, site, count, true);
    return units;
}
