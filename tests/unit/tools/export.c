/* `export` on traces made by hand: sizes that no test JVM reaches, and where the output goes.
 * The suite `viewers` needs Chromium and promtool, and has a step of its own in scripts/test.sh. */
#include "core/explain/metrics.h"
#include "support/harness.h"
#include "support/viewers.h"
#include "unit/tools/sample.h"

#include <signal.h>
#include <sys/stat.h>

#define PAGE_MAX_BYTES 5000000
#define FIRST_ID 100 /* past the sample's own definitions */

/* Site N has a class of its own, and above it `depth` frames that are those of the sites before. */
static void define_site(struct sample *sample, uint32_t number, char *class_name, uint32_t depth)
{
    uint32_t id = FIRST_ID + number;
    pb_text text = PB_INIT(TEXT);
    pb_frame frame = PB_INIT(FRAME);
    pb_stack stack = PB_INIT(STACK);
    pb_origin origin = PB_INIT(ORIGIN);
    text.id = frame.id = frame.class_name = stack.id = origin.id = origin.java_stack = id;
    text.value = class_name;
    frame.method = 4;
    frame.file = 5;
    frame.line = 1;
    uint32_t frames[MAX_DEPTH];
    stack.frame = frames;
    for (; stack.n_frame <= depth && stack.n_frame <= number; stack.n_frame++)
        frames[stack.n_frame] = id - (uint32_t)stack.n_frame;
    origin.kind = KIND(JAVA);
    for (const void *const *body = (const void *[]){&text, &frame, &stack, &origin, NULL}; *body;
         body++)
        sample_event(sample, *body, 0);
}

static void start_at(struct sample *sample, uint32_t site, uint32_t tid, const char *name)
{
    struct step step = {.type = STEP(START),
                        .time_us = tid * 1000ULL,
                        .tid = tid,
                        .kind = KIND(JAVA),
                        .origin = FIRST_ID + site,
                        .java_id = tid,
                        .name = name};
    sample_step(sample, step);
    step.type = STEP(BIND);
    sample_step(sample, step);
}

static size_t size_of(const char *path)
{
    struct stat status;
    cr_assert(!stat(path, &status));
    return (size_t)status.st_size;
}

Test(viewers, a_million_threads_at_many_sites_make_a_small_page_with_true_totals)
{
    enum {
        SITES = 16000,
        THREADS = 1000000,
        ONE_STAYS_IN = 11
    };
    struct sample *sample = sample_begin(1);
    for (uint32_t site = 0; site < SITES; site++)
        define_site(sample, site, format("com.shop.billing.Service%u", site), 127);
    for (uint32_t tid = 1; tid <= THREADS; tid++) {
        start_at(sample, tid % 2 ? 0 : tid / 2 % SITES, tid, "worker");
        if (tid % ONE_STAYS_IN)
            sample_end(sample, tid * 1000ULL + 500, tid);
    }
    const char *page = exported("page.html", ARGS(sample_save(sample, "trace")));
    cr_assert_lt(size_of(page), PAGE_MAX_BYTES);
    json_t *shown = page_shows(page, "service0.");
    cr_assert_str_eq(json_text_at(shown, "flame.live"), "all: 90,909 threads");
    cr_assert_str_eq(json_text_at(shown, "flame.created"), "all: 1,000,000 threads");
    cr_assert_eq(json_int_at(shown, "table.found.0.created"), 500031);
    assert_contains(json_text_at(shown, "table.note"), "did not fit");
}

/* Each name is as long as can be, and grows the most when it is escaped. */
static const char *trace_of_hostile_names(void)
{
    struct sample *sample = sample_begin(1);
    for (uint32_t site = 0; site < 1000; site++) {
        char *name = format("%u%*s%u", site, MAX_NAME_BYTES - 20, "", site % 500);
        for (char *at = strchr(name, ' '); *at == ' '; at++)
            *at = "<\"\\\n\x7f\xff"[(at - name + (site < 500 ? 0 : 3)) % 6];
        define_site(sample, site, name, 20);
        start_at(sample, site, site + 1, name);
    }
    return sample_save(sample, "trace");
}

Test(viewers, hostile_names_neither_swell_the_page_nor_break_the_metrics)
{
    const char *trace = trace_of_hostile_names();
    const char *page = exported("page.html", ARGS(trace));
    cr_assert_lt(size_of(page), PAGE_MAX_BYTES);
    cr_assert_eq(count_of(file_read(page, NULL), "<\\\""), 0);

    const char *path = exported("metrics.prom", ARGS(trace));
    assert_valid_metrics(path);
    const char *metrics = file_read(path, NULL);
    cr_assert_lt(strlen(metrics), METRICS_MAX_BYTES / 2);
    cr_assert_leq(count_of(metrics, "\nthreadtrace_site_threads{"), 31);
    cr_assert_str_eq(
        run_ok(ARGS("awk", "/^threadtrace_site_threads[{]/ { n += $NF } END { printf n }", path)),
        "1000");
}

