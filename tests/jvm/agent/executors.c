/* A worker has the stack that built its pool, whatever else is in the JVM. */
#include "jvm/attach/tenant.h"
#include "puppet.h"

#define POOLS 4

/* Ends the JVM, and compares the trace with the lines that Java itself printed. */
static void assert_built_where_java_says(struct process *puppet, size_t pools)
{
    puppet_do(puppet, "call Builders use");
    process_succeed(puppet);
    json_t *threads = threads_of(trace_path());
    for (const char *line = puppet->out; (line = strstr(line, "built ")); line++, pools--) {
        char name[32];
        char frame[128];
        cr_assert_eq(sscanf(line, "built %31s %127s", name, frame), 2);
        json_t *thread = thread_named(threads, name);
        assert_contains(json_text_at(thread, "built_frames.0"), "AbstractExecutorService.<init>(");
        assert_contains(json_show(json_at(thread, "built_frames")), frame);
        assert_lacks(json_show(json_at(thread, "frames")), frame);
    }
    cr_assert_eq(pools, 0);
}

static struct process *assert_seen_with(struct java java)
{
    struct process *puppet = puppet_start(java);
    puppet_do(puppet, "call Builders build");
    assert_built_where_java_says(puppet, POOLS);
    return puppet;
}

TestOnEachJdk(executors, are_seen_being_built_and_nothing_is_printed)
{
    struct process *puppet =
        assert_seen_with((struct java){.jdk = jdk, .flags = ARGS("-Xverify:all", "-Xcheck:jni")});
    cr_assert_str_empty(puppet->err);
    cr_assert_eq(count_of(puppet->out, "\n"), POOLS + 3, "%s", puppet->out);
}

static args_t with_java_agent(void)
{
    file_write(scratch_path("manifest"),
               "Premain-Class: agent.Builders\nCan-Retransform-Classes: true\n");
    run_ok(ARGS(jdk_program(8, "jar"), "cfm", "agent.jar", "manifest"));
    return JOIN(ARGS("env", "JAVA_TOOL_OPTIONS=-javaagent:agent.jar"));
}

TestOnEachJdk(executors, are_seen_beside_a_debugger_and_an_agent_that_retransforms_them)
{
    struct process *puppet = puppet_start((struct java){
        .jdk = jdk,
        .flags = ARGS("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"),
        .prefix = with_java_agent()});
    puppet_do(puppet, "call Builders retransform");
    puppet_do(puppet, "call Builders build");
    assert_built_where_java_says(puppet, POOLS + 1);
}

TestOnEachJdk(executors, are_seen_after_an_attach_and_between_retransformations)
{
    struct process *puppet =
        puppet_start((struct java){.jdk = jdk, .no_agent = true, .prefix = with_java_agent()});
    puppet_do(puppet, "call Builders retransform");
    attach(pid_of(puppet), format("file=%s", trace_path()));
    puppet_do(puppet, "call Builders retransform");
    puppet_do(puppet, "call Builders build");
    memcpy(strstr(puppet->out, "built from-premain"), "older", strlen("older"));
    assert_built_where_java_says(puppet, POOLS);
}

Test(executors, are_seen_under_a_security_manager)
{
    file_write(scratch_path("policy"),
               "grant { permission java.lang.RuntimePermission \"modifyThread\"; };");
    args_t flags = ARGS("-Djava.security.manager", "-Djava.security.policy=policy");
    cr_assert_str_empty(assert_seen_with((struct java){.jdk = 8, .flags = flags})->err);
    assert_lacks(assert_seen_with((struct java){.jdk = 17, .flags = flags})->err, "threadtrace");
}

Test(executors, are_seen_with_an_aot_cache)
{
    run_ok(ARGS(jdk_program(25, "jar"), "cf", "app.jar", "-C", class_path(), "agent"));
    struct process *training =
        puppet_start((struct java){.jdk = 25,
                                   .no_agent = true,
                                   .flags = ARGS("-cp", "app.jar", "-XX:AOTCacheOutput=app.aot")});
    puppet_do(training, "call Builders build");
    process_succeed(training);
    struct process *puppet = assert_seen_with((struct java){
        .jdk = 25, .flags = ARGS("-cp", "app.jar", "-XX:AOTCache=app.aot", "-XX:AOTMode=on")});
    cr_assert_str_empty(puppet->err);
}

Test(executors, a_million_throwaways_take_no_memory_and_push_out_no_pool)
{
    struct process *puppet =
        puppet_start((struct java){.flags = ARGS("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch",
                                                 "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")});
    puppet_do(puppet, "call Builders build");
    long before_kib = status_kib(puppet, "RssAnon:");
    puppet_do(puppet, "call Builders buildThrowaways");
    cr_assert_lt(status_kib(puppet, "RssAnon:") - before_kib, 4096);
    assert_built_where_java_says(puppet, POOLS);
}

Test(executors, the_trace_has_sources_loaders_tasks_and_shutdowns)
{
    struct process *puppet = puppet_start((struct java){0});
    puppet_do(puppet, "call Builders build");
    puppet_do(puppet, "call Builders use");
    puppet_do(puppet, "call Builders shutDownWhileBusy");
    process_succeed(puppet);
    const char *decoded = run_ok(
        ARGS("bash", "-o", "pipefail", "-c",
             "zstd -dc \"$0\" | protoc --decode threadtrace.Trace -I \"$1\" threadtrace.proto",
             trace_path(), source_path("proto")));
    assert_contains(decoded, format("value: \"%s/\"", class_path()));
    assert_contains(decoded, "  loader: ");
    assert_contains(decoded, "  tasks: 2\n");
    assert_contains(decoded, "  state: 26843"); /* a step up to STATE_POOL_SHUT_DOWN */
}
