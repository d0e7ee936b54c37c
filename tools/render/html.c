#include "render/html.h"

#include "cli/message.h"
#include "core/base/words.h"
#include "render/branches.h"
#include "render/ended.h"
#include "render/frames.h"
#include "render/json.h"
#include "render/thread.h"
#include "render/timeline.h"

#include <time.h>

#define STACKS_BYTES 1700000
#define SITES_BYTES 1600000
#define LIVE_THREADS_BYTES 600000
#define ENDED_THREADS_BYTES 300000

#define DATA_MARK "{{data}}"
#define ESCAPED_ANGLE "\\u003c"

/* The build puts the page together. */
extern const char html_template[];
__asm__(".pushsection .rodata\n"
        "html_template: .incbin \"" HTML_TEMPLATE "\"\n"
        ".byte 0\n"
        ".popsection");

struct html_watch {
    struct ended_threads ended;
    struct peaks peaks;
};

struct page {
    const struct diagnosis *diagnosis;
    json_t *frames;    /* each frame's text, once; stacks are indexes into this */
    json_t *indexes;   /* the same, by text */
    size_t site_count; /* of those on the page */
    int64_t room;      /* bytes that the part being made may still take */
};

/* Charges the value to the part being made. False once that is full. */
static bool fits(struct page *page, json_t *value)
{
    char *json = json_render(json_incref(value), JSON_COMPACT);
    for (const char *at = json; *at; at++)
        page->room -= *at == '<' ? (int64_t)strlen(ESCAPED_ANGLE) : 1;
    free(json);
    return --page->room >= 0;
}

/* Takes over the reference. */
static bool append(struct page *page, json_t *array, json_t *value)
{
    bool appended = fits(page, allocated(value)) && json_array_append(array, value) == 0;
    json_decref(value);
    return appended;
}

/* Replaces each text in an array of frames with its index. */
static json_t *intern(struct page *page, json_t *frames)
{
    for (size_t i = 0; i < json_array_size(frames); i++) {
        json_t *frame = json_array_get(frames, i);
        const char *text = json_string_value(frame);
        if (!json_object_get(page->indexes, text) && append(page, page->frames, json_incref(frame)))
            json_object_set_new(page->indexes, text,
                                json_unsigned(json_array_size(page->frames) - 1));
        json_t *index = json_object_get(page->indexes, text);
        json_array_set(frames, i, index ? index : json_null());
    }
    return frames;
}

static json_t *sites_json(struct page *page)
{
    const struct diagnosis *diagnosis = page->diagnosis;
    json_t *sites = allocated(json_array());
    for (page->room = SITES_BYTES; page->site_count < diagnosis->sites.count; page->site_count++) {
        const struct site *each = diagnosis->sites.all[page->site_count];
        json_t *site = report_site_json(diagnosis, each);
        json_object_set_new(
            site, "routine_jvm",
            json_boolean(kind_is_jvm(each->kind) && each != diagnosis->verdict.culprit));
        double per_minute = json_real_value(json_object_get(site, "growth_per_minute"));
        json_object_set_new(site, "growth", json_text(rate_words(per_minute).text));
        intern(page, json_object_get(site, "frames"));
        intern(page, json_object_get(site, "built_frames"));
        intern(page, json_object_get(json_object_get(site, "activity"), "frames"));
        if (!append(page, sites, site))
            break;
    }
    return sites;
}

static json_t *frames_json(struct page *page, const struct branch *branch, enum branch_stack which)
{
    uint32_t ids[BRANCH_MAX_FRAMES];
    size_t count = branch_frames(page->diagnosis, branch, which, ids);
    return intern(page, json_frames(page->diagnosis->model, ids, count));
}

static json_t *stack_json(struct page *page, const struct branch *branch)
{
    return json_pack("{sososososo}", "rank",
                     branch->site ? json_unsigned(branch->site->rank) : json_null(), "frames",
                     frames_json(page, branch, STACK_STARTED), "built",
                     frames_json(page, branch, STACK_BUILT), "live", json_unsigned(branch->live),
                     "created", json_unsigned(branch->created));
}

/* Those that do not fit are added up in a last one with no site, so that the totals stay true. */
static json_t *stacks_json(struct page *page)
{
    size_t count;
    struct branch *branches = branches_of(page->diagnosis, &count);
    json_t *stacks = allocated(json_array());
    struct branch rest = {0};
    page->room = STACKS_BYTES;
    for (const struct branch *branch = branches; branch < branches + count; branch++) {
        if (page->room > 0 && branch->site->rank < page->site_count &&
            append(page, stacks, stack_json(page, branch)))
            continue;
        rest.live += branch->live;
        rest.created += branch->created;
    }
    if (rest.live || rest.created)
        json_array_append_new(stacks, stack_json(page, &rest));
    free(branches);
    return stacks;
}

/* In the order of readThread in web/common.js. */
static json_t *thread_json(const struct site *site, const pb_thread *thread)
{
    return json_pack("[ooooooos?]", json_unsigned(site->rank), json_text(thread->name),
                     json_unsigned(thread->tid), json_unsigned(thread->java_id),
                     json_unsigned(thread->parent_tid),
                     thread->flags & THREAD_OLDER ? json_null() : json_unsigned(thread->start_us),
                     thread->ended ? json_unsigned(thread->end_us) : json_null(),
                     thread->state ? state_name(thread->state) : NULL);
}

