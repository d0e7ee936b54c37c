/* `run`, and following a trace that a JVM is writing. */
#include "support/harness.h"

#include <signal.h>
#include <sys/stat.h>

static args_t untraced(int jdk, const char *main_class)
{
    return java_command((struct java){.jdk = jdk, .main = ARGS(main_class), .no_agent = true});
}

/* With its temporary folder inside the test's own. */
static args_t run_by(const char *tool)
{
    return JOIN(ARGS("env", format("TMPDIR=%s", scratch_folder()), tool, "run"));
}

static const char *files_named(const char *pattern)
{
    return run_ok(ARGS("find", ".", "-name", pattern));
}

TestOnEachJdk(run, odd_paths_work_and_the_users_own_options_are_kept)
{
    const char *folder = "it's a=b, 100%p";
    run_ok(ARGS("install", "-D", "-t", folder, tool_path(), agent_path()));
    struct process *tool = process_start(
        JOIN(ARGS("env", "-C", folder, "JAVA_TOOL_OPTIONS=-Xss768k"), run_by("./threadtrace"),
             ARGS("--options", "file=my trace", "--", "env", "-C", "/"), untraced(jdk, "Tenant")));
    process_send_line(tool, "leak 40");
    assert_contains(process_succeed(tool)->out, "Tenant.leak(Tenant.java:");
    const char *trace = scratch_path(format("%s/my trace", folder));
    assert_contains(tool->err, format("the trace is %s\n", trace));
    json_t *worker = json_find(threads_of(trace), "name", "pool-1-thread-1");
    cr_assert_leq(llabs(json_int_at(worker, "stack_size") - (768 << 10)), 16 << 10);
    cr_assert_str_empty(files_named("threadtrace-*"), "nothing temporary is left");
}

Test(run, options_that_nearly_fill_their_variable_still_reach_jdk8)
{
    const char *variable = format("JAVA_TOOL_OPTIONS=-Dfiller=%0980d -Xss768k", 0);
    run_ok(JOIN(ARGS("env", variable), run_by(tool_path()), ARGS("-o", "file=t"),
                untraced(8, "Echo")));
    json_t *finalizer = json_find(threads_of("t"), "name", "Finalizer");
    cr_assert_leq(llabs(json_int_at(finalizer, "stack_size") - (768 << 10)), 16 << 10);
}

Test(run, each_of_many_jvms_is_reported_and_the_status_is_passed_on)
{
    const struct process *tool =
        run(JOIN(run_by(tool_path()),
                 ARGS("--json", "sh", "-c", "for i in $(seq 11); do \"$@\" >&2; done; exit 7", "-"),
                 untraced(0, "Echo")));
    cr_assert_eq(tool->status, 7, "%s", process_describe(tool));
    cr_assert_eq(json_array_size(json_at(json_parse(tool->out), "instances")), 11);
    cr_assert_eq(count_of(files_named("*.ttrace"), "\n"), 11);
}

Test(run, a_command_that_drops_to_another_user_is_traced_to_its_limit)
{
    args_t confinement = as_user_with_nproc(own_user(), 60);
    run_ok(ARGS("install", "-d", "-m", "700", "private"));
    run_ok(ARGS("install", "-D", "-t", "private/bin", tool_path()));
    run_ok(ARGS("install", "-D", "-t", "private/lib", agent_path()));
    struct process *tool =
        process_start(JOIN(run_by("private/bin/threadtrace"), confinement, untraced(0, "Tenant")));
    process_send_line(tool, "fill");
    assert_contains(process_succeed(tool)->out, "RLIMIT_NPROC");
    cr_assert_eq(count_of(files_named("libthreadtrace.so"), "\n"), 1, "the copy is removed");
}

Test(run, a_signal_reaches_the_command_and_the_report_still_comes)
{
    struct process *tool =
        process_start(JOIN(run_by(tool_path()), ARGS("--json"), untraced(0, "Echo")));
    process_wait_line(tool, "ready");
    kill(tool->pid, SIGTERM);
    process_wait_line(tool, "\"verdict\"");
    cr_assert_eq(process_finish(tool)->status, 128 + SIGTERM);
}

Test(run, a_command_with_no_jvm_is_said_to_have_none)
{
    const struct process *tool = run(JOIN(run_by(tool_path()), ARGS("sh", "-c", "kill -KILL $$")));
    cr_assert_eq(tool->status, 128 + SIGKILL);
    assert_contains(tool->err, "no JVM ran");
    tool = run(JOIN(run_by(tool_path()), ARGS("no-such-program")));
    cr_assert_eq(tool->status, 127);
    assert_contains(tool->err, "cannot run no-such-program");
    tool = run(JOIN(run_by(tool_path()), ARGS("-o", "dept=3", "touch", "threadtrace-ran")));
    assert_contains(tool->err, "unknown option 'dept'");
    cr_assert_str_empty(files_named("threadtrace-*"));
}

Test(follow, no_event_is_missed_across_rotations_and_a_kill_ends_it)
{
    struct process *jvm =
        java_start((struct java){.main = ARGS("Tenant"), .options = "maxsize=128k"});
    process_send_line(jvm, "count");
    process_wait_line(jvm, "done");
    wait_until(file_exists(trace_path()));
    struct process *tool = process_start(
        ARGS("bash", "-o", "pipefail", "-c",
             "\"$0\" dump --follow \"$1\" | grep --line-buffered -E ' bind |end=true'", tool_path(),
             trace_path()));
    process_wait_line(tool, "end=true");
    process_send_line(jvm, "storm");
    for (int rotation = 0; rotation < 2; rotation++)
        process_wait_line(tool, "end=true");
    process_kill(jvm, SIGKILL);
    process_succeed(tool);

    long long previous = 0;
    const char *const key = "name=\"brief\" java_id=";
    for (const char *at = tool->out; (at = strstr(at, key)); at++) {
        long long java_id = strtoll(at + strlen(key), NULL, 10);
        if (previous && java_id != previous + 1)
            cr_assert_fail("thread %lld follows %lld", java_id, previous);
        previous = java_id;
    }
    cr_assert_gt(previous, 100);
}
