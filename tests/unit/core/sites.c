/* Which site a thread belongs to. */
#include "core/sites/lines.h"
#include "core/sites/names.h"
#include "support/harness.h"
#include "unit/story.h"

#define FROM_MAIN " com.shop.Main.main:5"

static uint32_t start_at(const char *frames, uint32_t parent, const char *name, uint32_t count)
{
    uint32_t origin = story_origin(frames, parent);
    story_start((struct cast){.origin = origin, .name = name}, count, 0);
    return origin;
}

static const struct site *top_site(const char *packages)
{
    return story_diagnosis(packages)->sites.all[0];
}

Test(sites, stacks_that_share_their_first_application_frame_are_one_site)
{
    start_at(EXECUTE "com.shop.Reports.export:88 com.shop.Web.get:1", 0, "a-@", 5);
    start_at("io.netty.Loop.start:9 com.shop.Reports.export:88 com.shop.Cron.run:2", 0, "b-@", 6);
    start_at(EXECUTE "com.shop.Reports.export:89", 0, "c-@", 7);
    cr_assert_str_eq(top_site(NULL)->label, "com.shop.Reports.export(Reports.java:88)");
    cr_assert_eq(top_site(NULL)->live, 11);
}

Test(sites, an_unknown_library_is_passed_over_for_the_package_of_main)
{
    start_at("net.obscure.Client.<init>:40 com.shop.Orders.send:7" FROM_MAIN, 0, "io-@", 9);
    cr_assert_str_eq(top_site(NULL)->label, "com.shop.Orders.send(Orders.java:7)");
}

Test(sites, a_main_in_the_default_package_claims_only_that_package)
{
    start_at("net.obscure.Client.<init>:40 Orders.send:7 Main.main:1", 0, "io-@", 9);
    cr_assert_str_eq(top_site(NULL)->label, "Orders.send(Orders.java:7)");
}

Test(sites, what_an_unknown_launcher_runs_is_the_application)
{
    start_at("net.obscure.Client.open:4 com.shop.App.run:7 org.box.Box.deploy:2 org.box.Box.main:1",
             0, "a-@", 9);
    start_at("com.mall.App.begin:8 java.lang.reflect.Method.invoke:1 org.box.Box.main:1", 0, "b-@",
             8);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    cr_assert_str_eq(diagnosis->sites.all[0]->label, "com.shop.App.run(App.java:7)");
    cr_assert_str_eq(diagnosis->sites.all[1]->label, "com.mall.App.begin(App.java:8)");
}

Test(sites, lambda_bridges_and_proxies_are_no_sites)
{
    start_at("com.shop.Jobs$$Lambda.accept:0 java.util.ArrayList.forEach:1 com.shop.Jobs.run:3", 0,
             "j-@", 9);
    cr_assert_str_eq(top_site(NULL)->label, "com.shop.Jobs.run(Jobs.java:3)");
}

Test(sites, the_users_packages_decide_however_they_are_typed)
{
    start_at(
        "com.shop.util.Threads.spawn:4 com.shop.webby.A.a:1 com.shop.web.Cart.save:12" FROM_MAIN, 0,
        "t-@", 9);
    cr_assert_str_eq(top_site(NULL)->label, "com.shop.util.Threads.spawn(Threads.java:4)");
    args_t spellings = ARGS("com.shop.web", "com.shop.web.", "org.x:com.shop.web.*",
                            "org.x, com.shop.web", "com.shop.web.Cart");
    for (; *spellings; spellings++)
        cr_assert_str_eq(top_site(*spellings)->label, "com.shop.web.Cart.save(Cart.java:12)");
}

Test(sites, the_users_packages_may_lie_within_a_known_librarys)
{
    start_at("io.netty.Loop.start:9 org.apache.mine.Job.run:3", 0, "t-@", 9);
    cr_assert_str_eq(top_site("org.apache.mine")->label, "org.apache.mine.Job.run(Job.java:3)");
}

