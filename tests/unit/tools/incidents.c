/* Thread dumps, hs_err files and logs as people save them. The samples are from real JVMs that ran
 * Unwatched.java, with three pools of one idle worker and one pool of two that hang. */
#include "support/harness.h"

#include <iconv.h>
#include <zlib.h>

static const char *const samples[] = {
    "dump_text/jstack-8", "dump_text/jstack-25", "dump_text/to-file",
    "dump_json/to-file",  "dump_json/actuator",  "hs_err/heap-25",
    "hs_err/threads-8",   "jvm_log/errors",      NULL,
};

static const char *sample_path(const char *name)
{
    return source_path(format("tests/samples/%s", name));
}

static char *sample(const char *name)
{
    return file_read(sample_path(name), NULL);
}

static const char *saved(const char *name, const char *text)
{
    file_write(scratch_path(name), text);
    return scratch_path(name);
}

static json_t *report_on(const char *text)
{
    return report_of(saved("input", text));
}

static char *replaced(const char *text, const char *old, const char *new)
{
    char *result;
    size_t bytes;
    FILE *out = open_memstream(&result, &bytes);
    for (const char *next; (next = strstr(text, old)); text = next + strlen(old))
        fprintf(out, "%.*s%s", (int)(next - text), text, new);
    fputs(text, out);
    fclose(out);
    return keep(result);
}

/* `before` may have a %d, which counts the lines. */
static char *wrapped(const char *text, const char *before, const char *behind)
{
    char *result;
    size_t bytes;
    FILE *out = open_memstream(&result, &bytes);
    for (int number = 1; *text; number++) {
        int length = (int)strcspn(text, "\n");
        fprintf(out, "%s%.*s%s\n", replaced(before, "%d", format("%d", number)), length, text,
                behind);
        text += length + (text[length] != '\0');
    }
    fclose(out);
    return keep(result);
}

static char *repeated(const char *text, size_t times)
{
    char *result = keep(calloc(times * strlen(text) + 1, 1));
    for (char *at = result; times--;)
        at = stpcpy(at, text);
    return result;
}

static void assert_same(const char *name, const char *how, json_t *report)
{
    json_t *clean = report_of(sample_path(name));
    cr_assert(json_equal(report, clean), "%s, %s:\n%.3000s\nbut clean:\n%.3000s", name, how,
              json_show(report), json_show(clean));
}

static json_t *site_named(json_t *report, const char *pattern)
{
    json_t *site = json_find(json_at(report, "sites"), "name", pattern);
    cr_assert(site, "no %s in %s", pattern, json_show(report));
    return site;
}

static void assert_refused(const char *path, const char *cause)
{
    const struct process *tool = tool_run(ARGS("report", path));
    cr_assert_eq(tool->status, 1, "%s", process_describe(tool));
    assert_contains(tool->err, cause);
    cr_assert_str_empty(tool->out);
}

Test(incidents, every_form_of_dump_gives_the_same_threads)
{
    for (size_t i = 0; i < 5; i++) {
        json_t *report = report_of(sample_path(samples[i]));
        json_t *idle = site_named(report, "export-*"), *stuck = site_named(report, "fetch-*");
        cr_assert_eq(json_int_at(idle, "live"), 3, "%s", samples[i]);
        cr_assert_eq(json_int_at(idle, "pools"), 3, "%s", samples[i]);
        cr_assert_eq(json_int_at(idle, "activity.idle"), 3, "%s", samples[i]);
        cr_assert_eq(json_int_at(stuck, "pools"), 1, "%s", samples[i]);
        assert_contains(json_text_at(stuck, "activity.at"), "com.shop.Unwatched.callBackend(");
    }
}

/* Each has three idle pools of one thread, which one loop made. Redeploys would leave the same. */
Test(incidents, copies_of_a_pool_are_a_suspect_only_if_their_ages_are_unknown)
{
    json_t *ageless = report_of(sample_path(samples[0])),
           *aged = report_of(sample_path(samples[1]));
    cr_assert_str_eq(json_text_at(ageless, "verdict.cause"), "unknown");
    assert_contains(json_text_at(ageless, "verdict.culprit"), "export-*");
    cr_assert_str_eq(json_text_at(aged, "verdict.cause"), "none");
}

