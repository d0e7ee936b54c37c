/* The exports of real JVMs' traces, in the programs that people open them with. */
#include "support/harness.h"
#include "support/viewers.h"

#define HOSTILE_NAME "</script><img src=x onerror=alert(1)><!--<script>"
#define LEAK_SITE "gallery.Gallery.exportReport("
#define CHURN_SITE "gallery.Gallery.serveRequest("

static json_t *trace_healthy_run(void)
{
    process_succeed(java_start((struct java){.main = ARGS("gallery.Gallery")}));
    return report_of(trace_path());
}

static json_t *trace_leak(void)
{
    process_succeed(java_start((struct java){.main = ARGS("gallery.Gallery", "leak"),
                                             .flags = ARGS("-XX:ActiveProcessorCount=2"),
                                             .prefix = as_user_with_nproc(own_user(), 150)}));
    return report_of(trace_path());
}

static void assert_table_matches(json_t *rows, json_t *sites)
{
    cr_assert_eq(json_array_size(rows), json_array_size(sites));
    for (size_t i = 0; i < json_array_size(sites); i++) {
        json_t *row = json_array_get(rows, i);
        json_t *site = json_array_get(sites, i);
        cr_assert_str_eq(json_text_at(row, "label"), json_text_at(site, "label"));
        cr_assert_eq(json_int_at(row, "live"), json_int_at(site, "live"));
        cr_assert_eq(json_int_at(row, "created"), json_int_at(site, "created"));
    }
}

static json_t *assert_page_matches(json_t *report, const char *search)
{
    json_t *page =
        page_shows(exported("page.html", ARGS("--format", "html", trace_path())), search);
    json_t *sites = json_at(report, "sites");
    cr_assert_str_eq(json_text_at(page, "headline"), json_text_at(report, "verdict.headline"));
    assert_table_matches(json_at(page, "table.byLive"), sites);
    assert_contains(json_text_at(page, "table.byCreated.0.label"), CHURN_SITE);
    cr_assert_str_eq(json_text_at(page, "flame.live"),
                     format("all: %lld threads", json_sum(sites, "live")));
    cr_assert_str_eq(json_text_at(page, "flame.created"),
                     format("all: %lld threads", json_sum(sites, "created")));
    cr_assert_eq(json_array_size(json_at(page, "table.found")), 1);
    return page;
}

Test(exports, the_page_of_a_leak_draws_the_limit_and_keeps_a_hostile_name_as_text)
{
    json_t *page = assert_page_matches(trace_leak(), "ONERROR");
    assert_contains(json_show(json_at(page, "findings")), LEAK_SITE);
    assert_contains(json_text_at(page, "chart.legend.0"), "Gallery.exportReport:");
    assert_contains(json_show(json_at(page, "chart.labels")), "rlimit-nproc: full at 1");
    cr_assert_eq(json_int_at(page, "chart.limits"), 1);
    cr_assert_geq(json_int_at(page, "chart.failures"), 1);
    cr_assert_eq(json_int_at(page, "chart.areas"),
                 (long long)json_array_size(json_at(page, "chart.legend")));
    assert_contains(json_show(json_at(page, "chart.legend")), "Gallery.startWorkers:");
    assert_contains(json_show(json_at(page, "table.frames")), "gallery.Gallery.startOddlyNamed(");
    cr_assert_str_eq(json_text_at(page, "table.threads.0"), HOSTILE_NAME);
}

Test(exports, the_page_of_a_healthy_run_has_no_failure_and_shows_threads_that_ended)
{
    json_t *page = assert_page_matches(trace_healthy_run(), "serveRequest");
    cr_assert_eq(json_int_at(page, "chart.failures"), 0);
    assert_contains(json_text_at(page, "chart.moment"), "before shutdown");
    assert_contains(json_text_at(page, "table.threads.0"), "request-");
    const char *zoomed = json_show(json_at(page, "flame.zoomed"));
    assert_contains(zoomed, "[request-*]");
    assert_lacks(zoomed, "startWorkers");
}

/* Every site of the program is one frame in speedscope, with the site's threads as its weight. */
static void assert_weights_match(json_t *loaded, json_t *sites, const char *count)
{
    cr_assert_eq(json_int_at(loaded, "total"), json_sum(sites, count));
    size_t compared = 0;
    for (size_t i = 0; i < json_array_size(sites); i++) {
        json_t *site = json_array_get(sites, i);
        const char *label = json_text_at(site, "label");
        if (!strstr(label, "gallery."))
            continue;
        json_t *weight = json_object_get(json_at(loaded, "weights"), label);
        cr_assert_eq(json_integer_value(weight), json_int_at(site, count), "%s", label);
        compared++;
    }
    cr_assert_geq(compared, 4);
}

Test(exports, speedscope_counts_the_threads_that_the_report_does)
{
    json_t *sites = json_at(trace_healthy_run(), "sites");
    json_t *found =
        in_browser("chromium", ARGS("speedscope.js", exported("all.folded", ARGS(trace_path())),
                                    exported("live.folded", ARGS("--alive", trace_path())),
                                    exported("lives.json", ARGS(trace_path()))));
    assert_weights_match(json_at(found, "files.0"), sites, "created");
    assert_weights_match(json_at(found, "files.1"), sites, "live");
    cr_assert_eq(json_int_at(found, "files.2.slices"), json_sum(sites, "created"));
    const char *frames = json_show(json_at(found, "files.0.weights"));
    assert_contains(frames, "[" HOSTILE_NAME "]");
    assert_contains(frames, "[a:b \\\"c\\\" \\\\d\\\\n9 \\\\u202e{{data}} 线程 🧵]");
}

Test(exports, chromium_draws_each_life_with_an_arrow_from_its_parent)
{
    trace_leak();
    const char *events = exported("lives.json", ARGS(trace_path()));
    assert_contains(file_read(events, NULL), "thread creation failed");
    json_t *found = in_browser("chromium", ARGS("devtools.js", events));
    json_t *threads = threads_of(trace_path());
    cr_assert_eq(json_int_at(found, "lives"), (long long)json_array_size(threads));
    size_t children = 0;
    for (size_t i = 0; i < json_array_size(threads); i++) {
        json_t *thread = json_array_get(threads, i);
        if (json_is_true(json_at(thread, "found_running")))
            continue;
        const char *path = format("parents.%lld", json_int_at(thread, "tid"));
        cr_assert_eq(json_int_at(found, path), json_int_at(thread, "parent_tid"));
        children++;
    }
    cr_assert_gt(children, 250);
}

Test(exports, folded_counts_are_those_at_the_failure)
{
    json_t *sites = json_at(trace_leak(), "sites");
    args_t add_up = ARGS("awk", "{ sum += $NF } END { printf sum }");
    cr_assert_str_eq(run_ok(JOIN(add_up, ARGS(exported("all.folded", ARGS(trace_path()))))),
                     format("%lld", json_sum(sites, "created")));
    const char *live = exported("live.folded", ARGS("--alive", trace_path()));
    cr_assert_str_eq(run_ok(JOIN(add_up, ARGS(live))), format("%lld", json_sum(sites, "live")));
}
