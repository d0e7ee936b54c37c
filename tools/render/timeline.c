#include "render/timeline.h"

#include "cli/message.h"
#include "core/limits/limits.h"
#include "render/json.h"

#include <sys/param.h>
#include <utlist.h>

#define NAMED_SERIES 8
#define MAX_POINTS (HISTORY_POINTS + MAX_PEAKS + 1)
#define CHART_BYTES (256UL << 20) /* address space */

/* The live threads of a site, or of several together, at each point. */
struct series {
    const struct site *site;
    struct series *next;
    uint32_t claim; /* to a name and a colour of its own: its peak, and the culprit's is highest */
    uint32_t live[MAX_POINTS];
};

/* Its points are the model's samples from before the segments that were read, then the peaks, and
 * last the end of the trace. */
struct chart {
    const struct diagnosis *diagnosis;
    const struct peaks *peaks;
    size_t first_sample, samples, points;
    uint64_t times_us[MAX_POINTS];

    struct arena *arena;
    struct map by_site;
    struct series *of_sites, jvm, others;
};

static void place_points(struct chart *chart, uint64_t since_us)
{
    const struct model *model = chart->diagnosis->model;
    for (size_t i = 0; i < model->history_count; i++) {
        uint64_t time_us = (i + 1) * model->history_step_us;
        if (time_us < since_us)
            chart->first_sample++;
        else if (time_us < chart->peaks->from_us)
            chart->times_us[chart->points++] = time_us;
    }
    chart->samples = chart->points;
    for (size_t i = 0; i < chart->peaks->count; i++)
        chart->times_us[chart->points++] = chart->peaks->all[i].time_us;
    chart->times_us[chart->points++] = model->now_us;
}

/* When the first shutdown hook was started, or UINT64_MAX. */
static uint64_t hooks_started_us(const struct model *model)
{
    uint64_t first_us = UINT64_MAX;
    for (uint32_t id = 0; id < model->origin_end; id++) {
        const struct origin *origin = model_origin(model, id);
        const pb_stack *stack = model_stack(model, origin->is.java_stack);
        for (size_t i = 0; i < stack->n_frame && origin->totals.created; i++)
            if (!strcmp(model_text(model, model_frame(model, stack->frame[i])->class_name),
                        "java.lang.ApplicationShutdownHooks"))
                first_us = MIN(first_us, origin->totals.first_us);
    }
    return first_us;
}

/* The points of the JVM at work: those before its shutdown hooks, and before the last fall in which
 * it ends its threads. */
static size_t points_before_shutdown(const struct chart *chart)
{
    const struct model *model = chart->diagnosis->model;
    if (!model->exit || !model->exit->vm_death)
        return chart->points;
    const struct peak *peaks = chart->peaks->all;
    uint64_t hooks_us = hooks_started_us(model);
    size_t kept = chart->peaks->count;
    while (kept && peaks[kept - 1].time_us >= hooks_us && !peaks[kept - 1].failures.count)
        kept--;
    while (kept > 1 && peaks[kept - 1].live < peaks[kept - 2].live &&
           !peaks[kept - 1].failures.count)
        kept--;
    return kept > 1 ? chart->samples + kept : chart->points;
}

static struct series *series_of(struct chart *chart, const struct site *site)
{
    if (kind_is_jvm(site->kind) && site != chart->diagnosis->verdict.culprit)
        return &chart->jvm;
    struct series *series = (struct series *)map_get(&chart->by_site, (uintptr_t)site);
    if (series)
        return series;
    series = allocated(arena_alloc(chart->arena, sizeof *series));
    series->site = site;
    allocated(map_set(&chart->by_site, chart->arena, (uintptr_t)site, (uintptr_t)series) ? series
                                                                                         : NULL);
    LL_PREPEND(chart->of_sites, series);
    return series;
}

static void add_origin(struct chart *chart, const struct origin *origin)
{
    uint32_t *live = series_of(chart, site_of_origin(&chart->diagnosis->sites, origin))->live;
    for (size_t i = 0; origin->history && i < chart->samples; i++)
        live[i] += origin->history[chart->first_sample + i];
    for (size_t i = 0; i < chart->peaks->count; i++)
        live[chart->samples + i] += chart->peaks->all[i].live_by_origin[origin->is.id];
    live[chart->samples + chart->peaks->count] += origin->live;
}

/* A thread that was placed by its name or its pool is not at the site of its origin. */
static void move_to_own_site(struct chart *chart, const struct thread *thread)
{
    const struct sites *sites = &chart->diagnosis->sites;
    const struct origin *origin = model_origin(sites->model, thread->is.origin);
    struct series *from = series_of(chart, site_of_origin(sites, origin));
    struct series *to = series_of(chart, site_of_thread(sites, thread));
    for (size_t i = 0; from != to && i < chart->points; i++) {
        bool alive = thread->is.start_us <= chart->times_us[i] &&
                     (!thread->is.ended || chart->times_us[i] < thread->is.end_us);
        if (alive && from->live[i]) {
            from->live[i]--;
            to->live[i]++;
        }
    }
}

