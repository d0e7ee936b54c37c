/* `inspect` against JVMs that have no agent. */
#include "verdict.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static struct process *untraced(int jdk, args_t prefix, args_t steps)
{
    struct process *jvm = java_start((struct java){
        .jdk = jdk,
        .no_agent = true,
        .prefix = prefix,
        .flags = SMALL_JVM,
        .main = JOIN(ARGS("Fill"), steps),
    });
    process_wait_line(jvm, "waiting");
    return jvm;
}

static json_t *inspect(struct process *jvm, const char *interval)
{
    return tool_json(ARGS("inspect", "--json", "--interval", interval, format("%d", jvm->pid)));
}

static json_t *site_named(json_t *report, const char *pattern)
{
    json_t *site = json_find(json_at(report, "sites"), "name", pattern);
    cr_assert(site, "no %s in %s", pattern, json_show(report));
    return site;
}

TestOnEachJdk(inspect, names_rlimit_nproc_and_leaves_the_jvm_alive)
{
    struct process *jvm = untraced(jdk, as_user_with_nproc(own_user(), 60), ARGS("leak", "wait"));
    assert_full(assert_limit(inspect(jvm, "0"), "rlimit-nproc"), 60);
    assert_lacks(process_succeed(jvm)->out, "Full thread dump");
}

Test(inspect, sees_from_the_host_the_pod_that_a_container_cannot)
{
    const char *pod = own_cgroup(NULL, 80);
    args_t prefix = JOIN(in_cgroup(own_cgroup(pod, 4096)), with_ancestors_hidden());
    json_t *report = inspect(untraced(0, prefix, ARGS("pools", "wait")), "0");
    assert_full(assert_limit(report, "cgroup-pids"), 80);
    cr_assert_str_eq(json_text_at(report, "verdict.where"), strrchr(pod, '/'));
    assert_cause(report, "leak");
}

Test(inspect, inside_a_container_sees_that_something_outside_refuses)
{
    const char *pod = own_cgroup(NULL, 0);
    args_t prefix = JOIN(in_cgroup(own_cgroup(pod, 4096)), with_ancestors_hidden());
    struct process *jvm = untraced(0, prefix, ARGS("wait", "retry"));
    struct process *tool = process_start(
        JOIN(prefix, ARGS("sh", "-c", "echo inside >&2; read -r go; exec \"$@\"", "sh", tool_path(),
                          "inspect", "--json", "--interval=0.5", format("%d", jvm->pid))));
    process_wait_error_line(tool, "inside");
    file_write(format("%s/pids.max", pod), "40");
    process_send_line(jvm, "");
    process_wait_line(jvm, "Failed to start");
    assert_limit(json_parse(process_succeed(tool)->out), "outside-container");
}

Test(inspect, says_who_else_holds_the_limit)
{
    uid_t user = own_user();
    start_sleepers(as_user(user), 70);
    json_t *report = inspect(untraced(0, as_user_with_nproc(user, 100), ARGS("leak", "wait")), "0");
    assert_cause(assert_limit(report, "rlimit-nproc"), "other-processes");
    cr_assert_eq(held_by(report, "sleep"), 70);
}

Test(inspect, counts_every_thread_and_measures_stacks_by_name)
{
    require_root();
    args_t steps = ARGS("pools=3", "stack=4194304", "frames=10000", "leak=5", "wait");
    struct process *jvm = untraced(0, ARGS("env", "JAVA_TOOL_OPTIONS=-Xint"), steps);
    json_t *report, *deep;
    wait_until((report = inspect(jvm, "0"), deep = site_named(report, "filler-*"),
                json_int_at(deep, "resident_bytes") >= 5 * 10000 * 64));
    assert_cause(assert_limit(report, "none"), "none");
    cr_assert_eq(json_int_at(deep, "live"), 5);
    /* musl adds a page for the thread's own data. */
    cr_assert_eq(json_int_at(deep, "stack_size"), 4194304 + (on_musl() ? 4096 : 0));
    cr_assert_lt(json_int_at(site_named(report, "pool-*-thread-*"), "deepest_bytes"), 256 << 10);

    long long live = 0;
    for (size_t i = 0; i < json_array_size(json_at(report, "sites")); i++)
        live += json_int_at(report, format("sites.%zu.live", i));
    cr_assert_eq((size_t)live,
                 count_of(run_ok(ARGS("ls", format("/proc/%d/task", jvm->pid))), "\n"));
}

