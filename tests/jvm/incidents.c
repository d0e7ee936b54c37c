/* What goes wrong in a program's own code, on real JVMs under a real limit. */
#include "support/harness.h"

#include <stdint.h>

#define MAX_TASKS 120
#define UNTIL_REFUSED "100000"

struct outcome {
    json_t *report;
    const char *text; /* of the report, on one line */
    const char *log;  /* the JVM's stderr */
    long long tasks;  /* in /proc, before the JVM exits */
};

/* "Incident.java:31", of the line that ends with this comment. */
static const char *line_of(const char *comment)
{
    char *source = file_read(source_path("tests/jvm/java/com/shop/Incident.java"), NULL);
    char *marked = strstr(source, format("; // %s\n", comment));
    cr_assert(marked, "no line is marked %s", comment);
    *marked = '\0';
    return format("Incident.java:%zu", count_of(source, "\n") + 1);
}

static const char *on_one_line(const char *text)
{
    char *line = format("%s", text);
    char *end = line;
    for (const char *at = text; *at; at += strspn(at, " \n")) {
        size_t length = strcspn(at, " \n");
        end = mempcpy(end, at, length);
        at += length;
        if (*at)
            *end++ = ' ';
    }
    *end = '\0';
    return line;
}

static struct outcome play(struct java java, const char *incident, const char *calls,
                           const char *pause_ms)
{
    java.main = ARGS("com.shop.Incident", incident, calls, pause_ms);
    /* A JVM whose own threads are fixed in number meets the limit only in the program. */
    java.flags = JOIN(ARGS("-Xint", "-XX:+UseSerialGC"), java.flags);
    struct process *jvm = java_start(java);
    process_wait_line(jvm, strcmp(calls, UNTIL_REFUSED) ? "done" : "OutOfMemoryError");
    const char *status = file_read(format("/proc/%d/status", jvm->pid), NULL);
    process_succeed(jvm);
    return (struct outcome){report_of(trace_path()),
                            on_one_line(tool_text(ARGS("report", trace_path()))), jvm->err,
                            strtoll(strstr(status, "Threads:") + strlen("Threads:"), NULL, 10)};
}

static struct java limited(int jdk)
{
    return (struct java){.jdk = jdk, .prefix = as_user_with_nproc(own_user(), MAX_TASKS)};
}

static struct outcome play_to_limit(int jdk, const char *incident, const char *pause_ms)
{
    struct outcome outcome = play(limited(jdk), incident, UNTIL_REFUSED, pause_ms);
    cr_assert_str_eq(json_text_at(outcome.report, "verdict.limit"), "rlimit-nproc");
    cr_assert_eq(json_int_at(outcome.report, "live"), outcome.tasks, "not %lld tasks: %s",
                 (long long)outcome.tasks, tool_text(ARGS("threads", trace_path())));
    return outcome;
}

static void assert_cause(const struct outcome *outcome, const char *cause)
{
    cr_assert_str_eq(json_text_at(outcome->report, "verdict.cause"), cause, "%s", outcome->text);
}

/* In the JSON, in the text and, if a thread was refused, in the JVM's log. */
static void assert_blames(const struct outcome *outcome, const char *cause, const char *incident)
{
    assert_cause(outcome, cause);
    assert_contains(json_text_at(outcome->report, "verdict.culprit"), line_of(incident));
    assert_contains(outcome->text, line_of(incident));
    if (json_int_at(outcome->report, "failures")) {
        assert_contains(outcome->log, format("%s: ", cause));
        assert_contains(outcome->log, line_of(incident));
    }
}

static long long top(const struct outcome *outcome, const char *field)
{
    return json_int_at(outcome->report, format("sites.0.%s", field));
}

static void assert_idle_pools(const struct outcome *outcome, long long workers_each)
{
    cr_assert_gt(top(outcome, "live"), MAX_TASKS - 20);
    cr_assert_eq(top(outcome, "pools"), (top(outcome, "live") + workers_each - 1) / workers_each);
    cr_assert_gt(top(outcome, "activity.idle"), top(outcome, "activity.sampled") * 3 / 4);
    assert_contains(outcome->text, "are idle");
}

