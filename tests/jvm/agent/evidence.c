/* The trace is there afterwards, however the JVM ended and whatever ran next. */
#include "puppet.h"

#include <signal.h>
#include <sys/stat.h>

static void run_parking(const char *options, const char *name)
{
    struct process *puppet = puppet_start((struct java){.options = options});
    puppet_do(puppet, format("park %s 1", name));
    process_succeed(puppet);
}

static size_t traces_with_thread(const char *pattern, const char *name)
{
    glob_t files = scratch_files(pattern);
    size_t count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        count += trace_has_thread(files.gl_pathv[i], name);
    return count;
}

Test(evidence, survives_kill_9)
{
    struct process *puppet = puppet_start((struct java){0});
    puppet_do(puppet, "park witness 5");
    puppet_do(puppet, "storm");
    wait_until(trace_has_thread(trace_path(), "storm-99"));
    process_kill(puppet, SIGKILL);
    cr_assert_eq(threads_named(trace_path(), "witness"), 5);
    cr_assert_str_eq(json_text_at(report_of(trace_path()), "verdict.limit"), "none");
}

static json_t *report_after(int jdk, const char *ending, int status)
{
    struct process *puppet =
        puppet_start((struct java){.jdk = jdk, .prefix = ARGS("prlimit", "--core=0")});
    process_send_line(puppet, format("park witness 5\n%s", ending));
    cr_assert_eq(process_finish(puppet)->status, status);
    assert_lacks(puppet->err, "threadtrace:");
    cr_assert_eq(threads_named(trace_path(), "witness"), 5);
    return report_of(trace_path());
}

TestOnEachJdk(evidence, survives_a_crash_and_a_halt)
{
    cr_assert_str_eq(json_text_at(report_after(jdk, "crash", 128 + SIGABRT), "exit.how"), "FATAL");
    cr_assert_eq(json_int_at(report_after(jdk, "halt 9", 9), "exit.status"), 9);
}

static void assert_crash_loop_is_bounded(const char *file)
{
    const char *options = format("file=%s,keep=2", file);
    struct process *puppet = puppet_start((struct java){.options = options});
    puppet_do(puppet, "park failed 1");
    puppet_do(puppet, "hugeStack");
    process_succeed(puppet);
    run_ok(ARGS("cp", scratch_files("app*").gl_pathv[0], "app.ttrace.saved"));
    file_write(scratch_path("app.ttrace.20200101T000000Z-1-abcdef.0"), "somebody's notes");
    for (int i = 1; i <= 4; i++)
        run_parking(options, format("run%d", i));

    cr_assert_eq(scratch_files("app*").gl_pathc, 5);
    cr_assert_eq(traces_with_thread("app*", "failed"), 2); /* with the copy */
    cr_assert_eq(traces_with_thread("app*", "run3"), 1);
    cr_assert_eq(traces_with_thread("app*", "run4"), 1);
}

Test(evidence, a_crash_loop_keeps_the_failure_and_the_latest_run)
{
    assert_crash_loop_is_bounded("app.ttrace");
}

Test(evidence, a_crash_loop_is_bounded_when_each_run_has_its_own_name)
{
    assert_crash_loop_is_bounded("app-%p-%t.ttrace");
}

Test(evidence, jvms_given_one_path_each_keep_a_trace)
{
    struct java shared = {
        .main = ARGS("agent.Puppet"),
        .no_agent = true,
        .prefix = ARGS(
            "env", format("JAVA_TOOL_OPTIONS=-agentpath:%s=file=one.ttrace,keep=1", agent_path()))};
    struct process *puppets[4];
    for (int i = 0; i < 4; i++)
        puppets[i] = java_start(shared);
    for (int i = 0; i < 4; i++) {
        puppet_do(puppets[i], format("park jvm%d 1", i));
        wait_until(traces_with_thread("one*", format("jvm%d", i)) == 1);
    }
    size_t told = 0;
    for (int i = 0; i < 4; i++)
        told += count_of(process_succeed(puppets[i])->err, "another JVM is writing it");
    cr_assert_eq(told, 3);
    cr_assert_eq(scratch_files("one*").gl_pathc, 4);
}

Test(evidence, a_file_that_is_not_a_trace_is_left_alone)
{
    file_write(scratch_path("app.jar"), "precious");
    run_parking("file=app.jar", "witness");
    cr_assert_str_eq(file_read(scratch_path("app.jar"), NULL), "precious");
    cr_assert_eq(traces_with_thread("app.jar.*", "witness"), 1);
}

Test(evidence, a_folder_an_empty_file_and_a_quoted_path_all_do)
{
    file_write(scratch_path("my traces/it's, empty"), "");
    run_parking("file=\"my traces/it's, empty\" ,", "quoted");
    cr_assert(trace_has_thread(scratch_path("my traces/it's, empty"), "quoted"));
    run_parking("file=my traces", "in-folder");
    cr_assert_eq(traces_with_thread("my traces/threadtrace-*Z.ttrace", "in-folder"), 1);
}