/* The label of a pool that these frames built, beside a JVM whose main thread ran `main`. */
static const char *label_of(const char *frames, const char *main)
{
    start_at(main, 0, "early", 1);
    uint32_t origin = story_built_origin(frames, "com.shop.Other.submit:1");
    story_start((struct cast){.origin = origin, .name = "p-@", .pool_class = EXECUTOR}, 1, 0);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    return site_of_origin(&diagnosis->sites, model_origin(story_model(), origin))->label;
}

#define TOMCAT "org.apache.catalina.startup.Bootstrap.main:1@/tomcat/bootstrap.jar"

Test(sites, the_application_is_known_by_its_source_whatever_its_package)
{
    assert_contains(label_of("net.sdk.Io.make:1@/w/WEB-INF/lib/sdk.jar "
                             "org.apache.mine.Page.get:2@/w/WEB-INF/classes/",
                             TOMCAT),
                    "Page.java:2");
    assert_contains(label_of("net.sdk.Io.make:3@file:/a.jar!/BOOT-INF/lib/sdk.jar!/ "
                             "io.grpc.mine.Api.get:4@file:/a.jar!/BOOT-INF/classes!/",
                             TOMCAT),
                    "Api.java:4");
    assert_contains(
        label_of("net.sdk.Io.make:5@/lib/sdk.jar org.apache.shop.jobs.Job.run:6@/shop.jar",
                 "org.apache.shop.boot.Main.main:1@/shop.jar"),
        "Job.java:6");
    assert_contains(
        label_of("org.apache.tomcat.Endpoint.start:7@/tomcat/coyote.jar " TOMCAT, TOMCAT),
        "Endpoint.java:7");
}

Test(sites, any_frame_of_a_class_tells_its_source)
{
    assert_contains(label_of("net.sdk.Io.make:1 org.apache.mine.Page.get:2",
                             "org.apache.mine.Page.init:1@/classes/"),
                    "Page.java:2");
}

Test(sites, a_main_jar_that_bundles_libraries_is_the_applications_only_in_mains_package)
{
    const char *frames = "net.sdk.Io.lazily:1@/all.jar com.shop.Cart.save:2@/all.jar";
    assert_contains(label_of(frames, "com.shop.Main.main:1@/all.jar"), "Io.java:1");
    assert_contains(label_of(frames, "okhttp3.Call.run:1@/all.jar"), "Cart.java:2");
}

Test(sites, a_librarys_static_pool_is_not_the_doing_of_its_first_user)
{
    assert_contains(label_of("scala.Global.<clinit>:9 com.shop.Main.warmUp:2" FROM_MAIN, FROM_MAIN),
                    "Global.java:9");
}

Test(sites, a_line_that_starts_a_server_has_a_site_for_each_kind_of_thread)
{
    struct cast cast = {.name = "p-#-@", .pool_class = EXECUTOR, .pool_max = 50};
    cast.origin =
        story_built_origin("org.apache.Server.workers:1" FROM_MAIN, "org.apache.Server.poll:4");
    story_start(cast, 20, 0);
    uint32_t worker = cast.origin;
    cast.origin =
        story_built_origin("org.apache.Server.timers:2" FROM_MAIN, "com.shop.Cache.schedule:3");
    story_start(cast, 10, 0);
    start_at("org.apache.Client.connect:8" IN_REQUEST, worker, "client-@", 9);
    const struct sites *sites = &story_diagnosis(NULL)->sites;
    cr_assert(sites->all[0]->live == 20 && sites->all[1]->live == 10);
    assert_contains(sites->all[1]->label, "Main.java:5");
    assert_contains(sites->all[2]->label, "Client.java:8");
}

Test(sites, all_workers_of_a_pool_are_one_site_whoever_submits)
{
    struct cast cast = {.origin = story_origin(EXECUTE "com.shop.Mail.send:1", 0),
                        .name = "q-@",
                        .pool_class = EXECUTOR};
    story_start(cast, 6, 0);
    cast.origin = story_origin(EXECUTE "com.shop.Audit.log:2", 0);
    cast.same_pool = true;
    story_start(cast, 5, 0);
    cr_assert_eq(top_site(NULL)->live, 11);
}

