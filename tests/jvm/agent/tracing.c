/* What a trace holds, against what /proc, jstack and protoc say. */
#include "puppet.h"

#include <stdlib.h>
#include <sys/stat.h>

#define ODD_NAME "线程 😀 \"quoted\"\nsecond line \033[31m"

static struct process *start_zoo(int jdk, args_t flags)
{
    struct process *zoo = java_start((struct java){
        .jdk = jdk, .main = ARGS("agent.Zoo"), .flags = JOIN(ARGS("-Xss768k"), flags)});
    process_wait_line(zoo, "ready");
    return zoo;
}

static bool live_threads_equal_proc(pid_t pid)
{
    json_t *threads = tool_json_lines(ARGS("threads", "--json", "--alive", trace_path()));
    glob_t tasks = {0};
    glob(format("/proc/%d/task/*", pid), 0, NULL, &tasks);
    size_t index;
    json_t *thread;
    json_array_foreach(threads, index,
                       thread) if (!file_exists(format("/proc/%d/task/%lld", pid,
                                                       json_int_at(thread, "tid")))) return false;
    return tasks.gl_pathc == json_array_size(threads);
}

/* jstack's line for a thread: "name" #id ... tid=0x... nid=... */
static void assert_jstack_agrees(const char *jstack, json_t *thread, int jdk)
{
    const char *start =
        format("\"%s\" #%lld ", json_text_at(thread, "name"), json_int_at(thread, "java_id"));
    assert_contains(jstack, start);
    const char *line = strstr(jstack, start) + strlen(start);
    line = format("%.*s", (int)strcspn(line, "\n"), line);
    assert_contains(line, format(jdk >= 21 ? "tid=%s nid=%lld " : "tid=%s nid=0x%llx ",
                                 json_text_at(thread, "java_thread"), json_int_at(thread, "tid")));
}

static void assert_kinds(json_t *threads, pid_t pid)
{
    cr_assert_eq(json_int_at(json_find(threads, "kind", "primordial"), "tid"), pid);
    cr_assert_str_eq(json_text_at(thread_named(threads, "main"), "kind"), "main");
    cr_assert_str_eq(json_text_at(thread_named(threads, "VM Thread"), "kind"), "vm");
    cr_assert_eq(json_count(threads, "kind", "agent"), 2);
    cr_assert_gt(json_count(threads, "kind", "gc"), 0);
    cr_assert_gt(json_count(threads, "kind", "compiler"), 0);
    cr_assert_eq(json_count(threads, "kind", "native"), 0);
    assert_contains(json_show(json_find(threads, "kind", "gc")), "JNI_CreateJavaVM");
}

TestOnEachJdk(tracing, live_threads_agree_with_proc_and_jstack)
{
    struct process *zoo = start_zoo(jdk, ARGS("-XX:+UseG1GC"));
    const char *jstack = run_ok(ARGS(jdk_program(jdk, "jstack"), format("%d", zoo->pid)));
    wait_until(live_threads_equal_proc(zoo->pid));
    json_t *threads = threads_of(trace_path());
    assert_kinds(threads, zoo->pid);

    args_t names = ARGS("main", "Reference Handler", "Finalizer", "Signal Dispatcher", "small",
                        "keeper", "timer", "renamed-itself", "scheduled");
    for (args_t name = names; *name; name++)
        assert_jstack_agrees(jstack, thread_named(threads, *name), jdk);

    json_t *large = thread_named(threads, "large");
    const char *maps = file_read(format("/proc/%d/maps", zoo->pid), NULL);
    unsigned long long low = strtoull(json_text_at(large, "stack_address"), NULL, 16);
    unsigned long long pthread = (unsigned long long)json_int_at(large, "pthread");
    assert_contains(maps, format("\n%llx-", low)); /* the JVM's guard pages begin there */
    /* glibc's control block is at the top of the stack, and musl's is just above it. */
    long long reach = json_int_at(large, "stack_size") + (on_musl() ? 4096 : 0);
    cr_assert(pthread > low && pthread < low + (unsigned long long)reach);
}

static void assert_stack_size(json_t *threads, const char *name, long long bytes)
{
    long long granted = json_int_at(thread_named(threads, name), "stack_size");
    cr_assert(granted >= bytes && granted <= bytes + 8192, "%s has %lld", name, granted);
}

static void assert_pool(json_t *threads, const char *name, const char *class_name, long long max,
                        size_t workers)
{
    json_t *first = thread_named(threads, name);
    assert_contains(json_text_at(first, "pool_class"), class_name);
    cr_assert_eq(json_int_at(first, "pool_max"), max, "%s", json_show(first));
    size_t index;
    json_t *thread;
    json_array_foreach(threads, index, thread) workers -=
        json_equal(json_at(thread, "pool"), json_at(first, "pool")) != 0;
    cr_assert_eq(workers, 0, "%s", name);
}

