/* The rules that rest on who built a pool, who closed it and whether it is used. Long runs have a
 * simulated clock. */
#include "core/explain/log.h"
#include "support/harness.h"
#include "unit/story.h"

#define BUILD "com.shop.Client.<init>:5"
#define SCHEDULER "java.util.concurrent.ScheduledThreadPoolExecutor"

static struct cast pools_built(const char *frames, uint32_t size)
{
    return (struct cast){.origin = story_built_origin(frames, "com.shop.Client.send:9" IN_REQUEST),
                         .name = "pool-#-thread-@",
                         .pool_class = EXECUTOR,
                         .pool_max = size,
                         .pool_size = size};
}

static struct cast plain(const char *frames)
{
    return (struct cast){.origin = story_origin(frames, 0), .name = "Thread-#", .pool_size = 1};
}

/* Each pool runs one task, and is sampled after it. */
static uint32_t use_once(struct cast cast, uint32_t pools, uint64_t gap_us)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < pools; i++) {
        uint32_t tid = story_start(cast, cast.pool_size, 50);
        story_survey(tid, cast.pool_size, 1);
        story_wait(gap_us);
        first = first ? first : tid;
    }
    return first;
}

static void keep_using(uint32_t first, uint32_t count, uint64_t gap_us)
{
    for (int sample = 0; sample < 3; sample++) {
        story_wait(gap_us);
        story_survey(first, count, 4);
    }
}

static void end_all(uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        story_end(first + i, false);
}

static void replay(void *copy, const pb_event *event)
{
    model_apply(copy, event);
}

/* A later segment of a trace begins with a checkpoint, and has nothing older. */
static void assert_a_checkpoint_says_the_same(void)
{
    struct model *copy = model_create(256U << 20);
    model_checkpoint(story_model(), replay, copy);
    char buffer[8192];
    struct text text = text_over(buffer, sizeof buffer);
    const struct diagnosis *diagnosis = diagnose(copy, NULL, arena_create(16U << 20));
    log_entry_as_text(&(struct log_entry){.event = LOG_VERDICT, .diagnosis = diagnosis}, &text);
    cr_assert_str_eq(buffer, story_verdict());
}

Test(rules, the_docs_list_them_all_in_their_order)
{
    const char *table = strstr(file_read(source_path("docs/report.md"), NULL), "| Rule |");
    cr_assert(table);
    const char *row = strchr(strchr(table, '\n') + 1, '\n') + 1;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++, row = strchr(row, '\n') + 1) {
        const char *start = format("| `%s` |", rule_name(rule));
        cr_assert(!strncmp(row, start, strlen(start)), "%s is not the row of %s",
                  format("%.40s", row), start);
    }
    cr_assert_neq(*row, '|', "the docs have a rule that the code lacks");
}

Test(rules, the_caller_that_forgets_is_told_from_the_one_that_closes)
{
    struct cast good = pools_built(BUILD " com.shop.Api.good:17" IN_REQUEST, 2);
    struct cast bad = pools_built(BUILD " com.shop.Api.bad:21" IN_REQUEST, 2);
    for (int i = 0; i < 20; i++) {
        for (int closed = 0; closed < 5; closed++)
            end_all(use_once(good, 1, 5 * MILLISECOND), 2);
        use_once(bad, 1, 5 * MILLISECOND);
    }
    assert_verdict_is("leak", "unclosed-pools");
    assert_contains(story_diagnosis(NULL)->culprit, "Client.java:5");
    assert_contains(story_verdict(), "never closed when called from com.shop.Api.bad");
    assert_contains(story_verdict(), "120 pools were built here: 100 closed");
    assert_a_checkpoint_says_the_same();
}

Test(rules, the_same_pools_are_shards_if_used_again_and_a_leak_if_not)
{
    uint32_t first = use_once(pools_built(BUILD IN_REQUEST, 1), 96, 20 * MILLISECOND);
    story_wait(10 * SECOND);
    assert_verdict_is("leak", "unclosed-pools");
    keep_using(first, 96, SECOND);
    assert_verdict_is("none", "in-use");
    story_wait(DAY);
    assert_verdict_is("none", "in-use");
    assert_a_checkpoint_says_the_same();
}

