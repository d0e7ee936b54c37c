/* The program may close any descriptor and reuse its number. */
#include "record/log.h"
#include "unit/record/rig.h"

#include <criterion/redirect.h>
#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FD 128

TestSuite(descriptors, .init = cr_redirect_stderr);

static bool is_open(int fd)
{
    return fcntl(fd, F_GETFD) >= 0;
}

/* Has the writer use each kind of file that it has, and then close all that it holds. */
static void fail_and_stop(void)
{
    recorder_note("after");
    rig_put_failure();
    rig_take_turn();
    struct record_exit exit = {.head.time_ns = clock_now_ns()};
    recorder_put(RECORD_EXIT, &exit, sizeof exit, URGENCY_VITAL);
    rig_take_turn();
    recorder_stop();
}

/* Gives the number of each descriptor that the writer holds to a file that `open_own` opens. */
static void assert_untouched(int (*open_own)(void))
{
    const char *metrics = format("metrics=%s", scratch_path("jvm.prom"));
    bool taken[MAX_FD];
    for (int fd = 0; fd < MAX_FD; fd++)
        taken[fd] = !is_open(fd);
    rig_start(metrics);
    recorder_note("before");
    rig_take_turn();
    size_t count = 0;
    for (int fd = 0; fd < MAX_FD; fd++)
        count += taken[fd] = taken[fd] && is_open(fd);
    cr_assert_eq(count, 5, "the trace, the metrics and three spares, not %zu", count);
    int own = open_own();
    for (int fd = 0; fd < MAX_FD; fd++)
        if (taken[fd])
            cr_assert_eq(dup2(own, fd), fd);

    fail_and_stop();
    for (int fd = 0; fd < MAX_FD; fd++)
        cr_assert(!taken[fd] || is_open(fd), "%d was closed", fd);
    json_t *report = report_of(trace_path());
    cr_assert(json_int_at(report, "failures") == 1 && json_int_at(report, "lost_events") == 0);
    cr_assert_eq(count_of(tool_text(ARGS("dump", trace_path())), "checkpoint"), 2, "one segment");
}

static int open_data(void)
{
    return open(scratch_path("data"), O_RDWR | O_CREAT, 0600);
}

static int open_the_trace(void)
{
    return open(trace_path(), O_RDONLY);
}

static int open_an_eventfd(void)
{
    return eventfd(0, 0);
}

Test(descriptors, a_file_that_took_our_numbers_is_not_written_or_closed)
{
    assert_untouched(open_data);
    cr_assert_str_empty(file_read(scratch_path("data"), NULL));
}

Test(descriptors, the_programs_own_opening_of_the_trace_is_not_taken_for_ours)
{
    assert_untouched(open_the_trace);
}

Test(descriptors, the_programs_own_eventfd_is_not_taken_for_a_spare)
{
    assert_untouched(open_an_eventfd);
}

Test(descriptors, none_of_ours_takes_a_standard_number)
{
    const char *metrics = format("metrics=%s", scratch_path("jvm.prom"));
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
    rig_start(metrics);
    rig_take_turn();
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        cr_assert_not(is_open(fd));
    cr_assert(file_exists(trace_path()) && file_exists(scratch_path("jvm.prom")));
}

Test(descriptors, a_file_that_took_the_number_of_stderr_gets_no_message)
{
    cr_assert_eq(dup2(open_data(), STDERR_FILENO), STDERR_FILENO);
    log_message("a verdict");
    cr_assert_str_empty(file_read(scratch_path("data"), NULL));
}
