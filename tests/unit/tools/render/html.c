/* The page in Chromium and in Firefox. This makes the pages; the checks are in tests/viewers/page.
 */
#include "support/harness.h"
#include "support/viewers.h"
#include "unit/story.h"
#include "unit/tools/sample.h"

#define MAIN "com.shop.Shop.main:5"
#define THREAD_RUN "java.lang.Thread.run:840"
#define LIBRARY "org.apache.activemq.Dispatcher"
#define SERVER_THREADS 12

static struct cast threads_at(const char *frames, const char *name)
{
    return (struct cast){.origin = story_origin(frames, 0), .name = name};
}

static struct cast pools_at(const char *frames, const char *name, uint32_t size)
{
    struct cast cast = {.origin = story_built_origin(format(EXECUTOR ".<init>:1290 %s", frames),
                                                     EXECUTE "com.shop.Tasks.submit:77" IN_REQUEST),
                        .name = name};
    cast.pool_class = EXECUTOR;
    cast.pool_max = cast.pool_size = size;
    return cast;
}

static void end_threads(uint32_t first_tid, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        story_end(first_tid + i, false);
}

/* A JVM with a server's pool: 16 threads. */
static struct sample *begin_server(uint32_t *first_tid)
{
    struct sample *sample = story_record();
    uint32_t tid = story_start(pools_at("com.shop.Server.start:20 " MAIN, "http-@", SERVER_THREADS),
                               SERVER_THREADS, 0);
    if (first_tid)
        *first_tid = tid;
    return sample;
}

static void export_page(struct sample *sample, const char *name, args_t options)
{
    story_limit(20000); /* an event, so that the trace lasts until now */
    exported(format("%s.html", name), JOIN(options, ARGS(sample_save(sample, name))));
}

static struct cast leaking_pools(void)
{
    const char *frames = "com.shop.Reports.export:88 com.shop.Orders.post:31";
    for (int i = 0; i < 100; i++)
        frames = format("%s org.apache.catalina.Filter%d.doFilter:%d", frames, i, i);
    return pools_at(format("%s " THREAD_RUN, frames), "pool-#-thread-@", 1);
}

/* 200 threads, of which 148 leak and 35 are a library's. */
static void export_leak(void)
{
    struct sample *sample = begin_server(NULL);
    story_wait(SECOND);
    story_start(threads_at("com.shop.Audit.begin:3 " MAIN, "</script><img src=x>"), 1, 0);
    struct cast dispatcher =
        threads_at(LIBRARY ".start:30 com.shop.Broker.connect:12 " MAIN, "dispatcher");
    story_start(dispatcher, 1, 0);
    struct cast worker = {.name = "dispatch-@"};
    worker.origin = story_origin(LIBRARY ".grow:40 " THREAD_RUN, dispatcher.origin);
    story_start(worker, 20, 0);
    worker.origin = story_origin(LIBRARY ".retry:50 " THREAD_RUN, dispatcher.origin);
    story_start(worker, 14, 0);
    end_threads(story_start(threads_at("com.shop.Ping.send:9 " MAIN, "ping-@"), 30, 0), 30);
    story_wait(MINUTE);
    struct cast leak = leaking_pools();
    end_threads(story_start(leak, 2, 0), 2);
    story_start(leak, 148, SECOND);
    story_stack_use(leak.origin, 64 << 10, 96 << 10);
    for (int i = 0; i < 3; i++) {
        story_fail(leak.origin);
        story_wait(3 * SECOND);
    }
    export_page(sample, "leak", NULL);
    export_page(sample, "cut", ARGS("--until", "50s"));
}

static void export_recovered(void)
{
    struct sample *sample = begin_server(NULL);
    struct cast burst = threads_at("com.shop.Mail.send:15 " MAIN, "mail-@");
    uint32_t first = story_start(burst, 184, 100 * MILLISECOND);
    story_fail(burst.origin);
    end_threads(first, 184);
    story_wait(MINUTE);
    story_start(threads_at("com.shop.Imports.start:7 " MAIN, "import-@"), 120, 0);
    story_wait(MINUTE);
    export_page(sample, "recovered", NULL);
}

