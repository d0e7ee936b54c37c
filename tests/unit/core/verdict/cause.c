/* Trends and causes, at a limit and with room to spare. */
#include "core/explain/log.h"
#include "support/harness.h"
#include "unit/story.h"

#define EXPORT "com.shop.Reports.export:88"

#define assert_cause(wanted)                                                                       \
    cr_assert_str_eq(cause_name(story_diagnosis(NULL)->verdict.cause), wanted, "not %s:\n%s",      \
                     wanted, story_verdict())

static struct cast pools_at(const char *line, uint32_t size, uint32_t max)
{
    return (struct cast){.origin = story_origin(format(EXECUTE "%s", line), 0),
                         .name = "pool-#-thread-@",
                         .pool_class = EXECUTOR,
                         .pool_max = max,
                         .pool_size = size};
}

static struct cast threads_at(const char *line)
{
    return (struct cast){.origin = story_origin(line, 0), .name = "Thread-#", .pool_size = 1};
}

static const struct site *top_site(void)
{
    return story_diagnosis(NULL)->sites.all[0];
}

static void assert_near(double value, double wanted)
{
    cr_assert(value > wanted * 0.9 && value < wanted * 1.1, "%f is not near %f", value, wanted);
}

Test(cause, pools_leaked_to_a_limit_in_50_ms_are_a_leak)
{
    struct cast cast = pools_at(EXPORT, 1, 1);
    story_start(cast, 250, 200);
    story_fail(cast.origin);
    assert_cause("leak");
    assert_contains(story_verdict(), "250 of 254 threads come from 250 separate thread pools");
    cr_assert_not(story_diagnosis(NULL)->verdict.bystander);
}

Test(cause, a_leak_of_three_weeks_has_a_rate_and_a_time_left)
{
    story_start(pools_at("com.shop.Web.start:1", 200, 200), 200, SECOND);
    story_start(pools_at(EXPORT, 1, 1), 504, HOUR);
    story_limit(story_model()->live + 48);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    assert_cause("leak");
    cr_assert_eq(diagnosis->verdict.limit.id, LIMIT_NONE);
    assert_near(verdict_on(&diagnosis->verdict, diagnosis->verdict.culprit)->growth_per_minute,
                1.0 / 60);
    assert_near(diagnosis->verdict.seconds_left, 48 * 3600);
    assert_contains(story_verdict(), "+24 a day since 2026-03-01");
}

Test(cause, a_sudden_leak_after_three_quiet_weeks_is_found)
{
    struct cast cast = threads_at(EXPORT);
    story_start(cast, 2, 0);
    story_wait(21 * DAY);
    story_start(cast, 100, 100 * MILLISECOND);
    assert_cause("leak");
    assert_near(story_diagnosis(NULL)->verdict.by_rank[0].growth_per_minute, 600);
}

Test(cause, a_small_leak_is_blamed_before_a_large_bounded_pool)
{
    story_start(pools_at("com.shop.Web.start:1", 400, 400), 400, MILLISECOND);
    struct cast cast = pools_at(EXPORT, 1, 1);
    story_start(cast, 80, MINUTE);
    story_fail(cast.origin);
    assert_cause("leak");
    cr_assert_eq(story_diagnosis(NULL)->verdict.culprit->live, 80);
}

Test(cause, a_leak_on_one_call_in_ten_is_not_churn)
{
    struct cast cast = pools_at(EXPORT, 1, 1);
    for (int call = 0; call < 1000; call++) {
        uint32_t tid = story_start(cast, 1, 50 * MILLISECOND);
        if (call % 10)
            story_end(tid, false);
    }
    assert_cause("leak");
}

Test(cause, idle_executors_that_only_the_collector_ends_are_a_leak_at_a_limit)
{
    struct cast cast = pools_at(EXPORT, 1, 1);
    for (int collection = 0; collection < 5; collection++) {
        uint32_t first = story_start(cast, 80, SECOND);
        for (uint32_t i = 0; i < 80; i++)
            story_end(first + i, false);
    }
    story_sample(story_start(cast, 100, SECOND), PARKED, EXECUTOR ".getTask:1");
    story_fail(cast.origin);
    assert_cause("leak");
}

Test(cause, redeploys_at_uneven_times_leak_in_steps)
{
    struct cast cast = pools_at("com.shop.App.deploy:5", 20, 20);
    static const uint64_t hours[] = {3, 50, 20, 7, 70, 30};
    for (size_t i = 0; i < COUNT_OF(hours); i++) {
        story_start(cast, 20, 300);
        story_wait(hours[i] * HOUR);
    }
    assert_cause("leak");
    cr_assert_eq(story_diagnosis(NULL)->verdict.by_rank[0].trend, TREND_STEPWISE_LEAK);
    assert_contains(story_verdict(), "in steps of about 20");
}

