/* `attach` and `detach` on running JVMs. */
#include "jvm/attach/tenant.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define CYCLES 200

TestOnEachJdk(attach, tracing_starts_stops_and_starts_again)
{
    struct process *jvm =
        tenant_start((struct java){.jdk = jdk, .flags = ARGS("-Xcheck:jni", "-Xss640k")});
    const char *pid = pid_of(jvm);
    tenant_ask(jvm, "leak 1");
    for (int round = 0; round < 2; round++) {
        const char *trace = attach(pid, format("file=%s/%d.ttrace", scratch_folder(), round));
        cr_assert_str_eq(trace, scratch_path(format("%d.ttrace", round)));
        assert_leak_is_traced(jvm, trace, 3);
        assert_tool_refused(tool_run(ARGS("attach", pid)),
                            format("already being traced, to %s", trace));
        size_t tasks = matches_of(format("/proc/%s/task/*", pid));

        cr_assert_str_eq(trace_named_in(tool_text(ARGS("detach", pid))), trace);
        assert_contains(tool_text(ARGS("dump", trace)), "how=\"DETACH\"");
        cr_assert_not(has_thread(jvm, "threadtrace"));
        assert_tool_refused(tool_run(ARGS("detach", pid)), "is not being traced");

        json_t *threads = tool_json_lines(ARGS("threads", "--json", "--alive", trace));
        /* The sampler has ended by the time that the trace does. */
        cr_assert_eq(json_array_size(threads), tasks - 1, "%s", json_show(threads));
        json_t *older = json_find(threads, "name", "pool-1-thread-1");
        cr_assert(json_is_true(json_at(older, "older_than_trace")), "%s", json_show(threads));
        cr_assert(file_exists(format("/proc/%s/task/%lld", pid, json_int_at(older, "tid"))));
        cr_assert_gt(json_int_at(older, "java_id"), 1);
        cr_assert_leq(llabs(json_int_at(older, "stack_size") - (640 << 10)), 16 << 10);
        cr_assert_str_eq(json_text_at(older, "pool_class"),
                         "java.util.concurrent.ThreadPoolExecutor");
    }
    tenant_ask(jvm, "leak 1");
    assert_lacks(process_succeed(jvm)->out, "WARNING");
}

Test(attach, a_leak_that_began_earlier_is_attributed_to_its_line)
{
    struct process *jvm = tenant_start((struct java){0});
    long line = tenant_ask(jvm, "leak 150");
    const char *trace = attach(pid_of(jvm), "file=leak.ttrace");
    for (int i = 0; i < 30; i++)
        tenant_ask(jvm, "leak 1");
    tool_text(ARGS("detach", pid_of(jvm)));
    json_t *site = json_at(report_of(trace), "sites.0");
    assert_contains(json_show(json_at(site, "frames")),
                    format("Tenant.leak(Tenant.java:%ld)", line));
    cr_assert_eq(json_int_at(site, "live"), 180);
    cr_assert_eq(json_int_at(site, "pools"), 180);
}

struct use {
    long resident_kib, data_kib, descriptors;
};

/* The least, as the storm's own threads come and go. */
static struct use least_use_over_cycles(const struct process *jvm, int cycles)
{
    struct use least = {LONG_MAX, LONG_MAX, LONG_MAX};
    while (cycles--) {
        attach(pid_of(jvm), "file=storm.ttrace,keep=2");
        tool_text(ARGS("detach", pid_of(jvm)));
        const struct use now = {status_kib(jvm, "RssAnon:"), status_kib(jvm, "VmData:"),
                                (long)matches_of(format("/proc/%d/fd/*", jvm->pid))};
        least = (struct use){MIN(least.resident_kib, now.resident_kib),
                             MIN(least.data_kib, now.data_kib),
                             MIN(least.descriptors, now.descriptors)};
    }
    return least;
}

Test(attach, many_cycles_in_a_storm_of_starts_leave_the_jvm_healthy_and_its_memory_flat)
{
    /* A storm alone would swell glibc's caches for a while. */
    struct process *jvm = tenant_start((struct java){
        .prefix =
            ARGS("env", "GLIBC_TUNABLES=glibc.pthread.stack_cache_size=0:glibc.malloc.arena_max=1"),
        .flags = ARGS("-Xms16m", "-XX:+AlwaysPreTouch")});
    const char *pid = pid_of(jvm);
    tenant_ask(jvm, "storm");
    tenant_ask(jvm, "storm");
    least_use_over_cycles(jvm, CYCLES / 4);
    struct use early = least_use_over_cycles(jvm, CYCLES / 8);
    least_use_over_cycles(jvm, CYCLES / 2);
    struct use late = least_use_over_cycles(jvm, CYCLES / 8);
    cr_expect_lt(late.resident_kib, early.resident_kib + 1024, "%ld KiB became %ld",
                 early.resident_kib, late.resident_kib);
    cr_expect_lt(late.data_kib, early.data_kib + 8192, "%ld KiB became %ld", early.data_kib,
                 late.data_kib);
    cr_expect_eq(late.descriptors, early.descriptors);
    long stormed = tenant_ask(jvm, "count");
    const char *trace = attach(pid, "file=storm.ttrace");
    wait_until(tenant_ask(jvm, "count") > stormed + 100);
    assert_leak_is_traced(jvm, trace, 2);
    cr_assert_eq(json_int_at(report_of(trace), "lost_events"), 0);
    cr_assert_str_empty(process_succeed(jvm)->err);
}

Test(attach, a_jvm_that_started_with_the_agent_can_be_detached)
{
    struct process *jvm = tenant_start((struct java){.options = "depth=9"});
    cr_assert_str_eq(trace_named_in(tool_text(ARGS("detach", pid_of(jvm)))), trace_path());
    assert_leak_is_traced(jvm, attach(pid_of(jvm), "file=again.ttrace"), 2);
}

Test(attach, a_user_without_privileges_traces_their_own_jvm)
{
    args_t user = as_user(own_user());
    struct process *jvm = tenant_start((struct java){.prefix = user});
    const char *trace =
        trace_named_in(run_ok(JOIN(user, ARGS(tool_path(), "attach", pid_of(jvm), "file=t"))));
    assert_leak_is_traced(jvm, trace, 2);
    run_ok(JOIN(user, ARGS(tool_path(), "detach", pid_of(jvm))));
}

Test(attach, root_traces_another_users_jvm_with_an_agent_that_user_cannot_read)
{
    uid_t user = own_user();
    run_ok(ARGS("install", "-d", "-m", "700", "private"));
    run_ok(ARGS("cp", tool_path(), agent_path(), "private"));
    struct process *jvm = tenant_start((struct java){.prefix = as_user(user)});
    for (int round = 0; round < 2; round++) {
        const char *trace =
            trace_named_in(run_ok(ARGS("private/threadtrace", "attach", pid_of(jvm))));
        assert_leak_is_traced(jvm, trace, 2);
        run_ok(ARGS("private/threadtrace", "detach", pid_of(jvm)));
        struct stat status;
        cr_assert(stat(trace, &status) == 0 && unlink(trace) == 0);
        cr_assert_eq(status.st_uid, user);
    }
    const char *copies =
        run_ok(ARGS("sh", "-c", "grep -o '/.*libthreadtrace.*' /proc/$0/maps | uniq", pid_of(jvm)));
    /* musl cannot find a deleted library again, so each command brings a copy. */
    cr_assert_eq(count_of(copies, "\n"), on_musl() ? 4 : 1, "%s", copies);
    assert_contains(copies, "(deleted)");
    assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm), "file=private/t")), "cannot write");
}
