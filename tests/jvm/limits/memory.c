/* Real JVMs that run out of address space or mappings, or whose environment refuses a thread. */
#include "verdict.h"

#include <signal.h>
#include <stdlib.h>

#define MIB (1LL << 20)

static args_t under(const char *resource, long long bytes)
{
    return JOIN(ARGS("env", "MALLOC_ARENA_MAX=4", "prlimit", format("--%s=%lld", resource, bytes)));
}

TestOnEachJdk(memory_limits, a_large_xss_meets_ulimit_v)
{
    struct process *jvm = fill_start(jdk, under("as", 3072 * MIB), ARGS("-Xss64m"), ARGS("leak"));
    json_t *report = assert_traced_limit(jvm, "rlimit-as");
    cr_assert_eq(json_int_at(report, "verdict.max"), 3072 * MIB);
    cr_assert_geq(json_int_at(report, "verdict.used"), (3072 - 65) * MIB);
    cr_assert_geq(held_by(report, "thread stacks"), json_int_at(report, "sites.0.live") * 64 * MIB);
    cr_assert_eq(held_by(report, "the Java heap"), 64 * MIB);
    cr_assert_eq(held_by(report, "malloc arenas"), 3 * 64 * MIB);
    assert_contains(verdict_of(report), "-Xss");
    assert_contains(verdict_of(report), "ulimit -v");
}

static void assert_native_stacks_are_blamed(int jdk)
{
    args_t prefix = JOIN(ARGS("prlimit", "--stack=16777216"), under("as", 3072 * MIB));
    json_t *report =
        assert_traced_limit(fill_start(jdk, prefix, NULL, ARGS("native")), "rlimit-as");
    assert_cause(report, "leak");
    cr_assert_geq(held_by(report, "thread stacks"), json_int_at(report, "sites.0.live") * 16 * MIB);
    assert_contains(verdict_of(report), "ulimit -S -s");
    assert_lacks(tool_text(ARGS("report", trace_path())), "-Xss");
}

Test(memory_limits, native_stacks_are_sized_by_ulimit_s)
{
    assert_native_stacks_are_blamed(17);
}

/* JDK 27 runs on a glibc whose guard pages are no mappings of their own. */
Test(memory_limits, native_stacks_are_recognised_under_a_new_glibc)
{
    assert_native_stacks_are_blamed(27);
}

Test(memory_limits, rlimit_data_is_named)
{
    struct process *jvm =
        fill_start(0, under("data", 1024 * MIB), NULL, ARGS("stack=33554432", "leak"));
    json_t *report = assert_traced_limit(jvm, "rlimit-data");
    cr_assert_eq(json_int_at(report, "verdict.max"), 1024 * MIB);
    assert_contains(verdict_of(report), "ulimit -d");
}

Test(memory_limits, address_space_is_told_from_a_task_limit_that_is_nearly_full)
{
    args_t prefix = JOIN(in_cgroup(own_cgroup(NULL, 24)), under("as", 3072 * MIB));
    assert_traced_limit(fill_start(0, prefix, NULL, ARGS("stack=268435456", "leak")), "rlimit-as");
}

/* With small stacks the last thread leaves less than a malloc or a mapping needs. */
Test(memory_limits, the_verdict_is_written_when_no_address_space_is_left)
{
    args_t steps = ARGS("stack=262144", "leak");
    struct process *jvm = process_finish(fill_start(0, under("as", 1024 * MIB), NULL, steps));
    assert_contains(jvm->err, "Limit    RLIMIT_AS");
    json_t *report = assert_limit(report_of(trace_path()), "rlimit-as");
    cr_assert_geq(json_int_at(report, "verdict.used"), 1022 * MIB);
    assert_cause(report, "leak");
}

Test(memory_limits, a_heap_that_does_not_fit_at_start_up_points_to_ulimit_v)
{
    struct process *jvm = fill_start(0, under("as", 2048 * MIB), ARGS("-Xmx4g"), ARGS("wait"));
    assert_contains(process_finish(jvm)->out, "Could not reserve");
    assert_limit(report_of(trace_path()), "rlimit-as");
}

Test(memory_limits, class_space_that_does_not_fit_beside_the_heap_points_to_ulimit_v)
{
    args_t flags = ARGS("-Xmx512m", "-XX:CompressedClassSpaceSize=1g");
    struct process *jvm =
        process_finish(fill_start(0, under("as", 1700 * MIB), flags, ARGS("wait")));
    assert_lacks(jvm->out, "waiting");
    assert_cause(assert_limit(report_of(trace_path()), "rlimit-as"), "mappings");
}