Test(export, a_site_that_churns_has_metrics_among_many_that_hold_more_threads)
{
    struct sample *sample = sample_begin(1);
    for (uint32_t site = 0; site <= 100; site++)
        define_site(sample, site, format("Site%u", site), 0);
    for (uint32_t tid = 1; tid <= 150; tid++) {
        start_at(sample, tid <= 100 ? tid : 0, tid, "worker");
        if (tid > 100)
            sample_end(sample, tid * 1000ULL, tid);
    }
    const char *metrics =
        tool_text(ARGS("export", "-f", "prometheus", sample_save(sample, "trace")));
    assert_contains(metrics, "site=\"Site0.save(Cart.java)\"} 50\n");
    assert_contains(metrics, "site=\"(other)\"} 71\n");
}

Test(viewers, an_empty_trace_is_valid_in_the_formats_of_other_tools)
{
    const char *trace = sample_save(sample_begin(1), "trace");
    cr_assert_eq(size_of(exported("a.folded", ARGS(trace))), 0);
    cr_assert(json_at(tool_json(ARGS("export", "--format", "chrome", trace)), "traceEvents"));
    assert_valid_metrics(exported("a.prom", ARGS(trace)));
}

static const char *small_trace(const char *name)
{
    struct sample *sample = sample_begin(1);
    sample_start(sample, 1 * SECOND_US, 101, "early");
    sample_end(sample, 2 * SECOND_US, 101);
    sample_start(sample, 4 * SECOND_US, 102, "middle");
    sample_start(sample, 6 * SECOND_US, 103, "late");
    return sample_save(sample, name);
}

Test(export, since_and_until_narrow_it)
{
    args_t window = ARGS("export", "--since", "3s", "--until", "5s", small_trace("trace"), "-f");
    assert_contains(tool_text(JOIN(window, ARGS("folded"))), "[middle] 1\n");
    json_t *events = json_at(tool_json(JOIN(window, ARGS("chrome"))), "traceEvents");
    cr_assert_eq(json_count(events, "ph", "X"), 1);
    cr_assert_eq(json_int_at(json_find(events, "name", "middle"), "dur"), SECOND_US);
}

static void assert_fails(const struct process *tool, const char *cause)
{
    cr_assert(tool->status && count_of(tool->err, "\n") == 1, "%s", process_describe(tool));
    assert_contains(tool->err, cause);
}

Test(export, a_wrong_format_is_named)
{
    assert_fails(tool_run(ARGS("export", "--format", "pdf", "trace")), "not 'pdf'");
    assert_fails(tool_run(ARGS("export", "-o", "out.txt", "trace")), "needs --format");
    assert_fails(tool_run(ARGS("export", "-f", "html", "--alive", "trace")), "--alive");
}

Test(export, it_never_replaces_a_trace)
{
    run_ok(ARGS("gzip", "--keep", small_trace("trace")));
    run_ok(ARGS("sh", "-c", "cp trace other; ln -s trace link; cksum trace* other >.sums"));
    args_t to = ARGS("export", "--format", "html", "-o");
    assert_fails(tool_run(JOIN(to, ARGS("trace.gz", "trace.gz"))), "the trace being read");
    assert_fails(tool_run(JOIN(to, ARGS("link", "trace"))), "the trace being read");
    assert_fails(tool_run(JOIN(to, ARGS("other", "trace"))), "it is a trace");
    run_ok(ARGS("sh", "-c", "cksum trace* other | cmp - .sums"));
}

Test(export, a_failed_or_interrupted_export_leaves_the_earlier_file_and_nothing_else)
{
    small_trace("trace");
    file_write(scratch_path("out/page.html"), "earlier");
    args_t export = ARGS(tool_path(), "export", "-o", "out/page.html");
    assert_fails(run(JOIN(export, ARGS("missing"))), "missing");
    assert_fails(run(JOIN(ARGS("prlimit", "--fsize=1000"), export, ARGS("trace"))), "too large");
    struct process *waiting = process_start(JOIN(export, ARGS("-")));
    wait_until(count_of(run_ok(ARGS("ls", "-A", "out")), "\n") == 2);
    process_kill(waiting, SIGTERM);
    cr_assert_str_eq(run_ok(ARGS("ls", "-A", "out")), "page.html\n");
    cr_assert_str_eq(file_read(scratch_path("out/page.html"), NULL), "earlier");
}

Test(export, it_writes_through_pipes_and_own_links_and_keeps_the_mode)
{
    small_trace("trace");
    run_ok(ARGS("sh", "-c", "mkfifo pipe; touch real; chmod 640 real; ln -s real link"));
    args_t to = ARGS("export", "--format", "folded", "trace", "-o");
    const char *folded = tool_text(JOIN(to, ARGS("-")));
    assert_contains(folded, SAMPLE_FRAME ";java.lang.Thread.start0");
    struct process *reader = process_start(ARGS("cat", "pipe"));
    tool_text(JOIN(to, ARGS("pipe")));
    cr_assert_str_eq(process_succeed(reader)->out, folded);
    tool_text(JOIN(to, ARGS("link")));
    cr_assert_str_eq(file_read(scratch_path("real"), NULL), folded);
    cr_assert_str_eq(run_ok(ARGS("stat", "--format=%a", "real")), "640\n");
}

Test(export, it_does_not_follow_a_link_that_another_user_planted)
{
    file_write(scratch_path("precious"), "kept");
    run_ok(JOIN(as_user(own_user()), ARGS("ln", "-s", "precious", "page.html")));
    assert_fails(tool_run(ARGS("export", "-o", "page.html", small_trace("trace"))), "another user");
    cr_assert_str_eq(file_read(scratch_path("precious"), NULL), "kept");
}