Test(evidence, planted_links_are_not_followed)
{
    uid_t other = own_user();
    file_write(scratch_path("private/target"), "");
    run_ok(JOIN(as_user(other), ARGS("ln", "-s", "private/target", "link.ttrace")));
    run_ok(JOIN(as_user(other), ARGS("ln", "-s", "private", "folder")));
    run_parking("file=link.ttrace,metrics=folder/jvm.prom", "witness");
    run_parking("file=folder/app.ttrace", "witness");
    cr_assert_eq(scratch_files("private/*").gl_pathc, 1);
    cr_assert_eq(file_bytes(scratch_path("private/target")), 0);
    cr_assert_eq(traces_with_thread("link.ttrace.*", "witness"), 1);
}

Test(evidence, rotation_is_bounded_and_the_newest_segment_tells_all)
{
    struct process *puppet = puppet_start((struct java){.options = "file=app.ttrace,maxsize=64k"});
    puppet_do(puppet, "park early 30");
    puppet_do(puppet, "hugeStack");
    puppet_do(puppet, "churn more- 12000");
    process_succeed(puppet);

    glob_t files = scratch_files("app.ttrace*");
    long long bytes = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        bytes += file_bytes(files.gl_pathv[i]);
    cr_assert(files.gl_pathc > 1 && bytes <= 64 << 10, "%zu files, %lld bytes", files.gl_pathc,
              bytes);

    json_t *report = report_of(scratch_path("app.ttrace"));
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), "stack-size");
    cr_assert_eq(json_int_at(report, "lost_events"), 0);
    cr_assert_eq(json_int_at(report, "sites.0.live"), 30);
    assert_contains(json_show(json_at(report, "sites.0.frames")), "agent.Puppet.park(");
    assert_contains(tool_text(ARGS("export", "--format", "prometheus", "app.ttrace")), " 12000\n");
}

static struct process *run_short_jvm(const char *options)
{
    return process_succeed(java_start((struct java){.main = ARGS("-version"), .options = options}));
}

Test(evidence, a_killed_service_outlives_short_jvms_that_crashed_or_not)
{
    const char *options = "file=app.ttrace,keep=2";
    struct process *service = puppet_start((struct java){.options = options});
    puppet_do(service, "park service 1");
    for (int i = 0; i < 3; i++) {
        run_short_jvm(options);
        struct process *crashing = puppet_start((struct java){.options = options});
        process_kill(crashing, SIGKILL);
    }
    puppet_do(service, "park last 1");
    wait_until(trace_has_thread(scratch_path("app.ttrace"), "last"));
    process_kill(service, SIGKILL);
    for (int i = 0; i < 3; i++)
        run_short_jvm(options);
    cr_assert_eq(traces_with_thread("app*", "service"), 1);
    cr_assert_eq(scratch_files("app*").gl_pathc, 3);
}

Test(evidence, a_running_jvm_keeps_its_metrics_file)
{
    const char *options = "metrics=jvm.prom";
    const char *path = scratch_path("jvm.prom");
    struct process *service = puppet_start((struct java){.options = options});
    puppet_do(service, "park service 5");
    wait_until(file_exists(path) && strstr(file_read(path, NULL), "agent.Puppet"));
    assert_contains(run_short_jvm(options)->err, "jvm.prom alone");
    assert_contains(file_read(path, NULL), "agent.Puppet");
    process_kill(service, SIGKILL);
    assert_lacks(run_short_jvm(options)->err, "threadtrace:");
    assert_lacks(file_read(path, NULL), "agent.Puppet");
}

/* Runs it as another user, in a folder that only root may write. Returns its stderr. */
static const char *run_in_closed_folder(const char *options)
{
    file_write(scratch_path("closed/file"), "");
    chmod(scratch_path("closed"), 0755);
    mkdir(scratch_path("100%tmp"), 0);
    chmod(scratch_path("100%tmp"), 01777);
    const char *agent = format("-agentpath:%s%s", agent_path(), options);
    args_t prefix = ARGS("env", "-C", "closed", format("TMPDIR=%s", scratch_path("100%tmp")));
    return process_succeed(java_start((struct java){.main = ARGS(agent, "-version"),
                                                    .no_agent = true,
                                                    .prefix = JOIN(as_user(own_user()), prefix)}))
        ->err;
}

Test(evidence, the_temporary_folder_stands_in_for_the_default_one_only)
{
    assert_contains(run_in_closed_folder("=file=app.ttrace"), "app.ttrace: Permission denied");
    cr_assert_eq(scratch_files("100%tmp/*").gl_pathc, 0);

    const char *said = run_in_closed_folder("");
    glob_t traces = scratch_files("100%tmp/threadtrace-*Z.ttrace");
    cr_assert_eq(traces.gl_pathc, 1, "%s", said);
    assert_contains(said, format("The trace is %s\n", traces.gl_pathv[0]));
    cr_assert_eq(json_int_at(report_of(traces.gl_pathv[0]), "lost_events"), 0);
}