static void assert_identity(json_t *threads)
{
    json_t *keeper = thread_named(threads, "keeper");
    cr_assert_str_eq(json_text_at(keeper, "class"), "agent.Zoo$Keeper");
    cr_assert_str_eq(json_text_at(keeper, "group"), "cages");
    cr_assert_eq(json_int_at(keeper, "priority"), 3);
    cr_assert(json_is_true(json_at(keeper, "daemon")));
    cr_assert_eq(json_int_at(keeper, "parent_tid"),
                 json_int_at(thread_named(threads, "main"), "tid"));
    cr_assert_gt(json_int_at(keeper, "cpu_us"), 0);
    cr_assert_gt(json_int_at(keeper, "latency_us"), 0);
    cr_assert_eq(json_count(threads, "name", "keeper"), 1);
}

static void assert_zoo_is_recorded(int jdk, args_t flags)
{
    struct process *zoo = process_succeed(start_zoo(jdk, flags));
    int line = (int)strtol(strstr(zoo->out, "line ") + 5, NULL, 10);
    cr_assert_str_eq(zoo->out, format("second start threw\nline %d\nready\n", line));
    cr_assert_str_empty(zoo->err);

    json_t *threads = threads_of(trace_path());
    assert_stack_size(threads, "keeper", 768 << 10);
    assert_stack_size(threads, "small", 320 << 10);
    assert_stack_size(threads, "large", 9 << 20);
    assert_identity(threads);

    assert_pool(threads, "single", "ThreadPoolExecutor", 1, 1);
    assert_pool(threads, "fixed", "ThreadPoolExecutor", 5, 3);
    assert_pool(threads, "scheduled", "ScheduledThreadPoolExecutor", 4, 1);
    assert_pool(threads, "timer", "java.util.Timer", 1, 1);
    cr_assert_eq(json_int_at(thread_named(threads, "forked"), "pool_max"), 7);

    const char *frames = json_show(json_at(thread_named(threads, ODD_NAME), "frames"));
    assert_contains(frames, "JVM_StartThread (libjvm.so+0x");
    assert_contains(frames, format("agent.Zoo.创建𠀀(Zoo.java:%d)", line));
    cr_assert(json_is_false(json_at(thread_named(threads, "request-1000"), "alive")));
    cr_assert(json_find(threads, "name", "renamed-by-main"));
    cr_assert_eq(threads_named(trace_path(), "长…"), 1);
    cr_assert_lt(count_of(tool_text(ARGS("dump", trace_path())), "request-"), 50);
    assert_lacks(tool_text(ARGS("threads", trace_path())), "\033");
}

TestOnEachJdk(tracing, records_sizes_identities_pools_and_stacks)
{
    assert_zoo_is_recorded(jdk, NULL);
}

TestOnEachJdk(tracing, records_the_same_under_checked_jni)
{
    assert_zoo_is_recorded(jdk, ARGS("-Xcheck:jni"));
}

TestOnEachJdk(tracing, the_last_of_many_names_is_seen_after_many_plain_threads)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk});
    puppet_do(puppet, "churn plain- 1500");
    puppet_do(puppet, "restless 100");
    process_succeed(puppet);
    cr_assert_eq(threads_named(trace_path(), "request-100"), 1);
}

/* From 21 on the groups are collected, and others take their places. */
TestOnEachJdk(tracing, no_thread_gets_the_class_or_group_of_the_one_before)
{
    struct process *puppet = puppet_start((struct java){.jdk = jdk, .flags = ARGS("-Xcheck:jni")});
    puppet_do(puppet, "motley 5000");
    cr_assert_str_empty(process_succeed(puppet)->err);
    json_t *threads = threads_of(trace_path());
    size_t agreeing = 0;
    for (size_t i = 0; i < json_array_size(threads); i++) {
        json_t *thread = json_array_get(threads, i);
        json_t *name = json_object_get(thread, "name");
        agreeing += json_equal(name, json_object_get(thread, "class")) &&
                    json_equal(name, json_object_get(thread, "group"));
    }
    cr_assert_eq(agreeing, 5000);
}

static long long private_bytes(pid_t pid)
{
    const char *status = file_read(format("/proc/%d/status", pid), NULL);
    return strtoll(strstr(status, "RssAnon:") + strlen("RssAnon:"), NULL, 10) * 1024;
}

/* The interpreter would touch so much stack that a page more went unseen. */
static long long bytes_for_a_live_thread(bool no_agent)
{
    struct process *puppet =
        puppet_start((struct java){.no_agent = no_agent,
                                   .flags = ARGS("-Xcomp", "-XX:TieredStopAtLevel=1", "-Xms64m",
                                                 "-Xmx64m", "-XX:+AlwaysPreTouch")});
    puppet_do(puppet, "park first 100");
    long long before = private_bytes(puppet->pid);
    puppet_do(puppet, "park more 2000");
    long long after = private_bytes(puppet->pid);
    process_succeed(puppet);
    return (after - before) / 2000;
}