Test(rules, a_cache_that_evicts_without_closing_leaks_though_its_newest_are_in_use)
{
    uint32_t first = use_once(pools_built(BUILD IN_REQUEST, 1), 100, SECOND);
    keep_using(first + 80, 20, MINUTE);
    assert_verdict_is("leak", "unclosed-pools");
}

Test(rules, a_forgotten_scheduler_is_not_in_use_because_it_ticks)
{
    struct cast cast = pools_built(BUILD IN_REQUEST, 1);
    cast.pool_class = SCHEDULER;
    keep_using(use_once(cast, 40, SECOND), 40, HOUR);
    assert_verdict_is("leak", "unclosed-pools");
}

Test(rules, schedulers_that_main_set_up_slowly_are_a_fixed_set)
{
    struct cast cast = pools_built("com.zaxxer.Pool.<init>:1 " BUILD " com.shop.Main.main:3", 1);
    cast.pool_class = SCHEDULER;
    keep_using(use_once(cast, 40, 50 * MILLISECOND), 40, HOUR);
    assert_verdict_is("none", "fixed-set");
}

Test(rules, a_loop_that_a_busy_machine_holds_up_is_still_one_loop)
{
    struct cast cast = plain(BUILD IN_REQUEST);
    uint32_t first = story_start(cast, 1, 0);
    for (uint32_t piece = 0; piece < 30; piece++) {
        story_start(cast, 1 + piece * 7 % 11, 100);
        story_wait(10 * MILLISECOND);
    }
    story_survey(first, 200, 0);
    story_wait(MINUTE);
    assert_verdict_is("none", "fixed-set");
}

static void deploy(uint32_t loader, const char *source, const char *below)
{
    story_loader(loader);
    use_once(pools_built(format("com.shop.App.init:5@%s %s", source, below), 1), 1, HOUR);
}

Test(rules, three_loaders_of_one_line_are_redeploys)
{
    deploy(1, "/shop/WEB-INF/classes/", "org.apache.catalina.Bootstrap.main:1");
    deploy(2, "/shop/WEB-INF/classes/", IN_REQUEST);
    assert_verdict_is("none", "few-threads");
    deploy(3, "/shop/WEB-INF/classes/", IN_REQUEST);
    assert_verdict_is("leak", "redeploys");
    assert_contains(story_verdict(), "under 3 class loaders");
}

Test(rules, applications_side_by_side_are_no_redeploys)
{
    for (uint32_t loader = 1; loader < 6; loader++)
        deploy(loader, format("/app%u/WEB-INF/lib/log.jar", loader),
               "org.apache.catalina.Bootstrap.main:1");
    assert_verdict_is("none", "few-threads");
}

Test(rules, threads_that_read_sockets_are_connections_only_if_an_acceptor_started_them)
{
    const char *reading = "sun.nio.ch.NioSocketImpl.read:1 com.shop.Link.run:2";
    uint32_t acceptor = story_start(plain("com.shop.Main.main:1"), 1, 0);
    uint32_t first = story_start(plain("com.shop.Server.loop:9"), 60, SECOND);
    for (uint32_t i = 0; i < 60; i++)
        story_sample(first + i, IN_NATIVE, reading);
    story_limit(100);
    assert_verdict_is("leak", "threads-stay");
    story_sample(acceptor, IN_NATIVE, "java.net.ServerSocket.accept:1 com.shop.Server.loop:8");
    assert_verdict_is("none", "connections");
    assert_contains(story_verdict(), "room for 35 more");
}

Test(rules, a_pool_that_was_shut_down_gets_the_fix_for_tasks_that_hang)
{
    uint32_t first = story_start(pools_built(BUILD IN_REQUEST, 1), 30, SECOND);
    for (uint32_t i = 0; i < 30; i++)
        story_sample(first + i, PARKED | STATE_POOL_SHUT_DOWN, "com.shop.Job.await:3" IN_REQUEST);
    assert_verdict_is("leak", "unclosed-pools");
    assert_contains(story_verdict(), "shutdownNow");
}

