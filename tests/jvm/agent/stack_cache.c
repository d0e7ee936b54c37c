/* A stack from the cache must be the one that the JVM gives, whatever the JVM does. */
#include "puppet.h"

#define STARTS 50000

TestOnEachJdk(stack_cache, is_right_and_loses_nothing_in_turmoil)
{
    struct process *jvm = process_succeed(java_start((struct java){
        .jdk = jdk,
        .main = ARGS("agent.Turmoil", format("%d", STARTS)),
        .options = "verify",
        .flags = ARGS("-Xmx64m", "-XX:ReservedCodeCacheSize=6m", "-XX:Tier3InvocationThreshold=40",
                      "-XX:Tier4InvocationThreshold=600", "-XX:Tier0InvokeNotifyFreqLog=4",
                      "-verbose:class", jdk > 8 ? "-Xlog:class+load=off" : "-verbose:class")}));
    assert_contains(jvm->out, "nloading class agent.Victim");

    json_t *report = report_of(trace_path());
    cr_assert_eq(json_int_at(report, "lost_events"), 0);
    long long created = 0;
    size_t index;
    json_t *each;
    json_array_foreach(json_at(report, "sites"), index, each)
    {
        if (strstr(json_text_at(each, "label"), "Victim"))
            created += json_int_at(each, "created");
    }
    cr_assert_eq(created, STARTS);
    cr_assert_gt(verified(report, "cached stacks"), STARTS * 3 / 4, "%s",
                 json_show(json_at(report, "notes")));

    json_t *named = tool_json_lines(ARGS("threads", "--json", "--name", "line-", trace_path()));
    cr_assert_eq(json_array_size(named), STARTS / 250 * 8);
    json_array_foreach(named, index, each) assert_contains(
        json_show(json_at(each, "frames")),
        format("run(Victim.java:%s)", json_text_at(each, "name") + strlen("line-")));
}

static void starts_from_virtual_threads(int jdk)
{
    process_succeed(java_start(
        (struct java){.jdk = jdk, .main = ARGS("agent.FromVirtual"), .options = "verify"}));
    verified(report_of(trace_path()), "cached stacks");
    json_t *threads = threads_of(trace_path());
    size_t index;
    json_t *thread;
    json_array_foreach(threads, index, thread)
    {
        const char *name = json_text_at(thread, "name");
        if (!strcmp(name, "first") || !strcmp(name, "second"))
            assert_contains(json_show(json_at(thread, "frames")),
                            format("agent.FromVirtual.%s(", name));
    }
    cr_assert_eq(json_count(threads, "name", "first") + json_count(threads, "name", "second"),
                 2000);
}

Test(stack_cache, starts_from_virtual_threads_have_their_stacks_jdk21)
{
    starts_from_virtual_threads(21);
}

Test(stack_cache, starts_from_virtual_threads_have_their_stacks_jdk25)
{
    starts_from_virtual_threads(25);
}
