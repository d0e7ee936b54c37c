/* Times after the wall clock was set. Only the test's JVM sees it change. */
#include "puppet.h"

#include <time.h>

#define STEP_SECONDS 7200

static const char *date_of(time_t seconds)
{
    char date[32];
    strftime(date, sizeof date, "%F %T", localtime_r(&seconds, &(struct tm){0}));
    return format("%s", date);
}

Test(wall_clock, each_event_has_the_time_that_the_clock_showed)
{
    time_t began = time(NULL);
    struct process *puppet = puppet_start((struct java){
        .prefix = JOIN(in_cgroup(own_cgroup(NULL, 100)),
                       ARGS("env", format("LD_PRELOAD=%s", native_path("libwallclock.so"))))});
    puppet_do(puppet, "park early 1");
    wait_until(trace_has_thread(trace_path(), "early"));
    file_write(scratch_path("stepped"), "");
    puppet_do(puppet, "exhaust 1");
    process_succeed(puppet);
    time_t ended = time(NULL) + 1;

    json_t *report = report_of(trace_path());
    time_t failed = json_int_at(report, "time_unix_us") / 1000000;
    cr_assert(failed >= began + STEP_SECONDS && failed <= ended + STEP_SECONDS);
    assert_contains(json_text_at(report, "verdict.headline"), date_of(failed));
    assert_contains(puppet->err, date_of(failed));
    assert_contains(json_show(json_at(report, "notes")), "clock was set 2 hours forward");
    json_t *early = thread_named(threads_of(trace_path()), "early");
    cr_assert_leq(json_int_at(early, "start_unix_us") / 1000000, ended);

    long long just_before_us = json_int_at(report, "time_unix_us") - 1;
    const char *since =
        format("%s.%06lld", date_of(just_before_us / 1000000), just_before_us % 1000000);
    cr_assert_eq(json_int_at(tool_json(ARGS("report", "--json", "--since", since, trace_path())),
                             "failures"),
                 1);
}