/* The first is how Spring's actuator and VisualVM print a ThreadInfo, the second its own way. */
Test(incidents, a_thread_mx_bean_may_be_printed_as_text)
{
    for (args_t header = ARGS("\"w-%d\" - Thread t@%d\n java.lang.Thread.State: BLOCKED",
                              "\"w-%d\" prio=5 Id=%d BLOCKED on a.B@1f owned by \"main\" Id=99");
         *header; header++) {
        json_t *report =
            report_on(wrapped("\n\n\n", *header,
                              "\n\tat app//com.shop.Cart.save(Cart.java:8)\n"
                              "\tat java.base@17/java.lang.Thread.run(Thread.java:840)"));
        json_t *site = site_named(report, "w-*");
        cr_assert_eq(json_int_at(site, "live"), 3);
        cr_assert_str_eq(json_text_at(site, "activity.at"), "com.shop.Cart.save(Cart.java:8)");
        cr_assert_str_eq(json_text_at(site, "activity.doing"), "blocked on a lock");
    }
}

Test(incidents, an_hs_err_file_names_a_full_cgroup)
{
    json_t *report = report_on(replaced(sample("hs_err/threads-8"), "\ntime: ",
                                        "\nmaximum number of tasks: 64\n"
                                        "current number of tasks: 64\ntime: "));
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), "cgroup-pids");
    cr_assert_str_eq(json_text_at(report, "verdict.cause"), "other-processes");
}

Test(incidents, line_ends_and_text_around_change_nothing)
{
    for (args_t name = samples; *name; name++) {
        const char *text = sample(*name);
        assert_same(*name, "CRLF", report_on(replaced(text, "\n", "\r\n")));
        assert_same(*name, "CR", report_on(replaced(text, "\n", "\r")));
        assert_same(*name, "no blank lines", report_on(replaced(text, "\n\n", "\n")));
        assert_same(*name, "from a web page", report_on(replaced(text, "\t", "\xc2\xa0\xc2\xa0")));
        assert_same(*name, "pasted",
                    report_on(format(
                        "\xef\xbb\xbfSee \"this\" from the caf\xe9:\n```\n%s\n```\nBye\n", text)));
    }
}

Test(incidents, what_collectors_wrap_lines_in_changes_nothing)
{
    for (args_t name = samples; *name; name++) {
        const char *text = sample(*name);
        for (args_t prefix =
                 ARGS("2026-03-01T14:02:11.%dZ ", "Mar  1 14:02:%d host java[71]: ",
                      "2026-03-01T14:02:11.%d+01:00 stdout F ", "\033[36mshop-1  |\033[0m ", "> ");
             *prefix; prefix++)
            assert_same(*name, *prefix, report_on(wrapped(text, *prefix, "")));
        text = replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "\t", "\\t");
        assert_same(*name, "Docker",
                    report_on(wrapped(replaced(text, "<", "\\u003c"), "{\"log\":\"",
                                      "\\n\",\"stream\":\"stdout\"}")));
    }
}

Test(incidents, utf16_gzip_and_a_pipe_change_nothing)
{
    for (args_t name = samples; *name; name++) {
        char *text = sample(*name), *wide = keep(malloc(2 * strlen(text) + 2)), *out = wide;
        size_t left = strlen(text), room = 2 * left + 2;
        iconv_t encoder = iconv_open("UTF-16", "UTF-8");
        cr_assert_eq(iconv(encoder, &text, &left, &out, &room), 0);
        iconv_close(encoder);
        gzFile file = gzopen(scratch_path("wide.gz"), "w");
        gzwrite(file, wide, (unsigned)(out - wide));
        gzclose(file);
        assert_same(*name, "UTF-16",
                    json_parse(run_ok(
                        ARGS("sh", "-c", "cat wide.gz | \"$0\" report --json -", tool_path()))));
    }
}

