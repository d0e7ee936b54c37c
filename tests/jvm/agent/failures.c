/* What the agent does when a start fails. */
#include "puppet.h"

#include <signal.h>

static struct process *start_limited(struct java java)
{
    java.prefix = in_cgroup(own_cgroup(NULL, 100));
    java.flags =
        JOIN(ARGS("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xcheck:jni"), java.flags);
    return puppet_start(java);
}

TestOnEachJdk(failures, retries_count_as_one_failure)
{
    struct process *puppet = start_limited((struct java){.jdk = jdk});
    puppet_do(puppet, "exhaust 3");
    process_succeed(puppet);
    assert_lacks(puppet->out, "WARNING");
    json_t *report = report_of(trace_path());
    cr_assert_eq(json_int_at(report, "failures"), 3);
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), "cgroup-pids");
    json_t *failure =
        json_find(tool_json_lines(ARGS("dump", "--json", trace_path())), "event", "failure");
    assert_contains(json_show(failure), "agent.Puppet.exhaust(");
    assert_contains(puppet->err, "pids.max");
}

Test(failures, a_storm_of_them_is_counted_and_quiet)
{
    struct process *puppet = start_limited((struct java){.flags = ARGS("-Xlog:disable")});
    puppet_do(puppet, "exhaust 10000");
    process_succeed(puppet);
    cr_assert_eq(json_int_at(report_of(trace_path()), "failures"), 10000);
    cr_assert_eq(count_of(puppet->err, "threadtrace report"), 1);
    cr_assert_lt(count_of(puppet->err, "\n"), 16, "%s", puppet->err);
}

Test(failures, one_warning_names_the_top_site_before_the_limit)
{
    struct process *puppet = start_limited((struct java){.options = "warn=60%"});
    puppet_do(puppet, "park hog 60");
    process_wait_error_line(puppet, "Puppet.startDaemon");
    puppet_do(puppet, "park hog 10");
    process_succeed(puppet);
    cr_assert_eq(count_of(puppet->err, "Puppet.startDaemon"), 1, "%s", puppet->err);
}

TestOnEachJdk(failures, the_first_is_on_disk_before_a_kill_agent_acts)
{
    struct process *puppet = start_limited((struct java){
        .jdk = jdk, .flags = ARGS(format("-agentpath:%s", native_path("libkiller.so")))});
    process_send_line(puppet, "exhaust 1");
    cr_assert_eq(process_finish(puppet)->status, 128 + SIGKILL);
    cr_assert_str_eq(json_text_at(report_of(trace_path()), "verdict.limit"), "cgroup-pids");
    assert_contains(puppet->err, "pids.max");
}

Test(failures, onfailure_exit_ends_the_jvm_after_the_evidence)
{
    struct process *puppet = start_limited((struct java){.options = "onfailure=exit"});
    process_send_line(puppet, "exhaust 1");
    cr_assert_eq(process_finish(puppet)->status, 3);
    assert_lacks(puppet->out, "done exhaust");
    json_t *report = report_of(trace_path());
    cr_assert_str_eq(json_text_at(report, "exit.how"), "ON_FAILURE");
    cr_assert_gt(json_int_at(report, "sites.0.activity.sampled"), 0);
}

Test(failures, onfailure_exit_ignores_one_that_the_jvm_shrugs_off)
{
    const char *cgroup = own_cgroup(NULL, 0);
    struct process *puppet = puppet_start(
        (struct java){.options = "onfailure=exit",
                      .flags = ARGS("-XX:+UseG1GC", "-XX:ParallelGCThreads=8", "-Xms512m"),
                      .prefix = in_cgroup(cgroup)});
    file_write(format("%s/pids.max", cgroup), file_read(format("%s/pids.current", cgroup), NULL));
    puppet_do(puppet, "collect");
    file_write(format("%s/pids.max", cgroup), "max");
    process_succeed(puppet);
    cr_assert_gt(json_int_at(report_of(trace_path()), "failures"), 0);
}

TestOnEachJdk(failures, an_impossible_stack_size_is_one)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk, .flags = ARGS("-Xcheck:jni")});
    puppet_do(puppet, "hugeStack");
    process_succeed(puppet);
    assert_contains(puppet->out, "refused");
    assert_lacks(puppet->out, "WARNING");
    json_t *report = report_of(trace_path());
    cr_assert_eq(json_int_at(report, "failures"), 1);
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), "stack-size");
}