Test(rules, pools_sized_by_the_cores_get_one_verdict_on_any_machine)
{
    static const uint32_t cores[] = {2, 6, 64};
    for (size_t i = 0; i < COUNT_OF(cores); i++) {
        story_cpus(cores[i]);
        uint32_t shared =
            story_start(pools_built(format("com.shop.Main.main:%zu", i + 1), 2 * cores[i]),
                        2 * cores[i], SECOND);
        struct cast cast = pools_built(format("com.shop.Api.call:%zu" IN_REQUEST, i + 1), cores[i]);
        use_once(cast, 4, SECOND);
        cr_assert_eq(story_diagnosis(NULL)->verdict.cause, CAUSE_NONE, "%s", story_verdict());
        use_once(cast, 4, SECOND);
        assert_verdict_is("leak", "unclosed-pools");
        end_all(shared, 10 * cores[i]);
    }
}

Test(rules, a_few_unjoined_stacks_with_no_live_thread_are_only_turnover)
{
    struct cast cast = {
        .origin = story_native_origin("libjob.so", "work", BUILD), .name = "java", .no_java = true};
    for (int i = 0; i < 30; i++)
        story_end(story_start(cast, 1, SECOND), true);
    cr_assert_eq(story_diagnosis(NULL)->verdict.cause, CAUSE_NONE, "%s", story_verdict());
}

Test(rules, a_dumps_pools_are_a_leak_only_if_no_older_ones_can_have_been_closed)
{
    pb_source source = PB_INIT(SOURCE);
    source.type = SOURCE(THREAD_DUMP);
    source.snapshots = 1;
    pb_event event = event_of(&source, 0);
    model_apply(story_model(), &event);
    struct cast cast = {.origin = story_origin(NULL, 0),
                        .name = "web-@",
                        .pool_class = EXECUTOR,
                        .flags = THREAD_FOUND};
    story_start(cast, 4, 0);
    story_wait(HOUR);
    cast = (struct cast){story_origin(NULL, 0), "client", EXECUTOR, .pool_size = 1,
                         .flags = THREAD_FOUND};
    story_start(cast, 40, SECOND);
    assert_verdict_is("unknown", "no-evidence");
    story_start(cast, 100, MINUTE);
    assert_verdict_is("leak", "unclosed-pools");
}

Test(rules, a_scheduler_for_each_core_is_a_fixed_set_on_any_machine)
{
    struct cast cast = pools_built("reactor.Parallel.start:1 " BUILD IN_REQUEST, 1);
    cast.pool_class = SCHEDULER;
    cast.built_ms = 1;
    keep_using(use_once(cast, 128, SECOND), 128, MINUTE);
    assert_verdict_is("none", "fixed-set");
}

Test(rules, the_executors_of_an_elastic_scheduler_are_one_pool)
{
    struct cast cast =
        pools_built("io.reactivex.IoScheduler$CachedWorkerPool.get:1 " BUILD IN_REQUEST, 1);
    cast.pool_class = SCHEDULER;
    uint32_t first = use_once(cast, 50, SECOND);
    assert_verdict_is("none", "pool-keeps-up");
    for (uint32_t i = 0; i < 50; i++)
        story_sample(first + i, PARKED, "com.shop.Job.await:3" IN_REQUEST);
    assert_verdict_is("pool-growth", "unbounded-pool");
    assert_contains(story_diagnosis(NULL)->culprit, "Job.java:3");
}

Test(rules, stragglers_after_the_first_refusal_do_not_hide_what_filled_the_limit)
{
    struct cast cast = plain(BUILD " com.shop.Main.main:3");
    story_start(cast, 100, 200);
    for (int i = 0; i < 4; i++) {
        story_fail(cast.origin);
        story_wait(SECOND);
        story_start(cast, 1, 0);
    }
    story_fail(cast.origin);
    assert_verdict_is("leak", "threads-stay");
}