TestOnEachJdk(incidents, an_executor_for_each_call_is_a_leak)
{
    struct outcome outcome = play_to_limit(jdk, "executorPerCall", "0");
    assert_blames(&outcome, "leak", "executorPerCall");
    assert_idle_pools(&outcome, 1);
    assert_contains(json_show(json_at(outcome.report, "sites.0.frames")), line_of("submits"));
    assert_contains(json_show(json_at(outcome.report, "sites.0.built_frames")),
                    line_of("executorPerCall"));
    cr_assert_gt(top(&outcome, "resident_bytes"), top(&outcome, "live") * 4096);
    cr_assert_lt(top(&outcome, "resident_bytes"), top(&outcome, "reserved_bytes"));
}

TestOnEachJdk(incidents, a_timer_for_each_call_is_a_leak)
{
    struct outcome outcome = play_to_limit(jdk, "timerPerCall", "0");
    assert_blames(&outcome, "leak", "timerPerCall");
    assert_idle_pools(&outcome, 1);
    assert_contains(outcome.text, "cancel()");
}

Test(incidents, an_unknown_client_for_each_call_is_a_leak_of_its_caller)
{
    struct outcome outcome = play_to_limit(DEFAULT_JDK, "clientPerCall", "0");
    assert_blames(&outcome, "leak", "clientPerCall");
    assert_idle_pools(&outcome, 2);
    assert_contains(outcome.text, "which calls com.vendor.Client.<init>");
}

Test(incidents, workers_that_a_library_thread_starts_are_followed_to_the_application)
{
    struct outcome outcome = play_to_limit(DEFAULT_JDK, "channelPerCall", "0");
    assert_blames(&outcome, "leak", "channelPerCall");
    cr_assert_gt(top(&outcome, "live"), MAX_TASKS - 20);
    assert_contains(json_show(json_at(outcome.report, "sites.0.frames")),
                    line_of("channelPerCall"));
}

TestOnEachJdk(incidents, a_cached_pool_on_a_slow_backend_is_pool_growth)
{
    struct outcome outcome = play_to_limit(jdk, "slowBackend", "2");
    assert_blames(&outcome, "pool-growth", "askBackend");
    cr_assert(top(&outcome, "pools") == 1 && top(&outcome, "pool_max") == INT32_MAX);
    assert_contains(outcome.text, "java.util.concurrent.ThreadPoolExecutor");
    assert_contains(json_text_at(outcome.report, "sites.0.activity.at"), line_of("askBackend"));
    assert_contains(strstr(outcome.text, "Built"), line_of("cached"));
}

Test(incidents, a_set_left_by_each_redeploy_is_a_leak_in_steps)
{
    struct outcome outcome = play_to_limit(DEFAULT_JDK, "redeploy", "150");
    assert_blames(&outcome, "leak", "redeploy");
    cr_assert_str_eq(json_text_at(outcome.report, "sites.0.trend"), "stepwise-leak");
}

Test(incidents, pools_sized_by_cores_need_a_higher_limit)
{
    struct java java = {.prefix = in_cgroup(own_cgroup(NULL, MAX_TASKS)),
                        .flags = ARGS("-XX:ActiveProcessorCount=96")};
    struct outcome outcome = play(java, "poolByCores", UNTIL_REFUSED, "0");
    assert_blames(&outcome, "limit-too-low", "poolByCores");
    cr_assert_str_eq(json_text_at(outcome.report, "verdict.limit"), "cgroup-pids");
    long long missing = 2 * 96 - top(&outcome, "live");
    assert_contains(outcome.text, format("may start %lld more", missing));
}

TestOnEachJdk(incidents, a_native_librarys_threads_are_traced_to_the_java_call)
{
    struct outcome outcome = play_to_limit(jdk, "nativeThreads", "0");
    assert_blames(&outcome, "leak", "nativeThreads");
    assert_contains(json_text_at(outcome.report, "sites.0.routine"), "decode_loop (libcodec.so");
    assert_contains(outcome.text, "com.vendor.Codec.open(Native Method)");
}

Test(incidents, threads_that_are_never_joined_leak_their_stacks)
{
    struct outcome outcome = play((struct java){0}, "neverJoined", "100", "0");
    assert_blames(&outcome, "leak", "neverJoined");
    cr_assert_lt(outcome.tasks, 20);
    assert_contains(outcome.text, "never joined");
}