Test(memory_limits, a_leak_is_the_cause_though_the_heap_reserves_more_than_its_stacks)
{
    struct process *jvm = fill_start(0, under("as", 3840 * MIB), ARGS("-Xmx3g"), ARGS("leak"));
    process_finish(jvm);
    json_t *report = assert_limit(report_of(trace_path()), "rlimit-as");
    cr_assert_lt(held_by(report, "thread stacks"), 480 * MIB);
    assert_cause(report, "leak");
}

static json_t *assert_mapped_files_are_blamed(int jdk, unsigned spare, const char *step)
{
    long long max = strtoll(file_read("/proc/sys/vm/max_map_count", NULL), NULL, 10);
    struct process *jvm =
        process_finish(fill_start(jdk, NULL, NULL, ARGS(format("map=%u", spare), step)));
    json_t *report = assert_limit(report_of(trace_path()), "max-map-count");
    assert_contains(jvm->err, "Limit    vm.max_map_count");
    assert_cause(report, "mappings");
    cr_assert_eq(json_int_at(report, "verdict.max"), max);
    cr_assert_geq(held_by(report, scratch_path("segment.index")), max - 1000);
    return report;
}

Test(memory_limits, mapped_files_use_up_max_map_count)
{
    assert_mapped_files_are_blamed(17, 100, "leak=1000");
}

Test(memory_limits, mapped_files_use_up_max_map_count_on_jdk8)
{
    assert_mapped_files_are_blamed(8, 100, "leak=1000");
}

/* A thread takes two mappings, so it is chance whether its stack or its guard page is refused. */
Test(memory_limits, death_on_a_guard_page_is_explained_without_a_java_error)
{
    unsigned spare = 100;
    while (json_int_at(assert_mapped_files_are_blamed(17, spare, "one-by-one=1000"), "failures"))
        cr_assert_lt(++spare, 130, "it was always the stack");
    assert_contains(verdict_of(report_of(trace_path())), "died of it, with no Java error");
}

Test(memory_limits, a_jvm_that_is_running_or_was_killed_while_healthy_has_no_verdict)
{
    struct process *jvm = fill_start(0, under("as", 8192 * MIB), NULL, ARGS("leak=5", "wait"));
    process_wait_line(jvm, "waiting");
    assert_limit(report_of(trace_path()), "none");
    cr_assert_str_empty(process_kill(jvm, SIGKILL)->err);
    assert_limit(report_of(trace_path()), "none");
}

Test(memory_limits, a_crash_is_not_blamed_on_a_limit_that_has_room)
{
    args_t prefix = JOIN(in_cgroup(own_cgroup(NULL, 20)), under("as", 8192 * MIB));
    struct process *jvm = fill_start(0, prefix, NULL, ARGS("wait"));
    process_wait_line(jvm, "waiting");
    kill(jvm->pid, SIGSEGV);
    process_wait_line(jvm, "A fatal error");
    process_finish(jvm);
    assert_limit(report_of(trace_path()), "none");
}

TestOnEachJdk(environment, a_stack_larger_than_the_machine_is_impossible)
{
    struct process *jvm = fill_start(jdk, NULL, NULL, ARGS("stack=1125899906842624", "leak=1"));
    assert_cause(assert_traced_limit(jvm, "stack-size"), "environment");
}

Test(environment, static_tls_overflows_the_process_reapers_stack)
{
    args_t prefix = ARGS("env", format("LD_PRELOAD=%s", native_path("libbigtls.so")));
    struct process *jvm = fill_start(0, prefix, NULL, ARGS("shell=sleep 1"));
    json_t *report = assert_traced_limit(jvm, "stack-size");
    assert_cause(report, "environment");
    assert_contains(json_text_at(report, "verdict.where"), "libbigtls.so");
}

TestOnEachJdk(environment, a_filter_that_refuses_clone3_kills_the_jvm_at_start_up)
{
    struct process *jvm = fill_start(jdk, ARGS(native_path("refuse_clone3")), NULL, ARGS("wait"));
    assert_cause(assert_traced_limit(jvm, "seccomp"), "environment");
    assert_lacks(jvm->out, "waiting");
}
