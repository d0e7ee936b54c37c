/* `report` on hand-made traces: the page, the JSON, and several JVMs. */
#include "render/page.h"
#include "support/harness.h"
#include "unit/story.h"
#include "unit/tools/sample.h"

#include <locale.h>
#include <sys/stat.h>
#include <wchar.h>

#define EXPORT "com.shop.Reports.export(Reports.java:88)"

static uint32_t leak(const char *frames, const char *name, uint32_t count)
{
    struct cast cast = {.origin = story_origin(frames, 0),
                        .name = name,
                        .pool_class = EXECUTOR,
                        .pool_max = 1,
                        .pool_size = 1};
    story_start(cast, count, SECOND);
    return cast.origin;
}

static uint32_t leak_exports(uint32_t count)
{
    return leak(EXECUTE "com.shop.Reports.export:88 org.acme.Web.get:5", "pool-#-thread-@", count);
}

static const char *save(const char *name, uint64_t run_id, uint32_t segment)
{
    file_write(scratch_path(name), "");
    story_save(scratch_path(name), run_id, segment);
    return scratch_path(name);
}

static void assert_fits_80_columns_but_for(const char *text, args_t long_parts)
{
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    for (char *line = strtok(format("%s", text), "\n"); line; line = strtok(NULL, "\n")) {
        wchar_t wide[512];
        size_t length = mbstowcs(wide, line, COUNT_OF(wide));
        cr_assert_lt(length, COUNT_OF(wide), "not UTF-8: %s", line);
        int columns = wcswidth(wide, length);
        args_t part = long_parts;
        while (*part && !strstr(line, *part))
            part++;
        cr_assert(columns >= 0 && (columns <= 80 || *part), "%d columns: %s", columns, line);
    }
}

Test(report, the_conclusion_comes_first_and_the_json_has_the_fixed_fields)
{
    story_fail(leak_exports(96));
    const char *trace = save("a.ttrace", 1, 0);
    const char *text = run_ok(ARGS("env", "TZ=UTC", tool_path(), "report", trace));
    cr_assert_eq(strstr(text, "Thread creation failed at 2026-03-01 14:01:36 (EAGAIN).\n\nLimit "),
                 text, "%s", text);
    assert_contains(text, "\nCulprit  " EXPORT "\n");

    json_t *report = report_of(trace);
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), "cgroup-pids");
    cr_assert_str_eq(json_text_at(report, "verdict.where"), "/shop");
    cr_assert_str_eq(json_text_at(report, "verdict.cause"), "leak");
    static const struct {
        const char *path;
        long long value;
    } fields[] = {{"verdict.used", 100}, {"verdict.max", 100}, {"failures", 1},
                  {"lost_events", 0},    {"sites.0.live", 96}, {"sites.0.created", 96},
                  {"sites.0.pools", 96}};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        cr_assert_eq(json_int_at(report, fields[i].path), fields[i].value, "%s", fields[i].path);
    cr_assert_str_eq(json_text_at(report, "sites.0.frames.4"), EXPORT);

    report = tool_json(ARGS("report", "--json", "--packages=org.acme", "--top=1", trace));
    cr_assert_str_eq(json_text_at(report, "verdict.culprit"), "org.acme.Web.get(Web.java:5)");
    cr_assert_eq(json_array_size(json_at(report, "sites")), 1);
}

#define LONG_METHOD                                                                                            \
    "com.enterprise.platform.billing.reconciliation.internal.scheduling.对账对账对账对账对账对账." \
    "Nightly.start"
#define WIDE_NAME "订单处理线程 订单处理线程 订单处理线程😀"
#define LONG_FILE "一个很长很长很长很长很长很长很长很长很长很长很长很长很长很长很长很长很长的名字"

Test(report, long_frames_names_and_paths_stay_whole_and_the_rest_fits_80_columns)
{
    story_fail(leak(LONG_METHOD ":1234", WIDE_NAME "\033[2J\n-@", 50));
    const char *one = save(LONG_FILE, 1, 0);
    const char *two = save("b", 2, 0);
    const char *texts[] = {run_ok(ARGS("env", "LC_ALL=C.UTF-8", tool_path(), "report", one)),
                           tool_text(ARGS("report", one, two))};
    args_t whole = ARGS(LONG_METHOD "(Nightly.java:1234)", WIDE_NAME, one);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_fits_80_columns_but_for(texts[i], whole);
        cr_assert_eq(count_of(texts[i], "com.enterprise"), count_of(texts[i], whole[0]));
        assert_contains(texts[i], whole[0]);
        assert_contains(texts[i], WIDE_NAME);
        assert_lacks(texts[i], "\033");
    }
    assert_contains(texts[1], one);
}

