/* Real JVMs that run into the limits on tasks. */
#include "verdict.h"

#include <signal.h>

static const char *name_of(const char *cgroup)
{
    return strrchr(cgroup, '/');
}

/* Runs the command that the report gives for the test's own cgroup. */
static void apply_fix(json_t *report)
{
    const char *line = fix_command(report, "echo");
    assert_contains(line, "/threadtrace-test-");
    run_ok(ARGS("sh", "-c", line));
}

TestOnEachJdk(task_limits, rlimit_nproc_is_named)
{
    struct process *jvm = fill_start(jdk, as_user_with_nproc(own_user(), 60), NULL, ARGS("leak"));
    json_t *report = assert_traced_limit(jvm, "rlimit-nproc");
    assert_full(report, 60);
    cr_assert_eq(held_by(report, "this JVM"), 60);
    assert_contains(verdict_of(report), "nproc=128");
    assert_contains(json_show(json_at(report, "verdict.ruled_out")), "cgroup-pids");
}

Test(task_limits, a_cgroup_is_named_and_its_fix_works)
{
    const char *cgroup = own_cgroup(NULL, 60);
    struct process *jvm =
        fill_start(0, in_cgroup(cgroup), NULL, ARGS("leak", "wait", "leak=20", "wait"));
    process_wait_line(jvm, "waiting");
    json_t *report = assert_limit(report_of(trace_path()), "cgroup-pids");
    assert_full(report, 60);
    cr_assert_str_eq(json_text_at(report, "verdict.where"), name_of(cgroup));

    apply_fix(report);
    cr_assert_eq(count_of(process_succeed(jvm)->out, "refused"), 1);
}

Test(task_limits, root_is_not_held_to_rlimit_nproc)
{
    require_root();
    struct process *jvm = fill_start(0, ARGS("prlimit", "--nproc=20"), NULL, ARGS("leak=10"));
    cr_assert_str_empty(process_succeed(jvm)->err);
    json_t *report = assert_limit(report_of(trace_path()), "none");
    cr_assert_null(json_find(json_at(report, "limits"), "limit", "rlimit-nproc"));
}

static void assert_tighter_wins(unsigned nproc, unsigned pids, const char *step)
{
    args_t prefix = JOIN(in_cgroup(own_cgroup(NULL, pids)), as_user_with_nproc(own_user(), nproc));
    json_t *report = assert_traced_limit(fill_start(0, prefix, NULL, ARGS(step)),
                                         nproc <= pids ? "rlimit-nproc" : "cgroup-pids");
    assert_contains(verdict_of(report), "is next");
}

Test(task_limits, nproc_one_below_the_cgroup_is_the_one)
{
    assert_tighter_wins(60, 61, "leak");
}

Test(task_limits, a_cgroup_one_below_nproc_is_the_one)
{
    assert_tighter_wins(61, 60, "leak");
}

Test(task_limits, of_two_level_limits_the_kernel_checks_nproc_first)
{
    assert_tighter_wins(60, 60, "leak");
}

Test(task_limits, nproc_is_found_while_threads_keep_ending)
{
    assert_tighter_wins(30, 32, "churn");
}

Test(task_limits, a_cgroup_is_found_while_threads_keep_ending)
{
    assert_tighter_wins(32, 30, "churn");
}

Test(task_limits, the_pod_that_refused_is_told_from_its_generous_container)
{
    const char *pod = own_cgroup(NULL, 60);
    struct process *jvm = fill_start(0, in_cgroup(own_cgroup(pod, 4096)), NULL, ARGS("leak"));
    json_t *report = assert_traced_limit(jvm, "cgroup-pids");
    assert_full(report, 60);
    cr_assert_str_eq(json_text_at(report, "verdict.where"), name_of(pod));
    assert_contains(verdict_of(report), "4,096");
}

