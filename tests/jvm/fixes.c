/* Each fix that a report offers is applied, and the incident goes away. */
#include "support/harness.h"

static json_t *verdict_of(const char *incident, const char *fixed)
{
    process_succeed(java_start((struct java){.jdk = 21,
                                             .main = ARGS("com.shop.Mended", incident),
                                             .flags = ARGS("-Xint", "-XX:+UseSerialGC", fixed)}));
    return json_at(report_of(trace_path()), "verdict");
}

static void assert_mended(const char *incident, const char *rule, const char *fix)
{
    json_t *before = verdict_of(incident, "-Dfixed=false");
    cr_assert_str_eq(json_text_at(before, "rule"), rule, "%s", json_show(before));
    assert_contains(json_text_at(before, "culprit"), "Mended.java");
    assert_contains(json_show(json_at(before, "findings")), fix);
    json_t *after = verdict_of(incident, "-Dfixed=true");
    cr_assert_str_eq(json_text_at(after, "cause"), "none", "%s", json_show(after));
}

Test(fixes, shutting_each_pool_down)
{
    assert_mended("pools", "unclosed-pools", "shut each one down");
}

Test(fixes, closing_in_the_caller_that_forgets)
{
    assert_mended("forgetfulCaller", "unclosed-pools", "Close it in that caller too");
}

Test(fixes, cancelling_each_timer)
{
    assert_mended("timers", "unclosed-pools", "cancel() each one");
}

Test(fixes, interrupting_the_tasks_of_a_pool_that_is_shut_down)
{
    assert_mended("hungTasks", "unclosed-pools", "Call shutdownNow()");
}

Test(fixes, a_bounded_executor_for_tasks_that_queue)
{
    assert_mended("threadPerTask", "queueing-threads", "one bounded executor");
}

Test(fixes, a_maximum_for_a_cached_pool)
{
    assert_mended("cachedPool", "unbounded-pool", "Give the pool a maximum size");
}

Test(fixes, a_small_core_size_for_a_scheduler)
{
    assert_mended("scheduler", "huge-scheduler", "core size of a few threads");
}

Test(fixes, composing_futures_in_a_fork_join_pool)
{
    assert_mended("joins", "blocked-joins", "compose the futures");
}

Test(fixes, cancelling_the_timer_of_each_deployment)
{
    assert_mended("redeploys", "redeploys", "Call cancel() on the timer");
}

Test(fixes, waiting_without_a_monitor_in_virtual_threads)
{
    assert_mended("carriers", "blocked-carriers", "java.util.concurrent's locks");
}