/* No site takes more than half of what is left. Each is told how many of its own fitted. */
static void add_live_threads(struct page *page, json_t *threads, json_t *sites)
{
    page->room = LIVE_THREADS_BYTES;
    for (size_t rank = 0; rank < page->site_count; rank++) {
        const struct site *site = page->diagnosis->sites.all[rank];
        int64_t spared = page->room / 2;
        size_t listed = 0;
        while (listed < site->live && page->room > spared &&
               append(page, threads, thread_json(site, &site->threads[listed]->is)))
            listed++;
        json_object_set_new(json_array_get(sites, rank), "listed_live", json_unsigned(listed));
    }
}

static void add_ended_threads(struct page *page, json_t *threads, const struct ended_threads *ended)
{
    const struct diagnosis *diagnosis = page->diagnosis;
    page->room = ended_threads_fit(ended, diagnosis->model) ? ENDED_THREADS_BYTES : 0;
    for (size_t i = 0; i < ended->count && page->room > 0; i++) {
        const struct thread *thread = ended->threads[i];
        const struct site *site = site_of_thread(&diagnosis->sites, thread);
        bool listed = site->rank < page->site_count && diagnosis->sites.all[site->rank] == site;
        if (listed && thread->is.end_us >= diagnosis->model->since_us &&
            thread->is.end_us <= diagnosis->sites.time_us)
            append(page, threads, thread_json(site, &thread->is));
    }
}

/* The verdict's sentences are in the local time of the export, so the whole page is. An axis cannot
 * jump, so it all goes by the clock and the zone as they were at the verdict's moment. */
static json_t *zone_json(const struct diagnosis *diagnosis)
{
    uint64_t unix_us = process_unix_us(diagnosis->model->process, diagnosis->sites.time_us);
    struct tm local = {.tm_zone = "UTC"};
    localtime_r(&(time_t){(time_t)(unix_us / 1000000)}, &local);
    return json_pack("{sosiso}", "name", json_text(local.tm_zone), "east_seconds",
                     (int)local.tm_gmtoff, "start_unix_us",
                     json_unsigned(saturating_sub(unix_us, diagnosis->sites.time_us)));
}

static json_t *sentence_json(const struct report *report,
                             void (*add)(const struct report *report, struct text *out))
{
    char buffer[REPORT_SENTENCE_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    add(report, &text);
    return json_text(buffer);
}

static json_t *data_json(const struct report *report, const struct html_watch *watch)
{
    struct page page = {.diagnosis = report->diagnosis,
                        .frames = allocated(json_array()),
                        .indexes = allocated(json_object())};
    json_t *data = report_json(&(struct report){report->diagnosis, report->trace, .max_sites = 1});
    json_object_set_new(data, "sites", sites_json(&page));
    json_object_set_new(data, "stacks", stacks_json(&page));
    json_t *threads = allocated(json_array());
    add_live_threads(&page, threads, json_object_get(data, "sites"));
    add_ended_threads(&page, threads, &watch->ended);
    json_object_set_new(data, "threads", threads);
    json_object_set_new(data, "frames", page.frames);
    json_object_set_new(data, "timeline",
                        timeline_json(page.diagnosis, &watch->peaks, report->trace->since_us));
    json_object_set_new(data, "run", sentence_json(report, report_add_run));
    json_object_set_new(data, "cut", sentence_json(report, report_add_cut));
    json_object_set_new(data, "at_failure", json_boolean(page.diagnosis->sites.at_failure));
    json_object_set_new(data, "zone", zone_json(page.diagnosis));
    json_decref(page.indexes);
    return data;
}

static void see_event(void *watch, const struct model *model, const pb_event *event)
{
    peaks_see_event(&((struct html_watch *)watch)->peaks, model, event);
}

static void see_step(void *watch, const struct model *model, const struct step *step)
{
    peaks_see_step(&((struct html_watch *)watch)->peaks, model, step);
}

static void see_end(void *watch, const struct model *model, const struct thread *thread)
{
    ended_threads_keep(&((struct html_watch *)watch)->ended, model, thread);
}

struct html_watch *html_watch(struct trace_hooks *hooks)
{
    struct html_watch *watch = allocated(calloc(1, sizeof *watch));
    *hooks = (struct trace_hooks){
        .on_event = see_event, .on_step = see_step, .on_end = see_end, .context = watch};
    return watch;
}

void html_watch_free(struct html_watch *watch)
{
    arena_destroy(watch->ended.arena);
    free(watch);
}

void html_print(const struct report *report, struct html_watch *watch)
{
    peaks_finish(&watch->peaks, report->diagnosis->model);
    const char *mark = strstr(html_template, DATA_MARK);
    fwrite(html_template, 1, (size_t)(mark - html_template), stdout);
    /* Without a '<', no name can end the script element that holds the data. */
    char *json = json_render(data_json(report, watch), JSON_COMPACT | JSON_REAL_PRECISION(6));
    for (char *rest = json; rest;) {
        fputs(strsep(&rest, "<"), stdout);
        fputs(rest ? ESCAPED_ANGLE : "", stdout);
    }
    free(json);
    fputs(mark + strlen(DATA_MARK), stdout);
}
