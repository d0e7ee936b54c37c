#include "support/check.h"

#include "support/process.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void require(bool present, const char *what)
{
    if (present)
        return;
    const char *ci = getenv("CI");
    cr_assert(!ci || strcmp(ci, "true") != 0, "needs %s, and CI skips nothing", what);
    cr_log_warn("%s::%s is skipped: it needs %s", criterion_current_suite->name,
                criterion_current_test->name, what);
    cr_skip_test("needs %s", what);
}

void require_root(void)
{
    require(geteuid() == 0, "root");
}

const char *require_program(const char *name)
{
    struct process *search = run(ARGS("sh", "-c", "printf %s \"$(command -v \"$0\")\"", name));
    require(search->out[0], name);
    return search->out;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void wait_a_little(double began_seconds, const char *condition, const char *file, int line)
{
    double waited_seconds = seconds_now() - began_seconds;
    if (waited_seconds > PATIENCE_SECONDS)
        cr_assert_fail("%s:%d: gave up waiting until %s", file, line, condition);
    processes_collect_output(0);
    usleep(waited_seconds < 1 ? 10000 : 100000);
}