Test(incidents, a_dump_is_found_wherever_it_lies_in_a_long_log)
{
    const char *line =
        "2026-03-01 14:02:11.345  INFO 1 --- [pool-1-thread-2] An order was accepted\n";
    for (args_t name = samples; *name; name++)
        for (size_t lines = 6860; lines < 6920; lines += 19)
            assert_same(*name, format("after %zu lines", lines),
                        report_on(format("%s%s\n%s", repeated(line, lines), sample(*name),
                                         repeated(line, 7000))));
}

Test(incidents, the_programs_own_lines_within_a_dump_are_not_its_frames)
{
    const char *name = "dump_text/jstack-25";
    const char *mixed = replaced(sample(name), "\n\"fetch-1\"",
                                 "\nWARN slow \"query\"\njava.io.IOException: reset\n"
                                 "\tat com.shop.Other.read(Other.java:9)\n\"fetch-1\"");
    assert_same(name, "interleaved",
                report_on(replaced(mixed, "\tat com.shop.Unwatched.callB",
                                   "INFO tick\n\tat com.shop.Unwatched.callB")));
}

Test(incidents, a_json_dump_may_be_one_line_of_any_length)
{
    const char *padding = repeated("{\"depth\":1},", 2 << 20);
    const char *name = "dump_json/actuator";
    assert_same(
        name, "long",
        report_on(replaced(sample(name), "{\"threads\":[", format("{\"threads\":[%s", padding))));
}

Test(incidents, a_file_that_is_cut_short_gives_what_came_before_and_says_so)
{
    for (size_t i = 0; i < 6; i++) {
        char *text = sample(samples[i]);
        strstr(text, "export-2")[i == 2 ? 200 : 0] = '\0';
        json_t *report = report_on(text);
        cr_assert(json_int_at(report, "live") > 1, "%s", samples[i]);
        assert_contains(json_show(json_at(report, "notes")), "cut short");
        if (i < 5)
            cr_assert_str_eq(json_text_at(report, "verdict.cause"), "unknown", "%s", samples[i]);
        assert_lacks(json_show(json_at(report_of(sample_path(samples[i])), "notes")), "cut short");
    }
}

Test(incidents, what_follows_damage_in_a_json_dump_is_not_a_whole_dump)
{
    json_t *report =
        report_on(replaced(sample("dump_json/to-file"), "\"processId\"", "INFO \"processId\""));
    cr_assert_str_eq(json_text_at(report, "verdict.cause"), "unknown");
    cr_assert_eq(json_int_at(site_named(report, "export-*"), "live"), 3);
    assert_contains(json_show(json_at(report, "notes")), "cut short");
}

Test(incidents, threads_that_a_cut_dump_lacks_have_not_ended)
{
    const char *whole = sample("dump_text/jstack-8");
    char *later = replaced(whole, ":3", ":4");
    *strstr(later, "\"export-2") = '\0';
    cr_assert_eq(json_int_at(report_on(format("%s%s", whole, later)), "live"),
                 json_int_at(report_on(whole), "live"));
}

Test(incidents, dumps_that_follow_one_another_in_a_file_are_each_read)
{
    for (size_t i = 0; i < 5; i++) {
        char *first = sample(samples[i]);
        first[strlen(first) - (i >= 3)] = '\0'; /* as `curl >>` joins them */
        json_t *report = report_on(format("%s%s", first, replaced(first, "export-", "import-")));
        cr_assert_eq(json_int_at(site_named(report, "import-*"), "live"), 3, "%s", samples[i]);
        cr_assert_eq(json_int_at(report, "live"), json_int_at(report_on(first), "live"));
    }
}

Test(incidents, the_files_of_one_jvm_give_one_report_in_any_order)
{
    const char *dump = sample_path("dump_text/jstack-25"), *crash = sample_path("hs_err/heap-25");
    const char *json = sample_path("dump_json/to-file");
    json_t *report = tool_json(ARGS("report", "--json", dump, json, crash));
    cr_assert_eq(json_int_at(report, "live"),
                 (long long)count_of(sample("hs_err/heap-25"), "id=") - 2);
    cr_assert_eq(json_int_at(site_named(report, "export-*"), "activity.idle"), 3);
    cr_assert_eq(json_int_at(site_named(report, "export-*"), "stack_size"), 1 << 20);
    cr_assert(json_equal(report, tool_json(ARGS("report", "--json", crash, dump, json))));
}