Test(cause, a_leak_that_filled_the_limit_long_ago_is_still_the_cause)
{
    struct cast cast = threads_at(EXPORT);
    uint32_t heartbeat = story_origin("com.shop.Heartbeat.send:31", 0);
    story_start(cast, 100, 100);
    for (int i = 0; i < 50; i++) {
        story_fail(heartbeat);
        story_wait(HOUR);
    }
    assert_cause("leak");
    assert_contains(story_verdict(), "Heartbeat.java:31), a bystander: it holds no threads");
    assert_contains(story_verdict(), "and 49 times before");
}

Test(cause, threads_are_counted_at_the_failure_though_they_have_ended_since)
{
    struct cast cast = threads_at(EXPORT);
    uint32_t first = story_start(cast, 50, 100);
    story_fail(cast.origin);
    for (uint32_t i = 0; i < 50; i++)
        story_end(first + i, false);
    assert_cause("leak");
    cr_assert_eq(top_site()->live, 50);
    const struct diagnosis *now = diagnose_now(story_model(), NULL, arena_create(1U << 20));
    cr_assert_eq(now->sites.live, STORY_JVM_THREADS);
}

Test(cause, one_pool_of_many_is_pool_growth_and_says_where_it_is_stuck)
{
    struct cast cast = pools_at(EXPORT, 0, INT32_MAX);
    uint32_t first = story_start(cast, 300, 100);
    story_fail(cast.origin);
    for (uint32_t i = 0; i < 10; i++)
        story_sample(first + i, i < 8 ? IN_NATIVE : PARKED,
                     i < 8 ? "sun.nio.ch.Net.poll:-1 com.shop.Stock.ask:14 " EXECUTOR ".runWorker:1"
                           : EXECUTOR ".getTask:1 " EXECUTOR ".runWorker:2");
    assert_cause("pool-growth");
    cr_assert(top_site()->pools == 1 && top_site()->activity.idle == 2);
    assert_contains(story_verdict(), "8 of 10 sampled are in native code or I/O there");
    assert_contains(story_diagnosis(NULL)->culprit, "Stock.java:14");
}

Test(cause, a_task_that_waits_on_a_queue_is_not_idle)
{
    uint32_t tid = story_start(pools_at(EXPORT, 0, 10), 10, 0);
    story_sample(tid, PARKED,
                 "java.util.concurrent.LinkedBlockingQueue.take:1 com.shop.Db.borrow:2 " EXECUTOR
                 ".runWorker:1");
    story_sample(tid + 1, PARKED, "java.lang.Object.wait:-1 java.util.TimerThread.mainLoop:1");
    story_sample(tid + 2, PARKED,
                 "java.lang.Object.wait:-1 com.shop.Tick.run:1 java.util.TimerThread.mainLoop:2");
    cr_assert(top_site()->activity.sampled == 3 && top_site()->activity.idle == 1);
}

Test(cause, bounded_pools_that_do_not_fit_mean_the_limit_is_too_low)
{
    story_cpus(64);
    struct cast cast = pools_at(EXPORT, 64, 64);
    story_start(cast, 7 * 64 + 10, 200);
    story_fail(cast.origin);
    assert_cause("limit-too-low");
    assert_contains(story_verdict(), "may start 54 more");
}

Test(cause, a_few_pools_from_one_call_are_judged_only_when_their_number_tells)
{
    struct cast cast = pools_at(EXPORT, 20, 20);
    story_start(cast, 4 * 20, 100);
    story_fail(cast.origin);
    assert_cause("limit-too-low");
    story_start(cast, 5 * 20, 100);
    story_fail(cast.origin);
    assert_cause("leak");
}

Test(cause, one_helper_that_makes_a_pool_for_each_subsystem_is_no_leak)
{
    for (int i = 0; i < 10; i++)
        story_start(pools_at(format("com.shop.Pools.make:3 com.shop.Main.main:%d", i + 1), 4, 4), 4,
                    100);
    story_fail(story_model()->origin_end - 1);
    assert_cause("limit-too-low");
}

Test(cause, event_loops_that_start_one_by_one_are_no_leak_if_one_loop_built_them)
{
    struct cast cast = {.origin =
                            story_built_origin("io.netty.Loop.<init>:1 " EXPORT IN_REQUEST, EXPORT),
                        .name = "loop-#",
                        .pool_class = "io.netty.Loop",
                        .pool_size = 1,
                        .built_ms = 1};
    story_start(cast, 64, SECOND);
    assert_cause("none");
    cast.built_ms = 0;
    story_start(cast, 64, SECOND);
    assert_cause("leak");
}