/* A hundred threads come in the morning and go in the evening. Some never go. */
static void pass_a_day(struct cast cast, uint32_t leaked)
{
    uint32_t first = story_start(cast, 100, MINUTE);
    story_wait(8 * HOUR);
    for (uint32_t i = 0; i < 100; i++)
        if (i % 12 || i / 12 >= leaked)
            story_end(first + i, false);
    story_wait(16 * HOUR - 100 * MINUTE);
}

static void assert_daily_leak(struct cast cast, const char *rule)
{
    for (int day = 0; day < 30; day++) {
        pass_a_day(cast, 8);
        cr_assert(day < 9 || !strcmp(rule_name(story_diagnosis(NULL)->verdict.rule), rule),
                  "day %d:\n%s", day, story_verdict());
    }
    story_start(cast, 100, MINUTE);
    const struct verdict *verdict = &story_diagnosis(NULL)->verdict;
    cr_assert_eq(verdict->cause, CAUSE_LEAK, "%s", story_verdict());
    cr_assert_float_eq(verdict_on(verdict, verdict->culprit)->growth_per_minute * 24 * 60, 8, 1.5,
                       "%s", story_verdict());
    assert_a_checkpoint_says_the_same();
}

Test(long_runs, eight_threads_a_day_leak_under_a_daily_cycle_of_their_own_line)
{
    assert_daily_leak(plain(BUILD IN_REQUEST), "threads-stay");
}

Test(long_runs, eight_pools_a_day_leak_under_a_daily_cycle_of_their_own_line)
{
    assert_daily_leak(pools_built(BUILD IN_REQUEST, 1), "unclosed-pools");
}

Test(long_runs, eight_a_day_leak_beside_another_lines_daily_cycle)
{
    struct cast cycle = plain("com.shop.Web.serve:3" IN_REQUEST),
                leak = pools_built(BUILD IN_REQUEST, 1);
    for (int day = 0; day < 10; day++) {
        use_once(leak, 8, 10 * MINUTE);
        pass_a_day(cycle, 0);
    }
    story_start(cycle, 100, MINUTE);
    assert_verdict_is("leak", "unclosed-pools");
    assert_contains(story_diagnosis(NULL)->culprit, "Client.java:5");
}

Test(long_runs, a_daily_cycle_alone_is_no_leak_at_any_hour)
{
    struct cast cast = plain(BUILD IN_REQUEST);
    for (int day = 0; day < 30; day++)
        pass_a_day(cast, 0);
    for (int quarter = 0; quarter < 4; quarter++) {
        story_start(cast, 25, MINUTE);
        assert_verdict_is("none", "turnover");
    }
}

Test(long_runs, what_an_outage_leaked_a_month_ago_is_still_a_leak)
{
    struct cast cycle = plain("com.shop.Web.serve:3" IN_REQUEST);
    pass_a_day(cycle, 0);
    use_once(pools_built(BUILD IN_REQUEST, 1), 60, SECOND);
    for (int day = 0; day < 30; day++)
        pass_a_day(cycle, 0);
    assert_verdict_is("leak", "unclosed-pools");
    assert_contains(story_verdict(), "that stopped at 2026-03-02 14:00:59, 30 days ago");
    assert_a_checkpoint_says_the_same();
    story_start(cycle, 100, MINUTE);
    story_fail(cycle.origin);
    assert_verdict_is("leak", "unclosed-pools");
}

Test(long_runs, a_survived_failure_does_not_hide_a_leak_weeks_later)
{
    struct cast batch = pools_built("com.shop.Batch.<init>:2", 200);
    uint32_t first = story_start(batch, 150, MILLISECOND);
    story_fail(batch.origin);
    end_all(first, 150);
    story_wait(21 * DAY);
    story_limit(1000);
    assert_verdict_is("limit-too-low", "bounded-pool");
    use_once(pools_built(BUILD IN_REQUEST, 1), 50, MINUTE);
    assert_verdict_is("leak", "unclosed-pools");
    assert_contains(story_diagnosis(NULL)->culprit, "Client.java:5");
    assert_contains(story_verdict(), "Thread creation failed at 2026-03-01");
    assert_contains(story_verdict(), "limit-too-low, at com.shop.Batch");
    assert_a_checkpoint_says_the_same();
}