Test(incidents, unjoined_stacks_are_blamed_when_they_fill_the_address_space)
{
    struct java java = {.prefix = ARGS("env", "MALLOC_ARENA_MAX=1", "prlimit", "--as=3000000000",
                                       "--stack=33554432"),
                        .flags = ARGS("-Xmx32m", "-XX:CompressedClassSpaceSize=32m")};
    struct outcome outcome = play(java, "neverJoined", UNTIL_REFUSED, "0");
    assert_blames(&outcome, "leak", "neverJoined");
    cr_assert_str_eq(json_text_at(outcome.report, "verdict.limit"), "rlimit-as");
}

Test(incidents, attaching_for_each_callback_is_churn_of_identities)
{
    struct outcome outcome = play((struct java){0}, "attachPerCallback", "1", "0");
    assert_cause(&outcome, "none");
    assert_contains(outcome.text, "500 JNI attaches made new Java identities, not new threads");
    assert_contains(outcome.text, "deliver (libcodec.so");
}

Test(incidents, a_thread_for_each_task_is_only_churn)
{
    struct outcome outcome = play((struct java){0}, "threadPerTask", "500", "0");
    assert_cause(&outcome, "none");
    assert_contains(strstr(outcome.text, "Churn"), line_of("threadPerTask"));
    cr_assert_str_empty(outcome.log);
}

Test(incidents, a_pool_warming_up_is_healthy)
{
    struct outcome outcome = play((struct java){0}, "warmUp", "80", "5");
    assert_cause(&outcome, "none");
    cr_assert_str_eq(json_text_at(outcome.report, "sites.0.trend"), "warm-up");
    cr_assert(top(&outcome, "live") == 80 && top(&outcome, "pools") == 1);
}

Test(incidents, the_code_that_threw_may_be_a_bystander)
{
    struct outcome outcome = play_to_limit(DEFAULT_JDK, "bystander", "0");
    assert_blames(&outcome, "leak", "bystander");
    assert_contains(outcome.text, format("%s), a bystander", line_of("heartbeat")));
}

Test(incidents, a_leak_is_found_before_the_limit_with_the_time_left)
{
    struct outcome outcome = play(limited(DEFAULT_JDK), "executorPerCall", "50", "20");
    assert_blames(&outcome, "leak", "executorPerCall");
    cr_assert_str_eq(json_text_at(outcome.report, "verdict.limit"), "none");
    double per_minute = json_number_value(json_at(outcome.report, "sites.0.growth_per_minute"));
    double seconds = json_number_value(json_at(outcome.report, "verdict.seconds_left"));
    cr_assert(per_minute > 0 && per_minute <= 3000);
    /* The sampler and two of the JVM's threads end before the last reading of the limit. */
    cr_assert_float_eq(seconds * per_minute / 60, (double)(MAX_TASKS - outcome.tasks), 4);
}

Test(incidents, the_offered_xss_is_enough_for_the_program)
{
    struct outcome outcome =
        play((struct java){.flags = ARGS("-Xss8m")}, "slowBackend", "100", "0");
    long long bytes = json_int_at(outcome.report, "verdict.safe_xss_bytes");
    cr_assert_leq(bytes, 1 << 20);
    outcome =
        play((struct java){.flags = ARGS(format("-Xss%lld", bytes))}, "slowBackend", "100", "0");
    cr_assert_str_empty(outcome.log);
    cr_assert_eq(top(&outcome, "live"), 100);
}

Test(incidents, since_and_until_narrow_the_report)
{
    struct outcome outcome = play_to_limit(DEFAULT_JDK, "executorPerCall", "5");
    long long failure_us = json_int_at(outcome.report, "time_unix_us") -
                           json_int_at(outcome.report, "process.start_unix_us");
    /* Fifty calls take at least this long, and all of them twice that. */
    const char *midway = format("%lldms", failure_us / 1000 - 250);
    json_t *before = tool_json(ARGS("report", "--json", "--until", midway, trace_path()));
    json_t *after = tool_json(ARGS("report", "--json", "--since", midway, trace_path()));
    cr_assert(json_int_at(before, "failures") == 0 && json_int_at(after, "failures") == 1);
    cr_assert_eq(json_int_at(after, "sites.0.live"), top(&outcome, "live"));
    cr_assert_lt(json_int_at(after, "sites.0.created"), 60);
    cr_assert_eq(json_int_at(before, "sites.0.created") + json_int_at(after, "sites.0.created"),
                 top(&outcome, "created"));
}