static uint32_t highest(const struct chart *chart, const struct series *series)
{
    uint32_t peak = 0;
    for (size_t i = 0; i < chart->points; i++)
        peak = MAX(peak, series->live[i]);
    return peak;
}

static int compare_claims(const struct series *one, const struct series *other)
{
    return (one->claim < other->claim) - (one->claim > other->claim);
}

static void append_series(json_t *array, const struct chart *chart, const struct series *series,
                          const char *label)
{
    if (!highest(chart, series))
        return;
    json_t *live = allocated(json_array());
    for (size_t i = 0; i < chart->points; i++)
        json_array_append_new(live, json_unsigned(series->live[i]));
    json_array_append_new(array,
                          json_pack("{sbsososo}", "jvm", series == &chart->jvm, "rank",
                                    series->site ? json_unsigned(series->site->rank) : json_null(),
                                    "label", json_text(label), "live", live));
}

static json_t *series_json(struct chart *chart)
{
    const struct model *model = chart->diagnosis->model;
    for (uint32_t id = 0; id < model->origin_end; id++)
        if (model->origins[id])
            add_origin(chart, model->origins[id]);
    model_for_each_thread (model, thread)
        move_to_own_site(chart, thread);
    const struct site *culprit = chart->diagnosis->verdict.culprit;
    for (struct series *series = chart->of_sites; series; series = series->next)
        series->claim = series->site == culprit ? UINT32_MAX : highest(chart, series);
    LL_SORT(chart->of_sites, compare_claims);

    json_t *array = allocated(json_array());
    const struct series *series = chart->of_sites;
    for (size_t named = 0; series && named < NAMED_SERIES; named++, series = series->next)
        append_series(array, chart, series, series->site->label);
    for (; series; series = series->next)
        for (size_t i = 0; i < chart->points; i++)
            chart->others.live[i] += series->live[i];
    append_series(array, chart, &chart->others, "other sites");
    append_series(array, chart, &chart->jvm, "the JVM's own");
    return array;
}

static void append_failures(json_t *array, struct failure_span span)
{
    if (span.count)
        json_array_append_new(array, json_pack("{sososo}", "count", json_unsigned(span.count),
                                               "first_us", json_unsigned(span.first_us), "last_us",
                                               json_unsigned(span.last_us)));
}

/* Of the failures in segments that were not read, a checkpoint has the times of the latest run.
 * Those before it are known only to a step of the model's history. */
static json_t *failures_json(const struct model *model, const struct peaks *peaks)
{
    json_t *array = allocated(json_array());
    uint64_t inexact = saturating_sub(peaks->earlier_failures, peaks->earlier_run.count);
    uint64_t shown = 0;
    for (size_t i = 0; i <= model->history_count; i++) {
        uint64_t so_far =
            i < model->history_count ? MIN(model->failure_history[i], inexact) : inexact;
        uint64_t last_us = MIN((i + 1) * model->history_step_us, peaks->earlier_run.first_us);
        append_failures(array, (struct failure_span){saturating_sub(so_far, shown),
                                                     i * model->history_step_us, last_us});
        shown = MAX(shown, so_far);
    }
    append_failures(array, peaks->earlier_run);
    for (size_t i = 0; i < peaks->count; i++)
        append_failures(array, peaks->all[i].failures);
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

json_t *timeline_json(const struct diagnosis *diagnosis, const struct peaks *peaks,
                      uint64_t since_us)
{
    struct chart chart = {
        .diagnosis = diagnosis, .peaks = peaks, .arena = allocated(arena_create(CHART_BYTES))};
    place_points(&chart, since_us);
    size_t all_points = chart.points;
    chart.points = points_before_shutdown(&chart);
    json_t *times = allocated(json_array());
    for (size_t i = 0; i < chart.points; i++)
        json_array_append_new(times, json_unsigned(chart.times_us[i]));
    const pb_source *source = diagnosis->model->source;
    bool only_lists = model_is_from_files(diagnosis->model) && source->type != SOURCE(JFR);
    json_t *timeline =
        json_pack("{sbsb sososososo sb}", "survivors", only_lists, "timed",
                  !only_lists || (source->has_ages && !source->untimed), "times_us", times,
                  "series", series_json(&chart), "failures", failures_json(diagnosis->model, peaks),
                  "limit", limit_json(diagnosis), "sampled_until_us",
                  chart.samples > 1 ? json_unsigned(peaks->from_us) : json_null(),
                  "before_shutdown", chart.points < all_points);
    arena_destroy(chart.arena);
    return allocated(timeline);
}