Test(report, a_frame_a_path_or_a_command_is_never_split_wherever_it_falls)
{
    args_t parts =
        ARGS("java.lang.Thread.start0(Native Method)",
             "void Pool<int, long>::grow(int, bool) const (libpool.so+0x11a0)",
             "`systemctl set-property shop.service TasksMax=1024`",
             "/srv/my shop/old logs/shop.ttrace", "\"Signal Dispatcher\"", "2026-03-01 14:02:11");
    for (; *parts; parts++) {
        for (int indent = 0; indent < PAGE_COLUMNS; indent++) {
            char written[1024] = "";
            struct page page = {.out = fmemopen(written, sizeof written, "w")};
            page_paragraph(&page, "", indent, INK_PLAIN, "see %s, and then some more words",
                           *parts);
            fclose(page.out);
            assert_contains(written, *parts);
        }
    }
}

static void start_steady(const char *frames, const char *name, uint32_t count)
{
    story_start((struct cast){.origin = story_origin(frames, 0), .name = name}, count, 0);
}

Test(report, a_healthy_one_is_a_few_lines_with_the_application_first)
{
    start_steady("org.apache.catalina.Server.start:9", "catalina-@", 7);
    start_steady("com.shop.Mail.open:3 com.shop.Shop.main:5", "/10.0.0.7:@ to /10.0.0.1:25 workers",
                 2);
    start_steady("com.shop.Warmup.run:4 com.shop.Shop.main:6", "warm-up", 1);
    story_end(STORY_JVM_THREADS + 10, false);
    story_wait(HOUR);
    story_limit(1000);
    const char *trace = save("a.ttrace", 1, 0);
    const char *text = tool_text(ARGS("report", trace));
    assert_contains(
        text,
        "\nThreads  2 at com.shop.Mail.open(Mail.java:3), \"<address> to <address> workers\"\n"
        "         7 at org.apache.catalina.Server.start(Server.java:9), \"catalina-*\"\n"
        "         4 of the JVM's own.");
    assert_lacks(text, "Warmup");
    cr_assert_leq(count_of(text, "\n"), 12, "%s", text);
    text = tool_text(ARGS("report", "--top", "10", trace));
    assert_contains(text, "Warmup");
    assert_contains(text, "Limits, fullest first");
    assert_contains(tool_text(ARGS("report", "--until", "1h", trace)), "cut with --until");
}

Test(report, packages_that_match_nothing_are_named_and_do_no_harm)
{
    story_fail(leak(EXECUTE "org.acme.Pools.make:7 com.shop.Reports.export:88 com.shop.Shop.main:5",
                    "pool-#-thread-@", 96));
    const char *trace = save("a.ttrace", 1, 0);
    json_t *report = tool_json(ARGS("report", "--json", "--packages", "com.typo", trace));
    assert_contains(json_text_at(report, "notes.0"), "no recorded frame is in com.typo.");
    cr_assert_str_eq(json_text_at(report, "verdict.culprit"), EXPORT);
    assert_contains(tool_text(ARGS("report", "--packages", "a.b,org.acme,c.d.*", trace)),
                    "in a.b, c.d.*.");
    assert_lacks(tool_text(ARGS("report", "--packages", "org.acme", trace)), "no recorded frame");
    assert_contains(tool_run(ARGS("export", "-f", "folded", "--packages", "com.typo", trace))->err,
                    "com.typo");
}

Test(report, java_has_the_version_that_it_gives_itself)
{
    static char *const versions[][2] = {{"25.472-b08", "Java 1.8.0_472-b08;"},
                                        {"25.0.1+8-LTS", "Java 25.0.1+8-LTS;"},
                                        {"25+36", "Java 25+36;"}};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct sample *sample = sample_begin(1);
        pb_process process = PB_INIT(PROCESS);
        process.run_id = 1;
        process.jvm_version = versions[i][0];
        sample_event(sample, &process, 0);
        assert_contains(tool_text(ARGS("report", sample_save(sample, "trace"))), versions[i][1]);
    }
}

static const char *verdict_on_churn(const char *pool_class)
{
    struct cast cast = {.origin = story_origin("com.shop.Mail.send:3" IN_REQUEST, 0),
                        .name = "mail-@",
                        .pool_class = pool_class};
    for (int i = 0; i < 50; i++) {
        uint32_t first = story_start(cast, 4, MILLISECOND);
        for (uint32_t tid = first; tid < first + 4; tid++)
            story_end(tid, false);
        story_wait(SECOND);
    }
    return json_show(json_at(report_of(save("a.ttrace", 1, 0)), "verdict.findings"));
}

Test(report, threads_that_churn_are_told_to_use_a_pool)
{
    assert_contains(verdict_on_churn(NULL), "a pool would be cheaper");
}

Test(report, workers_that_churn_are_not_told_to_use_a_pool)
{
    const char *findings = verdict_on_churn(EXECUTOR);
    assert_contains(findings, "longer keep-alive");
    assert_lacks(findings, "cheaper");
}

Test(report, a_trend_line_rises_with_a_leak_in_any_locale)
{
    leak_exports(100);
    const char *trace = save("a.ttrace", 1, 0);
    assert_contains(run_ok(ARGS("env", "LC_ALL=C.UTF-8", tool_path(), "report", trace)),
                    "▇██ leak");
    assert_contains(run_ok(ARGS("env", "LC_ALL=C", tool_path(), "report", trace)), "*## leak");
}

