/* A site's live threads over time. */
#include "core/sites/internal.h"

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