/* Two hours with a burst to 320 threads in the middle, and then a slow shutdown. */
static void export_healthy(void)
{
    uint32_t server;
    struct sample *sample = begin_server(&server);
    story_wait(HOUR);
    end_threads(story_start(threads_at("com.shop.Mail.send:15 " MAIN, "mail-@"), 304, 100), 304);
    story_wait(HOUR);
    uint32_t hook =
        story_start(threads_at("java.lang.ApplicationShutdownHooks.runHooks:102", "hook"), 1, 0);
    end_threads(server, SERVER_THREADS);
    story_wait(MINUTE);
    story_end(hook, false);
    story_limit(20000);
    pb_exit exit = PB_INIT(EXIT);
    exit.vm_death = true;
    sample_event(sample, &exit, story_model()->now_us);
    exported("healthy.html", ARGS(sample_save(sample, "healthy")));
}

/* Eight threads leak each day, under a daily cycle. There is a burst on the eleventh day, and 40
 * threads start five minutes before the end. */
static void export_month(void)
{
    struct sample *sample = begin_server(NULL);
    struct cast leak = leaking_pools();
    struct cast visits = threads_at("com.shop.Visits.serve:22 " MAIN, "visit-@");
    for (int day = 0; day < 30; day++) {
        story_start(leak, 8, 45 * MINUTE);
        if (day == 10)
            end_threads(story_start(visits, 450, 0), 450);
        uint32_t first = story_start(visits, 60, 6 * MINUTE);
        for (uint32_t i = 0; i < 60; i++) {
            story_end(first + i, false);
            story_wait(6 * MINUTE);
        }
        story_wait(6 * HOUR - (day == 29 ? 5 * MINUTE : 0));
    }
    story_start(visits, 40, 0);
    story_wait(5 * MINUTE);
    export_page(sample, "month", NULL);
    export_page(sample, "month-since", ARGS("--since", "-10m"));
    sample_rotate(sample, 1);
    story_wait(HOUR);
    export_page(sample, "month-rotated", NULL);
}

static void export_many(void)
{
    struct sample *sample = begin_server(NULL);
    for (uint32_t i = 0; i < 300; i++)
        story_start(threads_at(format("com.shop.Service%u.start:10 " MAIN, i), "service-@"),
                    1 + i % 3, 100 * MILLISECOND);
    story_wait(MINUTE);
    export_page(sample, "many", NULL);
}

static void export_crowd(void)
{
    struct sample *sample = begin_server(NULL);
    story_start(threads_at("com.shop.Sessions.open:44 " MAIN, "session-@"), 15000, MILLISECOND);
    export_page(sample, "crowd", NULL);
}

static void check_pages_in(const char *browser)
{
    setenv("TZ", "UTC", true);
    export_leak();
    export_recovered();
    export_healthy();
    export_month();
    export_many();
    export_crowd();
    exported("empty.html", ARGS(sample_save(sample_begin(1), "empty")));
    exported("dump.html", ARGS(source_path("tests/samples/dump_text/jstack-25")));
    exported("dump-8.html", ARGS(source_path("tests/samples/dump_text/jstack-8")));
    require_program("pdftoppm");
    json_t *found = in_browser(browser, ARGS("page_checks.js", scratch_folder()));
    cr_assert_gt(json_int_at(found, "checks"), 0);
    cr_assert_str_eq(json_show(json_at(found, "requests")), "[]");
}

Test(viewers, the_page_is_true_and_usable_in_chromium)
{
    check_pages_in("chromium");
}

/* The sanitizers watch the tool, and making the same pages again would show them nothing new. */
#ifndef __SANITIZE_ADDRESS__
Test(viewers, the_page_is_true_and_usable_in_firefox)
{
    check_pages_in("firefox-esr");
}
#endif