Test(report, colour_is_for_a_terminal_unless_it_is_declined)
{
    const char *command = format("%s report %s", tool_path(), save("a.ttrace", 1, 0));
    args_t on_terminal = ARGS(require_program("script"), "-qec", command, "/dev/null");
    assert_contains(run_ok(JOIN(ARGS("env", "-u", "NO_COLOR", "TERM=xterm"), on_terminal)),
                    "\033[");
    assert_lacks(run_ok(JOIN(ARGS("env", "NO_COLOR=1", "TERM=xterm"), on_terminal)), "\033");
}

Test(report, losses_notes_and_damage_are_stated)
{
    leak_exports(20);
    story_model()->loss.dropped = 1234;
    story_model()->notes[story_model()->note_count++] = "a probe is off";
    size_t bytes;
    char *contents = file_read(save("a.ttrace", 1, 0), &bytes);
    contents[bytes / 2] ^= 0x55;
    file_write_bytes(scratch_path("a.ttrace"), contents, bytes);
    const char *text = tool_text(ARGS("report", "a.ttrace"));
    assert_contains(text, "1,234 events were lost");
    assert_contains(text, "a probe is off");
    assert_contains(text, "damaged bytes in 1 place");
    cr_assert_eq(json_int_at(report_of("a.ttrace"), "lost_events"), 1234);
    cr_assert_gt(json_int_at(report_of("a.ttrace"), "skipped_bytes"), 0);
}

Test(fleet, a_folder_ranks_sites_and_counts_each_run_once)
{
    save("logs/healthy.ttrace", 1, 0);
    uint32_t origin = leak_exports(30);
    save("logs/pod-a/t.ttrace.old", 2, 0);
    save("logs/pod-b/t.ttrace", 3, 0);
    run_ok(ARGS("gzip", "logs/pod-b/t.ttrace"));
    leak_exports(20);
    story_fail(origin);
    save("logs/pod-a/t.ttrace", 2, 1);
    run_ok(ARGS("gzip", "--keep", "logs/pod-a/t.ttrace.old"));
    file_write(scratch_path("logs/gc.log"), "[0.003s][info][gc] Using G1\n");
    cr_assert_eq(mkfifo(scratch_path("logs/pipe"), 0600), 0);

    struct process *tool = process_succeed(tool_run(ARGS("report", "--json", "logs")));
    assert_contains(tool->err, "skipped 1 file that is not a trace");
    json_t *report = json_parse(tool->out);
    cr_assert_eq(json_array_size(json_at(report, "instances")), 3);
    cr_assert(json_int_at(report, "affected") == 2 && json_int_at(report, "failures") == 1);
    cr_assert_str_eq(json_text_at(report, "instances.0.trace"), "logs/pod-a/t.ttrace");
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), "cgroup-pids");
    cr_assert_str_eq(json_text_at(report, "sites.0.label"), EXPORT);
    cr_assert_eq(json_int_at(report, "sites.0.live"), 50 + 30);
    cr_assert_eq(json_array_size(json_at(report, "sites.0.affected")), 2);

    const char *text = tool_text(ARGS("report", "logs"));
    assert_contains(text, "2 of 3 JVMs are affected");
    assert_contains(text, "logs/pod-b/t.ttrace.gz");
    assert_lacks(text, "healthy.ttrace");
}

Test(fleet, a_line_with_several_callers_counts_its_jvm_once)
{
    const char *empty = save("a", 1, 0);
    for (args_t caller = ARGS("com.shop.Mail.send:5", "com.shop.Bill.send:6"); *caller; caller++)
        story_start(
            (struct cast){.origin = story_origin(format("com.shop.Pools.make:9 %s", *caller), 0),
                          .name = format("%s-@", *caller)},
            10, SECOND);
    json_t *site = json_at(tool_json(ARGS("report", "--json", empty, save("b", 2, 0))), "sites.0");
    cr_assert(json_int_at(site, "instances") == 1 && json_int_at(site, "most_live") == 20, "%s",
              json_show(site));
}

Test(fleet, the_segments_of_one_run_give_the_report_on_one_jvm)
{
    const char *older = save("t.1", 7, 0);
    leak_exports(20);
    json_t *report = tool_json(ARGS("report", "--json", save("t", 7, 1), older));
    cr_assert(!json_at(report, "instances") && json_int_at(report, "sites.0.live") == 20);
}

Test(fleet, what_cannot_be_read_is_named_and_the_rest_is_reported)
{
    file_write(scratch_path("empty/readme"), "no trace");
    struct process *tool = tool_run(ARGS("report", save("a", 1, 0), "missing", "empty"));
    cr_assert_eq(tool->status, 1);
    assert_contains(tool->err, "missing: No such file");
    assert_contains(tool->err, "empty: no trace in this folder");
    assert_contains(tool->out, "Nothing is wrong in 1 JVM");
}
