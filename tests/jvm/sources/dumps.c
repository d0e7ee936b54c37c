/* `report` on the thread dumps and JFR recordings of real JVMs that have no agent. */
#include "unwatched.h"

#include <signal.h>

static long long tasks_of(const struct process *jvm)
{
    const char *status = file_read(format("/proc/%d/status", jvm->pid), NULL);
    return strtoll(strstr(status, "Threads:") + strlen("Threads:"), NULL, 10);
}

static void assert_threads(json_t *report, long long leaked, long long hanging)
{
    json_t *idle = site_named(report, "export-*"), *stuck = site_named(report, "fetch-*");
    cr_assert_eq(json_int_at(idle, "live"), leaked);
    cr_assert_eq(json_int_at(idle, "activity.idle"), leaked);
    cr_assert_eq(json_int_at(stuck, "live"), hanging);
    cr_assert_eq(json_int_at(stuck, "pools"), 1);
    assert_contains(json_text_at(stuck, "activity.at"), "Unwatched.callBackend(Unwatched.java:");
}

static json_t *assert_dump(const char *path, long long leaked, long long hanging)
{
    json_t *report = report_of(path);
    cr_assert_str_eq(json_text_at(report, "source"), "thread-dump");
    assert_threads(report, leaked, hanging);
    assert_lacks(json_show(json_at(report, "notes")), "cut short");
    return report;
}

TestOnEachJdk(dumps, each_form_has_the_threads_and_two_show_the_leak)
{
    struct process *jvm = unwatched_start(jdk, NULL, NULL);
    obey(jvm, "odd");
    obey(jvm, "hang 5");
    obey(jvm, "leak 10");
    json_t *report = assert_dump(save_jcmd(jvm, "Thread.print -l", "first.txt"), 10, 5);
    cr_assert_eq(json_int_at(report, "live"), tasks_of(jvm) - 1, "all but the launcher's thread");
    cr_assert_eq(json_int_at(site_named(report, "export-*"), "pools"), 10);
    assert_contains(json_show(report), "a \\\"quoted\\\" #7 caf");
    assert_contains(conclusion_of(report), "Take a second dump");
    assert_contains(conclusion_of(report), "jstack and jcmd can kill");

    obey(jvm, "leak 110");
    obey(jvm, "actuator");
    cr_assert_eq(json_int_at(site_named(assert_dump("actuator.json", 120, 5), "export-*"), "pools"),
                 120);
    kill(jvm->pid, SIGQUIT);
    process_wait_line(jvm, "JNI global ref");
    file_write(scratch_path("service.log"), jvm->out);
    assert_dump("service.log", 120, 5);
    for (args_t second = ARGS("service.log", "actuator.json"); *second; second++) {
        report = tool_json(ARGS("report", "--json", *second, "first.txt"));
        assert_threads(report, 120, 5);
        assert_cause(report, "leak");
        assert_contains(json_text_at(report, "verdict.culprit"), "export-*");
    }
}

static void dump_to_file(struct process *jvm, const char *name)
{
    const char *form = strstr(name, ".json") ? "json" : "plain";
    save_jcmd(jvm, format("Thread.dump_to_file -format=%s %s", form, scratch_path(name)), "reply");
}

static void virtual_threads_are_counted_apart(int jdk)
{
    struct process *jvm = unwatched_start(jdk, NULL, NULL);
    obey(jvm, "hang 5");
    obey(jvm, "leak 10");
    obey(jvm, "virtual 20");
    dump_to_file(jvm, "first.txt");
    dump_to_file(jvm, "first.json");
    obey(jvm, "virtual 80");
    dump_to_file(jvm, "second.txt");
    dump_to_file(jvm, "second.json");
    for (args_t suffix = ARGS("txt", "json"); *suffix; suffix++) {
        const char *first = format("first.%s", *suffix), *second = format("second.%s", *suffix);
        cr_assert_lt(json_int_at(assert_dump(second, 10, 5), "live"), tasks_of(jvm));
        json_t *report = tool_json(ARGS("report", "--json", second, first));
        cr_assert_eq(json_int_at(report, "process.pid"), jvm->pid);
        cr_assert_eq(json_int_at(report, "virtual_threads.live"), 100);
        assert_contains(conclusion_of(report), "100 (up from 20 in the first dump) are waiting at "
                                               "com.shop.Unwatched.callBackend(");
    }
    obey(jvm, "carry");
    json_t *report = report_of(save_jcmd(jvm, "Thread.print", "carrying.txt"));
    cr_assert_eq(json_int_at(report, "live"), tasks_of(jvm) - 1);
}

Test(dumps, virtual_threads_are_counted_apart_jdk21)
{
    virtual_threads_are_counted_apart(21);
}

Test(dumps, virtual_threads_are_counted_apart_jdk27)
{
    virtual_threads_are_counted_apart(27);
}

/* The JDK's own jstack, where the other tests use jattach. */
Test(dumps, a_dump_can_be_exported_in_every_format)
{
    struct process *jvm = unwatched_start(DEFAULT_JDK, NULL, NULL);
    obey(jvm, "leak 40");
    file_write(scratch_path("dump.txt"),
               run_ok(ARGS(jdk_program(DEFAULT_JDK, "jstack"), format("%d", jvm->pid))));
    for (args_t form = ARGS("html", "folded", "chrome", "prometheus"); *form; form++)
        assert_contains(tool_text(ARGS("export", "--format", *form, "dump.txt")), "export-");
}

static void a_recording_names_the_line(int jdk, int tool_jdk)
{
    struct process *jvm = unwatched_start(jdk, NULL, NULL);
    obey(jvm, "hang 5");
    save_jcmd(jvm, "JFR.start name=all", "reply");
    obey(jvm, "leak 120");
    save_jcmd(jvm, format("JFR.dump name=all filename=%s", scratch_path("recording")), "reply");
    json_t *report = json_parse(run_ok(ARGS("env", format("JAVA_HOME=%s", jdk_home(tool_jdk)),
                                            tool_path(), "report", "--json", "recording")));
    cr_assert_str_eq(json_text_at(report, "source"), "jfr");
    cr_assert_eq(json_int_at(report, "process.pid"), jvm->pid);
    assert_threads(report, 120, 5);
    assert_cause(report, "leak");
    assert_contains(json_text_at(report, "verdict.culprit"), "Unwatched.export(Unwatched.java:");
}

Test(dumps, a_recording_names_the_line_jdk8)
{
    a_recording_names_the_line(8, 8);
}

Test(dumps, a_recording_names_the_line_jdk17)
{
    a_recording_names_the_line(17, 25);
}

Test(dumps, a_recording_names_the_line_jdk27)
{
    a_recording_names_the_line(27, 17);
}