Test(task_limits, a_hidden_pod_is_outside_the_container)
{
    struct process *jvm = fill_start(0, in_container(60, 4096), NULL, ARGS("pools"));
    process_wait_line(jvm, "refused");
    process_kill(jvm, SIGKILL);
    json_t *report = assert_traced_limit(jvm, "outside-container");
    cr_assert_eq(json_int_at(report, "verdict.used"), 60);
    assert_cause(report, "leak");
}

Test(task_limits, a_container_just_above_its_hidden_pod_is_not_blamed)
{
    process_finish(fill_start(0, in_container(60, 64), NULL, ARGS("leak")));
    json_t *report = report_of(trace_path());
    cr_assert_str_neq(json_text_at(report, "verdict.limit"), "cgroup-pids");
    assert_contains(verdict_of(report), "outside-container");
}

Test(task_limits, a_containers_own_limit_is_named_from_inside)
{
    struct process *jvm = fill_start(0, in_container(4096, 60), NULL, ARGS("leak"));
    assert_full(assert_traced_limit(jvm, "cgroup-pids"), 60);
    assert_contains(jvm->err, "--pids-limit");
}

Test(task_limits, a_containers_own_limit_is_named_while_threads_keep_ending)
{
    assert_traced_limit(fill_start(0, in_container(4096, 30), NULL, ARGS("churn")), "cgroup-pids");
}

Test(task_limits, a_limit_too_low_to_start_gets_a_value_that_will_do)
{
    const char *cgroup = own_cgroup(NULL, 3);
    struct process *jvm = fill_start(0, in_cgroup(cgroup), NULL, ARGS("wait"));
    json_t *report = assert_traced_limit(jvm, "cgroup-pids");
    assert_lacks(jvm->out, "waiting");
    assert_cause(report, "limit-too-low");

    apply_fix(report);
    jvm = process_succeed(fill_start(0, in_cgroup(cgroup), NULL, ARGS("wait")));
    cr_assert_str_empty(jvm->err);
}

#define ORPHANS "shell=for i in $(seq 70); do (/bin/true &); done"

Test(task_limits, zombies_under_a_jvm_that_is_pid_one_are_the_cause)
{
    args_t prefix = JOIN(in_cgroup(own_cgroup(NULL, 100)), as_pid_one());
    json_t *report =
        assert_traced_limit(fill_start(0, prefix, NULL, ARGS(ORPHANS, "leak")), "cgroup-pids");
    assert_cause(report, "zombies");
    cr_assert_geq(held_by(report, "zombies named true, under java (pid 1"), 60);
    assert_contains(verdict_of(report), "--init");
}

Test(task_limits, zombies_are_found_below_a_hidden_pod)
{
    args_t prefix = JOIN(in_container(100, 0), as_pid_one());
    struct process *jvm = fill_start(0, prefix, NULL, ARGS(ORPHANS, "leak"));
    assert_cause(assert_traced_limit(jvm, "outside-container"), "zombies");
}

Test(task_limits, other_processes_of_the_user_are_ranked)
{
    uid_t user = own_user();
    start_sleepers(as_user(user), 70);
    struct process *jvm = fill_start(0, as_user_with_nproc(user, 100), NULL, ARGS("leak"));
    json_t *report = assert_traced_limit(jvm, "rlimit-nproc");
    assert_full(report, 100);
    assert_cause(report, "other-processes");
    cr_assert_str_eq(json_text_at(report, "holders.0.label"), "70 processes named sleep");
    assert_lacks(json_show(report), "sleep 600");
}

Test(task_limits, other_processes_of_the_cgroup_are_the_cause)
{
    args_t prefix = in_cgroup(own_cgroup(NULL, 100));
    start_sleepers(prefix, 70);
    json_t *report = assert_traced_limit(fill_start(0, prefix, NULL, ARGS("leak")), "cgroup-pids");
    assert_cause(report, "other-processes");
    cr_assert_eq(held_by(report, "sleep"), 70);
}