static void add_frame(void *text, uint32_t frame)
{
    model_describe_frame(story_model(), frame, text);
}

Test(sites, parents_are_followed_back_to_the_application)
{
    uint32_t origin =
        start_at("net.obscure.Client.open:4 com.shop.Orders.send:7" FROM_MAIN, 0, "boss-@", 3);
    for (int i = 0; i < 10; i++)
        origin = start_at("net.obscure.Boss.run:30 java.lang.Thread.run:833", origin, "w-@",
                          4U + (uint32_t)i);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    cr_assert_str_eq(diagnosis->sites.all[0]->label, "com.shop.Orders.send(Orders.java:7)");
    cr_assert_eq(diagnosis->sites.all[0]->live, diagnosis->sites.live - STORY_JVM_THREADS);

    char buffer[4096];
    struct text frames = text_over(buffer, sizeof buffer);
    origin_each_frame(&diagnosis->sites, diagnosis->sites.all[0]->origin, add_frame, &frames);
    assert_contains(strstr(buffer, "Boss.run"), "Orders.send");
}

Test(sites, a_server_with_no_application_gets_a_site_for_each_pool)
{
#define TOMCAT_POOL "org.apache.tomcat.util.threads.ThreadPoolExecutor.addWorker:1 "
#define BOOT " org.apache.catalina.startup.Bootstrap.main:478"
    start_at(TOMCAT_POOL "org.apache.tomcat.Endpoint.createExecutor:10" BOOT, 0, "http-8080-exec-@",
             10);
    uint32_t poller =
        start_at("org.apache.tomcat.Endpoint.start:20" BOOT, 0, "http-8080-Poller", 1);
    start_at(TOMCAT_POOL "org.apache.tomcat.Endpoint.process:30", poller, "http-8080-exec-1@", 20);
    start_at(EXECUTE "org.apache.catalina.Server.start:40" BOOT, 0, "utility-@", 6);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    cr_assert_str_eq(diagnosis->sites.all[0]->label,
                     "org.apache.tomcat.Endpoint.createExecutor(Endpoint.java:10)");
    cr_assert_eq(diagnosis->sites.all[0]->live, 30);
    cr_assert_str_eq(diagnosis->sites.all[1]->name_pattern, "utility-*");
    cr_assert_not(diagnosis->sites.all[0]->application);
}

Test(sites, a_native_site_has_its_routine_library_and_java_line)
{
    uint32_t origin = story_native_origin("/opt/lib/libcodec.so", "decode_loop",
                                          "com.shop.Codec.open:-1 com.shop.Video.play:3");
    story_start((struct cast){.origin = origin, .name = "java", .no_java = true}, 9, 0);
    cr_assert_str_eq(top_site(NULL)->label,
                     "decode_loop (libcodec.so+0x1100) from com.shop.Video.play(Video.java:3)");
}

static struct cast pools_of(uint32_t origin, uint32_t size, uint32_t max)
{
    bool seen = origin_has_stacks(model_origin(story_model(), origin));
    return (struct cast){.origin = origin,
                         .name = "pool-#-thread-@",
                         .pool_class = EXECUTOR,
                         .pool_max = max,
                         .pool_size = size,
                         .flags = seen ? 0 : THREAD_FOUND | THREAD_OLDER};
}

