/* Programs that run correctly without the agent, and that a careless one would hang or crash. */
#include "jvm/attach/tenant.h"
#include "puppet.h"

static const char *frames_of(json_t *threads, const char *name)
{
    return json_show(json_at(thread_named(threads, name), "frames"));
}

/* If the hook waited for the JVM, neither call would ever return. */
TestOnEachJdk(hazards, pthread_create_returns_while_suspended_and_at_a_stuck_safepoint)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk});
    puppet_do(puppet, "call Hazards whileSuspended");
    puppet_do(puppet, "call Hazards inConstructorAtSafepoint");
    process_succeed(puppet);
    json_t *threads = threads_of(trace_path());
    assert_contains(frames_of(threads, "native-1"), "agent.Hazards.lambda$whileSuspended$");
    assert_contains(frames_of(threads, "constructor"),
                    "agent.Hazards.runConstructor(Hazards.java:");
}

/* JDK 8 takes a SIGSEGV on purpose in some threads that enter it during a collection. */
Test(hazards, a_thread_with_signals_blocked_survives_collections)
{
    struct process *puppet = puppet_start((struct java){.jdk = 8, .flags = ARGS("-Xmn2m")});
    puppet_do(puppet, "call Hazards whileCollecting");
    process_succeed(puppet);
    cr_assert_eq(threads_named(trace_path(), "native-1"), 3000);
}

TestOnEachJdk(hazards, native_threads_have_the_java_frames_that_java_sees)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk, .flags = ARGS("-Xbatch")});
    puppet_do(puppet, "call Hazards fromCompiledCode");
    process_succeed(puppet);
    json_t *threads = threads_of(trace_path());
    cr_assert_eq(count_of(puppet->out, "\nnative-"), 41);
    for (const char *line = puppet->out; (line = strstr(line + 1, "\nnative-"));) {
        char said[4][128];
        cr_assert_eq(sscanf(line, "%127s %127s %127s %127s", said[0], said[1], said[2], said[3]),
                     4);
        assert_contains(
            frames_of(threads, said[0]),
            format("\"agent.Hazards.spawn(Native Method)\",\n \"%s\",\n \"%s\",\n \"%s\"", said[1],
                   said[2], said[3]));
    }
}

static bool was_sampled(const char *name)
{
    const char *dump = tool_run(ARGS("dump", trace_path()))->out;
    return strstr(dump, format("name=\"%s\" state=", name)) != NULL;
}

static void assert_old_frames_do_no_harm(int jdk, const char *options)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk, .options = options});
    puppet_do(puppet, "call Hazards parkInOldFrame");
    puppet_do(puppet, "park crowd 60");
    wait_until(was_sampled("old-frame"));
    puppet_do(puppet, "call Hazards callNewCode");
    puppet_do(puppet, "collect");
    puppet_do(puppet, "call Hazards callNewCode");
    process_succeed(puppet);
    long line = strtol(strstr(puppet->out, "says line ") + strlen("says line "), NULL, 10);
    const char *serve =
        strstr(frames_of(threads_of(trace_path()), "from-old-frame"), "Server.serve(");
    cr_assert(serve && strtol(strchr(serve, ':') + 1, NULL, 10) == line, "%s", serve);
    assert_lacks(json_show(json_at(report_of(trace_path()), "notes")), "did not match");
}

TestOnEachJdk(hazards, stacks_with_a_twice_redefined_method_leave_jni_calls_alone)
{
    assert_old_frames_do_no_harm(jdk, NULL);
}

Test(hazards, so_do_they_without_the_raw_walk)
{
    assert_old_frames_do_no_harm(17, "stacks=jvmti");
    assert_lacks(frames_of(threads_of(trace_path()), "native-1"), "Hazards.java");
}

Test(hazards, samples_are_taken_while_a_starting_thread_holds_a_lock)
{
    struct process *jvm = java_start((struct java){.jdk = 21, .main = ARGS("agent.UnderLock")});
    process_wait_line(jvm, "holding");
    wait_until(was_sampled("under-lock"));
    process_succeed(jvm);
    cr_assert_eq(threads_named(trace_path(), "after-sample"), 1);
}

/* All at once, these stacks would take the JVM over 500 MiB to dump. */
TestOnEachJdk(hazards, sampling_deep_stacks_takes_little_memory)
{
    struct process *puppet = puppet_start(
        (struct java){.jdk = jdk, .flags = ARGS("-Xint", "-Xmx32m", "-XX:+UseSerialGC")});
    long before_kib = status_kib(puppet, "VmHWM:");
    puppet_do(puppet, "call Hazards parkDeep");
    wait_until(was_sampled("below-4000") && was_sampled("below-200"));
    cr_assert_lt(status_kib(puppet, "VmHWM:") - before_kib, 64 << 10);
    process_succeed(puppet);
    assert_contains(tool_text(ARGS("report", "--json", trace_path())), "Hazards.parkBelow(");
}

Test(hazards, reused_descriptors_are_left_alone)
{
    struct process *puppet = puppet_start((struct java){0});
    wait_until(trace_has_thread(trace_path(), "main"));
    const char *list = run_ok(ARGS("ls", "-l", format("/proc/%d/fd", puppet->pid)));
    cr_assert_eq(count_of(list, "pipe:"), 3, "it has a pipe beside its standard streams: %s", list);
    puppet_do(puppet, "call Hazards reuseDescriptors");
    process_succeed(puppet);
    assert_contains(frames_of(threads_of(trace_path()), "native-1"), "(libhazards.so+0x");
}

static void assert_both_see_starts(struct process *puppet)
{
    puppet_do(puppet, "churn worker- 100");
    process_succeed(puppet);
    long seen = strtol(strstr(puppet->out, "wrapper saw ") + strlen("wrapper saw "), NULL, 10);
    cr_assert(seen >= 100 && seen < 110, "%s", puppet->out);
    assert_contains(frames_of(threads_of(trace_path()), "worker-99"), "agent.Puppet.churn(");
}

TestOnEachJdk(hazards, another_agents_wrapper_of_start0_still_runs)
{
    const char *wrapper = format("-agentpath:%s", native_path("libwrapper.so"));
    const char *first = format("JAVA_TOOL_OPTIONS=%s", wrapper);
    assert_both_see_starts(puppet_start((struct java){.jdk = jdk, .prefix = ARGS("env", first)}));
    assert_both_see_starts(puppet_start((struct java){.jdk = jdk, .flags = ARGS(wrapper)}));
    assert_both_see_starts(
        puppet_start((struct java){.jdk = jdk, .flags = ARGS(format("%s=again", wrapper))}));
    struct process *puppet =
        puppet_start((struct java){.jdk = jdk, .no_agent = true, .flags = ARGS(wrapper)});
    attach(pid_of(puppet), format("file=%s", trace_path()));
    assert_both_see_starts(puppet);
}

Test(hazards, stacks_come_from_raw_frames_when_throwables_have_none)
{
    struct process *puppet =
        puppet_start((struct java){.flags = ARGS("-XX:-StackTraceInThrowable")});
    puppet_do(puppet, "park plain 1");
    process_succeed(puppet);
    assert_contains(frames_of(threads_of(trace_path()), "plain"), "agent.Puppet.park(Puppet.java:");
}