Test(incidents, the_files_of_two_jvms_are_kept_apart)
{
    const char *old = sample("dump_text/jstack-25");
    const char *new = replaced(old, "tid=0x00007", "tid=0x00006"); /* the pid is the same */
    json_t *fleet = tool_json(ARGS("report", "--json", saved("a", old), saved("b", new)));
    cr_assert_eq(json_array_size(json_at(fleet, "instances")), 2, "%s", json_show(fleet));
    const struct process *tool = tool_run(ARGS("report", saved("both", format("%s%s", old, new))));
    assert_contains(tool->err, "holds 2 runs");
}

#define WARNING(uptime)                                                                            \
    "[" uptime "s][warning][os,thread] Failed to start thread - pthread_create failed (EAGAIN) "   \
    "for attributes: stacksize: 512k, guardsize: 0k, detached.\n"

Test(incidents, a_failure_before_a_restart_is_not_the_next_runs)
{
    const char *dump = sample("dump_text/jstack-25");
    cr_assert_eq(json_int_at(report_on(format(WARNING("1.500") "%s", dump)), "failures"), 1);
    cr_assert_eq(json_int_at(report_on(format(WARNING("900.0") "%s", dump)), "failures"), 0);
    cr_assert_eq(json_int_at(report_on(WARNING("900.0") WARNING("3.0") WARNING("4.0")), "failures"),
                 2);
}

Test(incidents, a_folder_with_no_trace_stands_for_its_other_files)
{
    saved("files/dump", sample("dump_text/jstack-25"));
    saved("files/app.log", WARNING("1.500"));
    saved("files/notes", "Nothing to see.\n");
    const struct process *tool = tool_run(ARGS("report", "--json", "files"));
    cr_assert_eq(json_int_at(json_parse(tool->out), "failures"), 1);
    assert_contains(tool->err, "skipped 1 file with nothing on threads");
    tool = tool_run(ARGS("report", "--output", "files/app.log", "files"));
    cr_assert_neq(tool->status, 0);
    cr_assert_str_eq(file_read(scratch_path("files/app.log"), NULL), WARNING("1.500"));
}

Test(incidents, what_cannot_be_read_is_named)
{
    assert_refused(saved("a", "JAVA PROFILE 1.0.2"), "is a heap dump");
    file_write_bytes(scratch_path("core"), "\177ELF\2\1\1\0\0\0\0\0\0\0\0\0\4\0>\0", 20);
    assert_refused("core", "is a core file");
    assert_refused(saved("a", "0SECTION       TITLE subcomponent dump routine\n"
                              "1TISIGINFO     Dump Event \"user\" (00004000) received\n"),
                   "is an OpenJ9 javacore");
    assert_refused(saved("a", replaced(sample("hs_err/heap-25"), "linux-amd64", "windows-amd64")),
                   "is an hs_err file from Windows");
    assert_refused(saved("a", "Started.\n{\"threads\": [1, 2]}\n"),
                   "no error about starting a thread");
    assert_refused(saved("a", "{\"threads\":[{\"threadName\":\"main\",\"threadId\":NaN}]}"),
                   "cut short or invalid");
    assert_refused(saved("a", "{\"threadDump\": {"), "cut short or invalid");
    assert_refused(saved("a", "{\"threads\":[{\"blockedCount\":NaN}]}"), "cut short or invalid");
    file_write_bytes(scratch_path("a.jfr"), "FLR\0\0\2", 6);
    const struct process *tool =
        run(ARGS("env", "-u", "JAVA_HOME", "PATH=/nowhere", tool_path(), "report", "a.jfr"));
    assert_contains(tool->err, "needs a JDK's jfr tool");
}

Test(incidents, what_is_past_a_limit_is_refused)
{
    assert_refused(saved("a", repeated("x", 17 << 20)), "has a line of more than 16 MiB");
    assert_refused(saved("a", format("{\"threads\":%s", repeated("[", 65))),
                   "nested more than 64 deep");
    assert_refused(saved("a", format("{\"threads\":[\"%s", repeated("x", 2 << 20))),
                   "has a JSON value of more than 1 MiB");
}