Test(task_limits, a_warning_says_when_other_processes_hold_the_limit)
{
    uid_t user = own_user();
    start_sleepers(as_user(user), 80);
    struct process *jvm = fill_start(0, as_user_with_nproc(user, 100), NULL, ARGS("wait"));
    assert_contains(process_wait_error_line(jvm, "warning: rlimit-nproc"),
                    "80 processes named sleep");
    process_succeed(jvm);
    assert_cause(assert_limit(report_of(trace_path()), "none"), "none");
}

Test(task_limits, the_users_tasks_in_another_pid_namespace_are_said_to_be_unseen)
{
    uid_t user = own_user();
    start_sleepers(as_user(user), 70);
    args_t prefix =
        JOIN(in_cgroup(own_cgroup(NULL, 0)), as_pid_one(), as_user_with_nproc(user, 100));
    json_t *report = assert_traced_limit(fill_start(0, prefix, NULL, ARGS("leak")), "rlimit-nproc");
    assert_cause(report, "other-processes");
    cr_assert_eq(held_by(report, "cannot be seen"), 71);
}

Test(task_limits, the_fix_for_a_soft_limit_works_in_dash_without_root)
{
    args_t prefix = JOIN(as_user(own_user()), ARGS("prlimit", "--nproc=50:120"));
    json_t *report =
        assert_traced_limit(fill_start(0, prefix, NULL, ARGS("leak=60")), "rlimit-nproc");
    prefix = JOIN(prefix, ARGS("dash", "-ec",
                               format("%s; exec \"$@\"", fix_command(report, "prlimit")), "dash"));
    assert_lacks(process_succeed(fill_start(0, prefix, NULL, ARGS("leak=60")))->out, "refused");
}

/* As rootless Podman's keep-id does: the user is root in one namespace, and itself in the next. */
Test(task_limits, rlimit_nproc_is_named_in_nested_user_namespaces)
{
    args_t prefix = JOIN(as_user_with_nproc(own_user(), 60),
                         ARGS("unshare", "--map-root-user", "unshare", "--map-user=1000"));
    assert_full(assert_traced_limit(fill_start(0, prefix, NULL, ARGS("leak")), "rlimit-nproc"), 60);
}

Test(task_limits, rlimit_nproc_of_a_user_namespaces_creator_is_named_though_it_cannot_be_read)
{
    args_t prefix = JOIN(in_cgroup(own_cgroup(NULL, 0)), as_user(own_user()),
                         ARGS("prlimit", "--nproc=60:5000", "unshare", "--map-root-user", "prlimit",
                              "--nproc=5000"));
    json_t *report = assert_traced_limit(fill_start(0, prefix, NULL, ARGS("leak")), "rlimit-nproc");
    cr_assert_eq(json_int_at(report, "verdict.used"), 60);
}

/* From Linux 6.14. The user is not the host's root, so an older kernel refuses the first write. */
Test(task_limits, a_pid_namespaces_own_pid_max_is_raised_inside_it)
{
    args_t inside = JOIN(as_user(own_user()), ARGS("unshare", "--map-root-user"), as_pid_one());
    const char *lower = "sysctl -qw kernel.pid_max=400";
    require(!run(JOIN(inside, ARGS("sh", "-c", lower)))->status,
            "a pid_max for each pid namespace");
    args_t prefix = JOIN(inside, ARGS("sh", "-ec", format("%s; exec \"$@\"", lower), "sh"));
    json_t *report = assert_traced_limit(fill_start(0, prefix, NULL, ARGS("leak=450")), "pid-max");
    assert_contains(verdict_of(report), "inside the JVM's pid namespace");

    const char *fix = fix_command(report, "sysctl");
    prefix = JOIN(inside, ARGS("sh", "-ec", format("%s; %s; exec \"$@\"", lower, fix), "sh"));
    assert_lacks(process_succeed(fill_start(0, prefix, NULL, ARGS("leak=450")))->out, "refused");
}