Test(sites, older_threads_go_to_the_site_that_keeps_making_their_sort)
{
    uint32_t unseen = story_origin(NULL, 0);
    story_start(pools_of(unseen, 1, 1), 60, 0);
    story_start(pools_of(unseen, 8, 8), 8, 0);
    story_wait(SECOND);
    story_start(pools_of(story_origin(EXECUTE "com.shop.Reports.export:88", 0), 1, 1), 3, SECOND);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    const struct site *site = diagnosis->sites.all[0];
    cr_assert_str_eq(site->label, "com.shop.Reports.export(Reports.java:88)");
    cr_assert(site->live == 63 && site->by_name == 60 && site->pools == 63 && site->created == 63);
    cr_assert_eq(diagnosis->verdict.culprit, site);
    cr_assert_eq(diagnosis->sites.all[1]->live, 8);

    uint32_t history[HISTORY_POINTS];
    site_history(&diagnosis->sites, site, history);
    cr_assert(history[0] == 60 && history[story_model()->history_count - 1] == 63);
}

Test(sites, one_old_pool_is_not_blamed_on_a_new_pool_of_the_same_sort)
{
    story_start(pools_of(story_origin(NULL, 0), 0, INT32_MAX), 300, 0);
    story_start(pools_of(story_origin(EXECUTE "com.shop.Mail.send:8", 0), 0, INT32_MAX), 3, SECOND);
    cr_assert_str_eq(top_site(NULL)->label, "threads named \"pool-*-thread-*\" (no bound)");
    cr_assert_eq(top_site(NULL)->live, 300);
}

Test(sites, names_that_the_kernel_cut_are_one_site_and_tell_their_pools)
{
    struct cast cast = {.origin = story_origin(NULL, 0),
                        .name = "pool-#-thread-@",
                        .pool_size = 1,
                        .flags = THREAD_FOUND | THREAD_OLDER,
                        .no_java = true};
    story_start(cast, 1200, 0);
    const struct site *site = top_site(NULL);
    cr_assert_str_eq(site->label, "threads named \"pool-*-thread-*\"");
    cr_assert_str_eq(site->name_pattern, "pool-*-thread-*");
    cr_assert(site->live == 1200 && site->pools == 1200);
}

Test(sites, numbers_and_identifiers_leave_a_name)
{
    static const char *const cases[][2] = {
        {"pool-12-thread-3", "pool-*-thread-*"},
        {"qtp1831932724-17", "qtp*-*"},
        {"conn@5f3ac21b to 10.0.12.7:5432", "conn@* to <address>"},
        {"/10.0.0.7:41234 to /10.0.0.1:25 workers", "<address> to <address> workers"},
        {"Transport: tcp:///127.0.0.1:5000@61616", "Transport: tcp://<address>@*"},
        {"Peer[tcp://10.0.0.7:80]", "Peer[tcp://<address>]"},
        {"db/[0:0:0:0:0:0:0:1]:5432 /fe80:0:0:0:a:b:c:d:80", "db/<address> <address>"},
        {"driver-1.2.3.4", "driver-*"},
        {"job-3f2a9c1e-abcd-4e6f-8a7b-0123456789ab-io", "job-*-io"},
        {"facade-feed", "facade-feed"},
        {"工人-7", "工人-*"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct pattern pattern = name_pattern(cases[i][0]);
        cr_assert_str_eq(pattern.text, cases[i][1]);
    }
}

Test(sites, the_agents_scratch_holds_every_origin_and_100000_threads)
{
    char package[200] = {0};
    memset(package, 'p', sizeof package - 1);
    while (story_model()->origin_end < MAX_ORIGINS - 1) {
        const char *frames = format("com.%s.Site.run:%u", package, story_model()->origin_end);
        story_start(pools_of(story_origin(frames, 0), 1, 1), 6, 100);
    }
    uint32_t unseen = story_origin(NULL, 0);
    for (unsigned i = 0; story_model()->live < 100000; i++) {
        const char *name = format("%c%c%c", 'g' + i % 20, 'g' + i / 20 % 20, 'g' + i / 400);
        story_start((struct cast){.origin = unseen, .name = name, .flags = THREAD_FOUND}, 1, 0);
    }
    story_fail(unseen);
    const struct diagnosis *diagnosis = story_diagnosis(NULL);
    cr_assert_eq(diagnosis->sites.live, 100000);
    cr_assert_gt(diagnosis->sites.count, MAX_ORIGINS);
}