Test(cause, a_bystander_is_named_though_the_culprit_was_refused_first)
{
    struct cast cast = threads_at(EXPORT);
    story_start(cast, 100, 100);
    story_fail(story_origin("com.shop.Heartbeat.send:31", 0));
    story_fail(cast.origin);
    assert_contains(story_verdict(), "Heartbeat.java:31), a bystander");
    assert_contains(story_verdict(), "and 1 time at the place above");
}

Test(cause, a_bounded_pool_does_not_vouch_for_the_other_threads_of_its_line)
{
    story_start(pools_at(EXPORT, 0, 200), 200, 100);
    struct cast cast = threads_at("org.apache.Lib.start:1 " EXPORT);
    story_start(cast, 150, 100);
    story_fail(cast.origin);
    assert_cause("leak");
    cr_assert_eq(story_diagnosis(NULL)->verdict.culprit->live, 150);
}

Test(cause, growth_among_threads_known_only_by_name_is_neither_health_nor_a_leak)
{
    struct cast cast = {.origin = story_origin(NULL, 0),
                        .name = "refresh-@",
                        .no_java = true,
                        .flags = THREAD_FOUND | THREAD_OLDER};
    story_start(cast, 300, 0);
    story_wait(SECOND);
    assert_contains(story_verdict(), "a slow leak would not show");
    cast.flags = THREAD_FOUND;
    story_start(cast, 10, 100 * MILLISECOND);
    story_limit(story_model()->live + 100);
    assert_cause("unknown");
    assert_near(story_diagnosis(NULL)->verdict.seconds_left, 10);
}

Test(cause, short_tasks_that_overrun_a_limit_are_not_called_a_leak)
{
    struct cast cast = threads_at(EXPORT);
    for (int i = 0; i < 200; i++)
        story_end(story_start(cast, 1, 100 * MILLISECOND), false);
    story_start(cast, 100, 200);
    story_fail(cast.origin);
    assert_cause("unknown");
}

Test(cause, stacks_that_are_never_joined_leak_though_no_thread_stays)
{
    struct cast cast = {.origin = story_native_origin("libjob.so", "work", EXPORT),
                        .name = "java",
                        .no_java = true};
    for (int i = 0; i < 100; i++)
        story_end(story_start(cast, 1, SECOND), true);
    assert_cause("leak");
    const struct site *culprit = story_diagnosis(NULL)->verdict.culprit;
    cr_assert(culprit->live == 0 && culprit->unjoined == 100 &&
              culprit->reserved_bytes == 100 << 20);
}

Test(healthy, an_empty_model_has_nothing_wrong)
{
    const struct diagnosis *diagnosis =
        diagnose(model_create(1U << 20), NULL, arena_create(1U << 20));
    cr_assert_eq(diagnosis->verdict.cause, CAUSE_NONE);
    cr_assert(!diagnosis->sites.count && diagnosis->verdict.seconds_left < 0);
}

Test(cause, a_full_scratch_arena_is_reported)
{
    struct cast cast = pools_at(EXPORT, 1, 1);
    story_start(cast, 50, 200);
    story_fail(cast.origin);
    const struct diagnosis *diagnosis = NULL;
    for (size_t bytes = 1400; !diagnosis; bytes += 200)
        diagnosis = diagnose(story_model(), NULL, arena_create(bytes));
    cr_assert_eq(diagnosis->finding_count, story_diagnosis(NULL)->finding_count);
}

Test(healthy, a_pool_warming_up_to_its_bound)
{
    story_start(pools_at(EXPORT, 0, 200), 150, SECOND);
    story_limit(1000);
    assert_cause("none");
    cr_assert_eq(story_diagnosis(NULL)->verdict.by_rank[0].trend, TREND_WARM_UP);
    cr_assert_lt(story_diagnosis(NULL)->verdict.seconds_left, 0);
}

Test(healthy, a_pool_whose_bound_would_not_fit_is_pointed_out)
{
    story_start(pools_at(EXPORT, 0, 200), 20, SECOND);
    story_limit(1000);
    assert_lacks(story_verdict(), "Ahead");
    story_limit(100);
    assert_cause("none");
    assert_contains(story_verdict(), "may start 180 more threads, which would not fit");
}

