/* What the agent says in a container: under a limit that it cannot see, after a restart, and with
 * the options for a container's log. */
#include "support/viewers.h"
#include "verdict.h"

#include <signal.h>

static struct process *fill_with(const char *options, args_t prefix, args_t steps)
{
    return java_start((struct java){.options = options,
                                    .prefix = prefix,
                                    .flags = SMALL_JVM,
                                    .main = JOIN(ARGS("Fill"), steps)});
}

Test(containers, under_a_hidden_limit_a_forecast_is_an_upper_bound_until_tasklimit_is_given)
{
    args_t steps = ARGS("pause=10", "pools=165", "wait");
    struct process *jvm = fill_with(NULL, in_container(200, 4096), steps);
    process_wait_line(jvm, "waiting");
    cr_assert_str_empty(process_kill(jvm, SIGKILL)->err);
    assert_contains(verdict_of(report_of(trace_path())), "upper bound");

    jvm = fill_with("tasklimit=200", in_container(200, 4096), steps);
    const char *warning = process_wait_error_line(jvm, "warning: outside-container is ");
    assert_contains(warning, " of 200, from tasklimit)");
    assert_lacks(warning, "at most");
}

Test(containers, the_next_run_tells_of_a_failure_and_warns_of_the_hidden_limit_that_made_it)
{
    struct process *jvm =
        process_finish(fill_with("onfailure=exit", in_container(60, 4096), ARGS("leak")));
    cr_assert_eq(jvm->status, 3);
    assert_lacks(jvm->err, "warning: outside-container");
    process_succeed(fill_with(NULL, in_container(60, 4096), ARGS("leak=1"))); /* a health check */

    jvm = fill_with("metrics=shop.prom", in_container(60, 4096), ARGS("wait", "leak=42", "wait"));
    wait_until(file_exists(scratch_path("shop.prom")));
    assert_valid_metrics(scratch_path("shop.prom"));
    const char *series = strstr(file_read(scratch_path("shop.prom"), NULL),
                                "\nthreadtrace_earlier_run_failure_timestamp_seconds{");
    cr_assert(series && (series = strstr(series, "trace=\"")));
    const char *trace = format("%.*s", (int)strcspn(series + 7, "\""), series + 7);
    assert_limit(report_of(trace), "outside-container");
    json_t *report = report_of(trace_path());
    assert_contains(json_text_at(report, "verdict.headline"), "failed to create a thread");
    assert_contains(verdict_of(report), trace);

    process_send_line(jvm, "");
    assert_contains(process_wait_error_line(jvm, "warning: outside-container is "),
                    " of 60, from an earlier refusal)");
}

Test(containers, a_run_that_ended_well_is_not_news)
{
    for (int run = 0; run < 2; run++)
        process_succeed(fill_with("metrics=shop.prom", NULL, ARGS("leak=1")));
    assert_lacks(verdict_of(report_of(trace_path())), "arlier");
    assert_contains(file_read(scratch_path("shop.prom"), NULL), "end=\"exited\"");
    assert_lacks(file_read(scratch_path("shop.prom"), NULL), "earlier_run_failure");
}

Test(containers, a_limit_that_stays_near_does_not_hide_the_next)
{
    uid_t user = own_user();
    start_sleepers(as_user(user), 230);
    args_t prefix = JOIN(in_cgroup(own_cgroup(NULL, 50)), as_user_with_nproc(user, 290));
    struct process *jvm = fill_with(NULL, prefix, ARGS("wait", "leak=30", "wait"));
    process_wait_error_line(jvm, "warning: rlimit-nproc");
    process_send_line(jvm, "");
    process_wait_error_line(jvm, "warning: cgroup-pids");
    cr_assert_eq(count_of(process_succeed(jvm)->err, "warning: "), 2);
}

Test(containers, with_no_file_the_json_log_the_metrics_and_the_verdict_file_remain)
{
    file_write(scratch_path("termination-log"), "");
    struct process *jvm =
        fill_with("file=off,log=json,metrics=shop.prom,verdict=termination-log",
                  in_cgroup(own_cgroup(NULL, 60)), ARGS("pools=40", "wait", "pools"));
    process_wait_error_line(jvm, "\"warning\"");
    process_send_line(jvm, "");
    const char *line = process_wait_error_line(jvm, "\"verdict\"");
    wait_until(file_exists(scratch_path("shop.prom")) &&
               strstr(file_read(scratch_path("shop.prom"), NULL),
                      "cause=\"leak\",site=\"Fill.leakPool(Fill.java)\""));
    json_t *log = json_parse_lines(process_kill(jvm, SIGKILL)->err);
    cr_assert_eq(json_array_size(log), 2, "%s", jvm->err);
    cr_assert_str_eq(json_text_at(log, "0.limit"), "cgroup-pids");
    cr_assert_eq(json_int_at(log, "1.used"), 60);
    assert_contains(json_text_at(log, "1.culprit"), "Fill.leakPool(Fill.java:");
    cr_assert_str_eq(file_read(scratch_path("termination-log"), NULL), format("%s\n", line));
    cr_assert_str_eq(run_ok(ARGS("ls", "-A")), "shop.prom\ntermination-log\n");
}

Test(containers, the_agents_other_messages_are_json_too)
{
    struct process *jvm =
        process_succeed(fill_with("log=json,file=missing/a\"b", NULL, ARGS("leak=1")));
    assert_contains(json_text_at(json_parse_lines(jvm->err), "0.message"), "missing/a\"b");
}

Test(containers, attach_takes_file_off_and_run_refuses_it)
{
    struct process *jvm = java_start((struct java){.main = ARGS("Echo"), .no_agent = true});
    process_wait_line(jvm, "ready");
    const char *pid = format("%d", jvm->pid);
    assert_contains(tool_text(ARGS("attach", pid, "file=off,metrics=shop.prom")), "no trace");
    assert_contains(tool_text(ARGS("detach", pid)), "Stopped");
    cr_assert_str_eq(run_ok(ARGS("ls", "-A")), "shop.prom\n");
    assert_contains(tool_run(ARGS("run", "-o", "file=off", "--", "true"))->err, "file=off");
}