Test(inspect, shows_growth_over_its_interval)
{
    struct process *jvm = untraced(0, NULL, ARGS("pools=50", "pause=10", "wait", "pools=3000"));
    process_send_line(jvm, "");
    json_t *report = inspect(jvm, "1s");
    assert_cause(assert_limit(report, "none"), "leak");
    double per_minute = json_real_value(json_at(report, "sites.0.growth_per_minute"));
    cr_assert(per_minute > 0 && per_minute <= 9000, "%s", json_show(report));
}

Test(inspect, sees_a_leak_that_filled_its_cgroup_before_it_looked)
{
    const char *cgroup = own_cgroup(NULL, 70);
    struct process *jvm =
        untraced(0, in_cgroup(cgroup), ARGS("pause=20", "pools", "leak", "sleep=3", "wait"));
    json_t *report = inspect(jvm, "0");
    assert_cause(assert_limit(report, "cgroup-pids"), "leak");
    cr_assert_str_neq(json_text_at(report, "sites.0.trend"), "steady");
    long counted =
        strtol(file_read(format("%s/pids.events", cgroup), NULL) + strlen("max"), NULL, 10);
    assert_contains(json_text_at(report, "verdict.headline"), format(" %ld times", counted));
}

Test(inspect, finds_native_stacks_under_a_new_glibc)
{
    require_root();
    args_t prefix =
        ARGS("env", "MALLOC_ARENA_MAX=4", "prlimit", "--stack=16777216", "--as=3221225472");
    json_t *report =
        assert_limit(inspect(untraced(27, prefix, ARGS("native", "wait")), "0"), "rlimit-as");
    cr_assert_gt(held_by(report, "thread stacks"), 2LL << 30);
    cr_assert_str_neq(json_text_at(report, "verdict.cause"), "mappings");
    assert_lacks(verdict_of(report), "-Xss");
}

Test(inspect, works_for_the_jvms_own_user)
{
    args_t user = as_user(own_user());
    struct process *jvm = untraced(0, user, ARGS("leak=20", "wait"));
    const char *text =
        run_ok(JOIN(user, ARGS(tool_path(), "inspect", "--interval=0", format("%d", jvm->pid))));
    assert_contains(text, "filler-*");
    assert_contains(text, "rlimit-nproc");
}

static void assert_refused(args_t prefix, args_t arguments, const char *message)
{
    struct process *tool = run(JOIN(prefix, ARGS(tool_path(), "inspect"), arguments));
    cr_assert_neq(tool->status, 0);
    cr_assert_str_empty(tool->out);
    assert_contains(tool->err, message);
    cr_assert_eq(count_of(tool->err, "\n"), 1, "%s", tool->err);
}

Test(inspect, a_bad_pid_or_interval_gets_one_clear_line)
{
    assert_refused(NULL, ARGS("shop"), "not a process id");
    assert_refused(NULL, ARGS(format("%d", run(ARGS("true"))->pid)), "no such process");
    assert_refused(NULL, ARGS(format("%d", getpid())), "not a JVM");
    assert_refused(NULL, ARGS("--interval=soon", "1"), "--interval takes a time");
    struct process *jvm = untraced(0, NULL, ARGS("wait"));
    assert_refused(as_user(own_user()), ARGS(format("%d", jvm->pid)), "not ours to read");
}

Test(inspect, says_so_when_the_jvm_ends_meanwhile)
{
    struct process *jvm = untraced(0, NULL, ARGS("wait"));
    struct process *tool =
        process_start(ARGS(tool_path(), "inspect", "--interval=1h", format("%d", jvm->pid)));
    wait_until(strstr(file_read(format("/proc/%d/wchan", tool->pid), NULL), "sleep"));
    process_kill(jvm, SIGKILL);
    assert_contains(process_finish(tool)->err, "ended while");
}
