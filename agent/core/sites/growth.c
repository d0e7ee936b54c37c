#include "core/sites/growth.h"

#include "core/sites/internal.h"

#include <sys/param.h>

#define SLICES 16
#define MIN_BUSY_SLICES 4
#define MIN_SUSTAINED_US 200000
#define MIN_SUSTAINED_GAP_US 1000 /* a loop that does nothing but start threads is faster */
#define MIN_PAUSE_US 10000
#define MAX_HICCUP_US 1000000 /* within a step, for class loading or a collection */
#define PAUSES_IN_SPAN 200    /* a gap is a pause if no more than this many fit in the span */
#define MIN_PAUSES 2
#define MIN_STEP_THREADS 2

static void add_presence(const struct model *model, const struct thread *thread, int64_t weight,
                         int64_t changes[HISTORY_POINTS + 1])
{
    uint64_t from = saturating_sub(thread->is.start_us, 1) / model->history_step_us;
    uint64_t to = thread->is.ended ? saturating_sub(thread->is.end_us, 1) / model->history_step_us
                                   : HISTORY_POINTS;
    changes[from < HISTORY_POINTS ? from : HISTORY_POINTS] += weight;
    changes[to < HISTORY_POINTS ? to : HISTORY_POINTS] -= weight;
}

/* The model keeps history by origin, so threads that were placed one by one are moved here. */
static void add_moved_threads(const struct sites *sites, const struct site *site,
                              int64_t changes[HISTORY_POINTS + 1])
{
    for (size_t i = 0; i < site->live; i++)
        if (sites->origins[site->threads[i]->is.origin].site != site)
            add_presence(sites->model, site->threads[i], 1, changes);
    if (!site->lends)
        return;
    model_for_each_thread (sites->model, thread)
        if (is_live(sites, thread) && sites->origins[thread->is.origin].site == site &&
            site_of_thread(sites, thread) != site)
            add_presence(sites->model, thread, -1, changes);
}

void site_history(const struct sites *sites, const struct site *site,
                  uint32_t history[HISTORY_POINTS])
{

    memset(history, 0, HISTORY_POINTS * sizeof *history);
    for (uint32_t next = site->first_origin; next; next = sites->origins[next - 1].next_origin) {
        const uint32_t *points = model_origin(sites->model, next - 1)->history;
        for (size_t i = 0; points && i < sites->model->history_count; i++)
            history[i] += points[i];
    }
    int64_t changes[HISTORY_POINTS + 1] = {0};
    add_moved_threads(sites, site, changes);
    int64_t moved = 0;
    for (size_t i = 0; i < sites->model->history_count; i++) {
        moved += changes[i];
        history[i] = history[i] + moved > 0 ? (uint32_t)(history[i] + moved) : 0;
    }
}

/* When threads could last be had. A leak that filled a limit long ago has not gone quiet. */
static uint64_t last_free_us(const struct sites *sites)
{
    const struct model *model = sites->model;
    if (!sites->at_failure)
        return sites->time_us;
    for (uint32_t i = 0; i < model->history_count; i++)
        if (model->failure_history[i] && i * model->history_step_us < model->run_first_us)
            return i * model->history_step_us;
    return model->run_first_us;
}

static uint64_t gap_before(const struct thread *const *threads, size_t i)
{
    return i ? saturating_sub(threads[i]->is.start_us, threads[i - 1]->is.start_us) : 0;
}

static void measure_pace(const struct thread *const *threads, size_t count, struct growth *growth)
{
    for (size_t i = 0; i < count; i++)
        growth->longest_gap_us = MAX(growth->longest_gap_us, gap_before(threads, i));
    uint64_t hiccup_us = MIN(growth->longest_gap_us / 3, MAX_HICCUP_US);
    uint64_t least_pause_us = MAX(MAX(MIN_PAUSE_US, hiccup_us), growth->span_us / PAUSES_IN_SPAN);
    uint64_t from_us = threads[0]->is.start_us;
    uint64_t paused_us = 0;
    uint32_t pauses = 0;
    uint32_t busy_slices = 0;
    size_t late = 0;
    size_t in_first_step = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t start_us = threads[i]->is.start_us;
        if (gap_before(threads, i) >= least_pause_us) {
            paused_us += gap_before(threads, i);
            in_first_step = pauses++ ? in_first_step : i;
        }
        uint64_t slice = saturating_sub(start_us, from_us) / (growth->span_us / SLICES + 1);
        busy_slices |= 1U << (slice % SLICES);
        late += slice >= SLICES / 2;
    }
    if (pauses >= MIN_PAUSES && count >= (pauses + 1) * MIN_STEP_THREADS &&
        paused_us >= growth->span_us / 4 * 3) {
        growth->steps = pauses + 1;
        growth->step_threads = (count - in_first_step + pauses / 2) / pauses;
    }
    growth->even = __builtin_popcount(busy_slices) > SLICES / 2;
    growth->sustained = __builtin_popcount(busy_slices) >= MIN_BUSY_SLICES && late >= count / 6 &&
                        growth->span_us >= MIN_SUSTAINED_US &&
                        (growth->steps || growth->span_us >= count * MIN_SUSTAINED_GAP_US);
}

static bool start_is_known(const struct model *model, const struct thread *thread)
{
    return !(thread->is.flags & THREAD_OLDER) && thread->is.start_us >= model->since_us;
}

/* The first eighth is left out, so that a few early threads do not stretch a burst. */
static struct growth measure(const struct sites *sites, const struct thread *const *threads,
                             size_t count)
{
    while (count && !start_is_known(sites->model, *threads)) {
        threads++;
        count--;
    }
    struct growth growth = {.count = count, .rising = true};
    if (!count)
        return growth;
    size_t early = count / 8;
    uint64_t last_us = threads[count - 1]->is.start_us;
    growth.first_us = threads[0]->is.start_us;
    growth.span_us = saturating_sub(last_us, threads[early]->is.start_us);
    growth.quiet_us = saturating_sub(last_free_us(sites), last_us);
    measure_pace(threads + early, count - early, &growth);

    /* What came in the first step or moment took no time. */
    uint64_t counted = growth.steps ? growth.step_threads * (growth.steps - 1) : count - early - 1;
    if (growth.span_us)
        growth.per_minute = (double)counted * 60e6 / (double)growth.span_us;
    return growth;
}

struct growth growth_of_threads(const struct sites *sites, const struct site *site)
{
    struct growth growth = measure(sites, site->threads, site->live);
    if (!growth.count || !site->ended)
        return growth;
    const struct model *model = sites->model;
    size_t from = site->live - growth.count + growth.count / 8;
    uint64_t points_before = site->threads[from]->is.start_us / model->history_step_us;
    uint32_t history[HISTORY_POINTS];
    site_history(sites, site, history);
    uint64_t before = 0;
    uint64_t peak_before = 0;
    uint64_t peak = 0;
    for (size_t i = 0; i < model->history_count; i++) {
        before = i < points_before ? history[i] : before;
        peak = history[i] > peak ? history[i] : peak;
        peak_before = i < points_before ? peak : peak_before;
    }
    uint64_t added = site->live - from;
    growth.rising =
        saturating_sub(site->live, peak_before) * 2 >= added && site->live >= peak - peak / 4;
    if (before > from)
        growth.per_minute *= (double)saturating_sub(site->live, before) / (double)added;
    return growth;
}

struct growth growth_of_unjoined(const struct sites *sites, const struct site *site)
{
    return measure(sites, site->threads + site->live, site->unjoined);
}
