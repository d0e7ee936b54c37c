/* The agent beside native code and other agents. */
#include "puppet.h"

static void call_guest(struct process *puppet, const char *function, const char *argument)
{
    process_send_line(puppet, format("guest %s %s", function, argument));
    cr_assert_str_eq(process_wait_line(puppet, " gave "), format("%s gave 0", function));
}

static void assert_ended_native(json_t *threads, const char *name, const char *frame)
{
    json_t *thread = thread_named(threads, name);
    cr_assert_str_eq(json_text_at(thread, "kind"), "native");
    cr_assert(json_is_false(json_at(thread, "alive")));
    assert_contains(json_show(json_at(thread, "frames")), frame);
    assert_contains(json_show(json_at(thread, "frames")), "agent.Puppet.guest(");
}

TestOnEachJdk(neighbours, native_code_works_as_before_and_is_traced)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk, .flags = ARGS("-Xcheck:jni")});
    puppet_do(puppet, "churn plain- 1500"); /* after which ThreadEnd is off */
    for (args_t name = ARGS("exits", "cancels", "throws", "tiny", "attaches", "forks", "searches");
         *name; name++)
        call_guest(puppet, *name, "-");
    for (int i = 0; i < 3; i++)
        call_guest(puppet, "plugs", native_path("libplugin.so"));
    wait_until(trace_has_thread(trace_path(), "constructed"));
    process_succeed(puppet);
    assert_lacks(puppet->out, "WARNING in native");
    assert_lacks(puppet->err, "threadtrace:");

    json_t *threads = threads_of(trace_path());
    assert_ended_native(threads, "exits", "exits (libguest.so+0x");
    assert_ended_native(threads, "cancelled", "(anonymous namespace)::cancels (libguest.so+0x");
    assert_ended_native(threads, "plugin", "(libplugin.so+0x");
    cr_assert_eq(json_count(threads, "name", "plugin"), 3);
    cr_assert_gt(json_int_at(thread_named(threads, "constructed"), "stack_size"), 0);
    json_t *visitor = thread_named(threads, "visitor");
    cr_assert_str_eq(json_text_at(visitor, "kind"), "attached");
    cr_assert_eq(json_int_at(thread_named(threads, "from-callback"), "parent_tid"),
                 json_int_at(visitor, "tid"));
    assert_contains(tool_text(ARGS("dump", trace_path())),
                    format("unbind     tid=%lld ", json_int_at(visitor, "tid")));
}

TestOnEachJdk(neighbours, a_thread_that_was_joined_is_not_alive_at_the_exit)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk});
    puppet_do(puppet, "park parked 1");
    puppet_do(puppet, "joinStalled");
    wait_until(trace_has_thread(trace_path(), "stalled"));
    long long tid = json_int_at(thread_named(threads_of(trace_path()), "stalled"), "tid");
    cr_assert(on_musl() || file_exists(format("/proc/%d/task/%lld", puppet->pid, tid)));
    process_succeed(puppet);
    json_t *threads = threads_of(trace_path());
    cr_assert(json_is_false(json_at(thread_named(threads, "stalled"), "alive")));
    cr_assert(json_is_true(json_at(thread_named(threads, "parked"), "alive")));
}

Test(neighbours, a_child_process_inherits_nothing)
{
    struct process *puppet = puppet_start((struct java){0});
    wait_until(trace_has_thread(trace_path(), "main"));
    puppet_do(puppet, "shell ls~-l~/proc/self/fd/");
    process_succeed(puppet);
    assert_contains(puppet->out, "status 0");
    assert_lacks(puppet->out, trace_path());
    cr_assert_eq(threads_named(trace_path(), "process reaper"), 1);
}

TestOnEachJdk(neighbours, exit_during_a_storm_of_starts_is_clean)
{
    for (int round = 0; round < 3; round++) {
        struct process *puppet = puppet_start((struct java){.jdk = jdk});
        puppet_do(puppet, "storm");
        puppet_do(puppet, "churn own- 200");
        process_send_line(puppet, "exit 7");
        cr_assert_eq(process_finish(puppet)->status, 7);
        cr_assert_str_empty(puppet->err);
        cr_assert_eq(json_int_at(report_of(trace_path()), "exit.status"), 7);
    }
}

static struct process *assert_traced_with(int jdk, args_t flags)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk, .flags = flags});
    puppet_do(puppet, "churn worker- 50");
    process_succeed(puppet);
    json_t *workers =
        tool_json_lines(ARGS("threads", "--json", "--name", "worker-*", trace_path()));
    cr_assert_eq(count_of(json_show(workers), "agent.Puppet.churn("), 50);
    return puppet;
}

Test(neighbours, the_agent_given_twice_traces_once)
{
    run_ok(ARGS("cp", agent_path(), "copy.so"));
    struct process *puppet = assert_traced_with(
        DEFAULT_JDK, ARGS(format("-agentpath:%s=file=second", agent_path()),
                          format("-agentpath:%s=file=third", scratch_path("copy.so"))));
    cr_assert_eq(count_of(puppet->err, "given twice"), 2);
    cr_assert(!file_exists(scratch_path("second")) && !file_exists(scratch_path("third")));
}

Test(neighbours, jfr_beside_it_sees_the_same_threads)
{
    assert_traced_with(21, ARGS("-XX:StartFlightRecording=filename=out.jfr"));
    const char *events =
        run_ok(ARGS(jdk_program(21, "jfr"), "print", "--events", "jdk.ThreadStart", "out.jfr"));
    json_t *last = thread_named(threads_of(trace_path()), "worker-49");
    assert_contains(events,
                    format("\"worker-49\" (javaThreadId = %lld)", json_int_at(last, "java_id")));
}

TestOnEachJdk(neighbours, a_debugger_and_a_java_agent_beside_it)
{
    file_write(scratch_path("manifest"), "Premain-Class: agent.Puppet\n");
    run_ok(ARGS(jdk_program(8, "jar"), "cfm", "agent.jar", "manifest"));
    /* Given in the variable, the Java agent comes first, and starts a thread before our VMInit. */
    struct process *puppet = puppet_start((struct java){
        .jdk = jdk,
        .flags = ARGS("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"),
        .prefix = ARGS("env", "JAVA_TOOL_OPTIONS=-javaagent:agent.jar")});
    puppet_do(puppet, "churn worker- 50");
    process_succeed(puppet);
    json_t *threads = threads_of(trace_path());
    assert_contains(json_show(thread_named(threads, "worker-49")), "agent.Puppet.churn(");
    assert_contains(json_show(thread_named(threads, "from-premain")), "agent.Puppet.premain(");
    cr_assert_gt(threads_named(trace_path(), "JDWP"), 0);
}