Test(healthy, a_fixed_set_of_threads_or_of_shards)
{
    story_start(threads_at(EXPORT), 200, 200);
    assert_cause("none");
    story_start(pools_at("com.shop.Shards.open:3", 1, 1), 48, 200);
    assert_cause("none");
    story_wait(HOUR);
    assert_cause("none");
}

Test(healthy, growth_that_has_levelled_off_and_is_in_use)
{
    uint32_t first = story_start(threads_at(EXPORT), 100, SECOND);
    story_start(pools_at("com.shop.Web.serve:3", 0, INT32_MAX), 100, SECOND);
    story_wait(10 * MINUTE);
    assert_cause("unknown");
    for (int sample = 0; sample < 2; sample++) {
        story_wait(MINUTE);
        story_survey(first, 100, 5);
    }
    assert_cause("none");
}

Test(healthy, long_lived_connections_that_replace_each_other_among_short_ones)
{
    struct cast cast = threads_at(EXPORT);
    uint32_t held[100] = {0};
    for (size_t i = 0; i < 1000; i++) {
        story_end(held[i % 100], false);
        held[i % 100] = story_start(cast, 1, SECOND);
        for (int brief = 0; brief < 20; brief++)
            story_end(story_start(cast, 1, MILLISECOND), false);
    }
    assert_cause("none");
}

Test(healthy, a_cached_pool_that_grows_only_at_stalls)
{
    struct cast cast = pools_at(EXPORT, 0, INT32_MAX);
    for (int stall = 0; stall < 5; stall++) {
        story_wait(SECOND);
        story_start(cast, 10, 100);
        cast.same_pool = true;
    }
    assert_cause("none");
}

Test(cause, a_pool_that_keeps_growing_is_found_before_the_limit)
{
    story_start(pools_at(EXPORT, 0, INT32_MAX), 100, SECOND);
    assert_cause("pool-growth");
}

Test(healthy, a_cached_pool_on_its_daily_rise)
{
    struct cast cast = pools_at(EXPORT, 0, INT32_MAX);
    for (int day = 0; day < 5; day++) {
        uint32_t first = story_start(cast, 100, MINUTE);
        story_wait(8 * HOUR);
        for (uint32_t i = 0; i < 100; i++)
            story_end(first + i, false);
        story_wait(14 * HOUR);
    }
    story_start(cast, 95, MINUTE);
    assert_cause("none");
}

Test(healthy, a_thread_for_each_task_is_mentioned_as_churn)
{
    struct cast cast = threads_at(EXPORT);
    for (int i = 0; i < 500; i++)
        story_end(story_start(cast, 1, 5 * MILLISECOND), false);
    assert_cause("none");
    assert_contains(story_verdict(), "500 threads, which lived 5 ms on average");
}

Test(stack_memory, a_smaller_xss_is_offered_only_with_a_margin_over_the_deepest_stack)
{
    struct cast cast = threads_at(EXPORT);
    story_start(cast, 10, 0);
    cr_assert_eq(story_diagnosis(NULL)->verdict.safe_xss_bytes, 0);
    story_stack_use(cast.origin, 40 << 10, 100 << 10);
    cr_assert(top_site()->reserved_bytes == 10 << 20 && top_site()->resident_bytes == 400 << 10);
    cr_assert_eq(story_diagnosis(NULL)->verdict.safe_xss_bytes, 512 << 10);

    struct cast deep = threads_at("com.shop.Parser.parse:1");
    story_start(deep, 1, 0);
    story_stack_use(deep.origin, 600 << 10, 600 << 10);
    cr_assert_eq(story_diagnosis(NULL)->verdict.safe_xss_bytes, 0);
}

Test(log, a_name_cannot_forge_a_line_or_steer_a_terminal)
{
    struct cast cast = threads_at(EXPORT);
    cast.name = "evil\n\033[mforged";
    story_start(cast, 50, 100);
    story_fail(cast.origin);
    const char *verdict = story_verdict();
    assert_contains(verdict, "evil\\n\\x1b[mforged");
    cr_assert_eq(count_of(verdict, "\n"), count_of(verdict, "threadtrace: "));
}

Test(log, a_warning_names_the_limit_and_the_top_site)
{
    story_start(pools_at(EXPORT, 1, 1), 76, MINUTE);
    story_limit(100);
    char buffer[1024];
    struct text text = text_over(buffer, sizeof buffer);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    log_entry_as_text(
        &(struct log_entry){LOG_WARNING, diagnosis, diagnosis->verdict.limit.nearest, NULL}, &text);
    assert_contains(buffer, "cgroup-pids is 80% used");
    assert_contains(buffer, "about 20 minutes left");
    assert_contains(buffer, "Reports.java:88");
}