Test(tracing, a_live_thread_touches_no_more_pages_of_stack)
{
    long long added = bytes_for_a_live_thread(false) - bytes_for_a_live_thread(true);
    cr_assert_lt(added, 2048, "the agent adds %lld bytes to a thread", added);
}

Test(tracing, protoc_reads_a_trace_and_finds_no_secrets)
{
    process_succeed(java_start((struct java){.main = ARGS("agent.Zoo", "hunter2"),
                                             .flags = ARGS("-Dpassword=hunter2", "-Xss768k"),
                                             .prefix = ARGS("env", "TOKEN=hunter2")}));
    const char *decoded = run_ok(
        ARGS("bash", "-o", "pipefail", "-c",
             "zstd -dc \"$0\" | protoc --decode threadtrace.Trace -I \"$1\" threadtrace.proto",
             trace_path(), source_path("proto")));
    assert_contains(decoded, "magic: \"threadtrace\"\nformat_version: 2\n");
    assert_contains(decoded, "name: \"keeper\"");
    assert_contains(decoded, "jvm_version: \"17.");
    assert_contains(decoded, "/libjvm.so\"");
    assert_contains(decoded, "name: \"ThreadStackSize\"\n      value: 768");
    assert_contains(decoded, "vm_death: true");
    assert_lacks(decoded, "hunter2");
    struct stat status;
    cr_assert(stat(trace_path(), &status) == 0 && (status.st_mode & 0777) == 0600);
}

TestOnEachJdk(tracing, an_embedded_jvm_is_traced)
{
    const char *libjvm =
        run_ok(ARGS("find", "-H", jdk_home(jdk), "-name", "libjvm.so", "-printf", "%p", "-quit"));
    /* A JDK may come with a C library of its own, which the launcher knows. */
    const char *relink =
        "patchelf --output embedder --set-interpreter $(patchelf --print-interpreter $0) $1 && "
        "patchelf --force-rpath --set-rpath \"$(patchelf --print-rpath $0)\" embedder";
    run_ok(ARGS("sh", "-c", relink, jdk_program(jdk, "java"), native_path("embedder")));
    /* On musl the JDK's libraries find libjvm only through this. */
    const char *search = format("LD_LIBRARY_PATH=%s/lib/server", jdk_home(jdk));
    struct process *puppet =
        process_start(ARGS("env", on_musl() ? search : "--", scratch_path("embedder"), libjvm,
                           format("-agentpath:%s=file=%s", agent_path(), trace_path()),
                           format("-Djava.class.path=%s", class_path())));
    puppet_do(puppet, "park inside 2");
    process_succeed(puppet);
    json_t *threads = threads_of(trace_path());
    cr_assert_eq(json_int_at(thread_named(threads, "main"), "tid"), puppet->pid);
    assert_contains(json_show(thread_named(threads, "inside")), "agent.Puppet.park(");
}

Test(tracing, depth_limits_the_frames_kept)
{
    struct process *puppet = puppet_start((struct java){.options = "depth=3"});
    puppet_do(puppet, "park shallow 1");
    process_succeed(puppet);
    const char *frames =
        json_show(json_at(thread_named(threads_of(trace_path()), "shallow"), "frames"));
    assert_contains(frames, "agent.Puppet.startDaemon(");
    assert_lacks(frames, "agent.Puppet.park(");
}

Test(tracing, a_mistyped_option_stops_start_up_and_is_named)
{
    struct process *jvm =
        run(java_command((struct java){.main = ARGS("Echo"), .options = "dept=3"}));
    cr_assert_neq(jvm->status, 0);
    assert_contains(jvm->err, "threadtrace: unknown option 'dept'");
    cr_assert(!file_exists(trace_path()));
}

Test(tracing, class_data_sharing_still_works_on_8)
{
    args_t sharing = ARGS("-XX:+UnlockDiagnosticVMOptions", "-XX:SharedArchiveFile=classes.jsa");
    run_ok(JOIN(ARGS(jdk_program(8, "java")), sharing, ARGS("-Xshare:dump")));
    struct process *puppet =
        puppet_start((struct java){.jdk = 8, .flags = JOIN(sharing, ARGS("-Xshare:on"))});
    puppet_do(puppet, "park shared 1");
    process_succeed(puppet);
    assert_contains(json_show(thread_named(threads_of(trace_path()), "shared")),
                    "Puppet.park(Puppet.java:");
}

Test(tracing, the_exit_status_is_recorded_however_the_jvm_ends)
{
    struct process *puppet = puppet_start((struct java){0});
    process_send_line(puppet, "exit 3");
    cr_assert_eq(process_finish(puppet)->status, 3);
    assert_contains(tool_text(ARGS("dump", trace_path())), "how=\"EXIT\" status=3");
    /* Here the launcher returns from C's main, and nothing calls exit. */
    cr_assert_eq(run(java_command((struct java){.main = ARGS("NoSuchClass")}))->status, 1);
    assert_contains(tool_text(ARGS("dump", trace_path())), "how=\"EXIT\" status=1");
}
