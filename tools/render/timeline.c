#include "render/timeline.h"

#include "cli/message.h"
#include "core/limits/limits.h"
#include "render/json.h"

#define NAMED_SERIES 8

struct series {
    const struct site *site;
    uint64_t peak;
    uint64_t live; /* at the moment of the diagnosis */
    uint64_t history[HISTORY_POINTS];
};

static struct series series_of(const struct diagnosis *diagnosis, const struct site *site)
{
    uint32_t history[HISTORY_POINTS];
    site_history(&diagnosis->sites, site, history);
    struct series series = {.site = site, .peak = site->live, .live = site->live};
    for (size_t i = 0; i < HISTORY_POINTS; i++) {
        series.history[i] = history[i];
        series.peak = history[i] > series.peak ? history[i] : series.peak;
    }
    return series;
}

/* Keeps the series with the highest peaks, highest first, and adds up the others in the last. */
static void rank_series(struct series top[NAMED_SERIES + 1], struct series next)
{
    for (size_t i = 0; i < NAMED_SERIES; i++) {
        if (next.peak <= top[i].peak)
            continue;
        struct series displaced = top[i];
        top[i] = next;
        next = displaced;
    }
    struct series *others = &top[NAMED_SERIES];
    others->peak += next.peak;
    others->live += next.live;
    for (size_t i = 0; i < HISTORY_POINTS; i++)
        others->history[i] += next.history[i];
}

/* The history is coarse and may miss the peak, so the moment of the diagnosis is put among its
 * points. */
static json_t *points_json(const struct diagnosis *diagnosis, const uint64_t *history, uint64_t now)
{
    const struct model *model = diagnosis->model;
    json_t *points = allocated(json_array());
    size_t before = 0;
    for (size_t i = 0; i < model->history_count; i++) {
        uint64_t time_us = (i + 1) * model->history_step_us;
        if (time_us < model->since_us)
            continue;
        json_array_append_new(points, json_unsigned(history[i]));
        before += time_us < diagnosis->sites.time_us;
    }
    json_array_insert_new(points, before, json_unsigned(now));
    return points;
}

static json_t *times_json(const struct diagnosis *diagnosis)
{
    uint64_t times_us[HISTORY_POINTS];
    for (size_t i = 0; i < HISTORY_POINTS; i++)
        times_us[i] = (i + 1) * diagnosis->model->history_step_us;
    return points_json(diagnosis, times_us, diagnosis->sites.time_us);
}

static json_t *series_json(const struct diagnosis *diagnosis)
{
    struct series top[NAMED_SERIES + 1] = {0};
    for (size_t i = 0; i < diagnosis->sites.count; i++)
        rank_series(top, series_of(diagnosis, diagnosis->sites.all[i]));
    json_t *array = allocated(json_array());
    for (const struct series *series = top; series < top + COUNT_OF(top); series++) {
        if (!series->peak)
            continue;
        const struct site *site = series->site;
        json_array_append_new(
            array, json_pack("{sososo}", "rank", site ? json_unsigned(site->rank) : json_null(),
                             "label", json_text(site ? site->label : "other sites"), "live",
                             points_json(diagnosis, series->history, series->live)));
    }
    return array;
}

static void add_failures(json_t *array, uint64_t count, uint64_t first_us, uint64_t last_us)
{
    json_array_append_new(array,
                          json_pack("{sososo}", "count", json_unsigned(count), "first_us",
                                    json_unsigned(first_us), "last_us", json_unsigned(last_us)));
}

/* The times of the latest run of failures are exact. Earlier ones are known to a step. */
static json_t *failures_json(const struct model *model)
{
    json_t *array = allocated(json_array());
    uint64_t earlier = model->failures - model->run_failures;
    uint64_t shown = 0;
    for (size_t i = 0; i <= model->history_count; i++) {
        uint64_t so_far = i < model->history_count ? model->failure_history[i] : earlier;
        so_far = so_far < earlier ? so_far : earlier;
        if (so_far <= shown)
            continue;
        uint64_t last_us = (i + 1) * model->history_step_us;
        add_failures(array, so_far - shown, i * model->history_step_us,
                     last_us < model->run_first_us ? last_us : model->run_first_us);
        shown = so_far;
    }
    if (model->run_failures)
        add_failures(array, model->run_failures, model->run_first_us, model->run_last_us);
    return array;
}

/* Any limit, in bytes or shared with other processes, as the threads that this one can have. */
static json_t *limit_json(const struct diagnosis *diagnosis)
{
    const struct limit_verdict *refused = &diagnosis->verdict.limit;
    if (diagnosis->sites.at_failure && refused->max && refused->used)
        return json_pack("{soso}", "name", json_text(limit_row(refused->id)->name), "threads",
                         json_unsigned(diagnosis->sites.live));
    const pb_limits *limits = diagnosis->model->limits;
    if (!limits || !diagnosis->sites.count)
        return json_null();
    const struct site *site =
        diagnosis->verdict.culprit ? diagnosis->verdict.culprit : diagnosis->sites.all[0];
    uint64_t room = limits_room_for_threads(limits, site->stack_bytes);
    if (room > UINT32_MAX)
        return json_null();
    return json_pack("{snso}", "name", "threads", json_unsigned(limits->threads + room));
}

json_t *timeline_json(const struct diagnosis *diagnosis)
{
    return allocated(json_pack("{sosososo}", "times_us", times_json(diagnosis), "series",
                               series_json(diagnosis), "failures", failures_json(diagnosis->model),
                               "limit", limit_json(diagnosis)));
}
