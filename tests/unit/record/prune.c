/* Which earlier runs stay. Each run here prunes as it starts, and then leaves a file. */
#include "record/file/prune.h"
#include "record/file/paths.h"
#include "support/harness.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#define KILLED 0
#define FAILED (LABEL_FAILED | LABEL_ENDED_WELL)
#define WELL LABEL_ENDED_WELL
#define FORMAT_1 0x80
#define DAY_MS 86400000U

static uint32_t keep_runs = 4;

static const char *run_for(uint32_t ms, uint8_t flags)
{
    static uint64_t now_us = 1772373600000000;
    static struct arena *scratch;
    scratch = scratch ? scratch : arena_create(1U << 20);
    struct label label = label_blank();
    if (flags & FORMAT_1)
        memcpy(&label, file_read(source_path("tests/traces/format-1.ttrace"), NULL), sizeof label);
    label.run_id = label.start_unix_us = now_us += 1000000;
    label.flags = flags & (uint8_t)~FORMAT_1;
    const char *pattern = scratch_path("app-%t.ttrace");
    arena_reset(scratch);
    prune_earlier_runs(pattern, &label, keep_runs, scratch);

    char path[PATH_MAX];
    path_expand(pattern, &label, path);
    file_write_bytes(path, &label, sizeof label);
    now_us += ms * 1000ULL;
    const struct timespec end = {(time_t)(now_us / 1000000), (long)(now_us % 1000000 * 1000)};
    cr_assert_eq(utimensat(AT_FDCWD, path, (struct timespec[]){end, end}, 0), 0);

    glob_t files;
    glob(scratch_path("app-*"), 0, NULL, &files);
    cr_assert_leq(files.gl_pathc, keep_runs + 1);
    globfree(&files);
    return format("%s", path);
}

static void run_many_short(uint8_t flags)
{
    for (uint32_t i = 0; i < 40; i++)
        run_for(50 + i * 37 % 900, flags);
}

Test(prune, long_runs_outlive_short_ones_however_those_ended)
{
    const char *services[] = {run_for(DAY_MS, WELL), run_for(5000, KILLED), run_for(3000, WELL)};
    const uint8_t endings[] = {WELL, KILLED, FAILED, FORMAT_1, FORMAT_1 | LABEL_FAILED};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        run_many_short(endings[i]);
    for (size_t i = 0; i < COUNT_OF(services); i++)
        cr_assert(file_exists(services[i]), "service %zu", i);
}

Test(prune, runs_that_ended_badly_outlive_routine_ones_that_were_longer)
{
    const char *bad[] = {run_for(30, KILLED), run_for(30, FAILED), run_for(30, LABEL_FAILED),
                         run_for(30, FORMAT_1)};
    run_many_short(WELL);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert(file_exists(bad[i]), "run %zu", i);
}

Test(prune, one_place_goes_to_the_service)
{
    keep_runs = 1;
    const char *service = run_for(2000, FORMAT_1);
    run_many_short(FAILED);
    run_many_short(WELL);
    cr_assert(file_exists(service));
}

Test(prune, old_long_runs_do_not_keep_out_newer_ones)
{
    for (int i = 0; i < 10; i++)
        run_for(30 * DAY_MS, KILLED);
    const char *died = run_for(20000, KILLED);
    const char *stopped = run_for(90000, WELL);
    const char *crashed_at_start = run_for(200, KILLED);
    run_many_short(WELL);
    cr_assert(file_exists(died) && file_exists(stopped) && file_exists(crashed_at_start));
}

Test(prune, a_crash_loop_keeps_the_run_that_began_it_and_the_latest)
{
    const char *first = run_for(DAY_MS, KILLED);
    run_many_short(KILLED);
    const char *latest = run_for(10, KILLED);
    run_for(10, KILLED);
    cr_assert(file_exists(first) && file_exists(latest));
}

Test(prune, of_routine_runs_the_newest_stay)
{
    run_many_short(WELL);
    const char *newest[] = {run_for(40, WELL), run_for(30, WELL), run_for(20, WELL),
                            run_for(10, WELL)};
    run_for(10, WELL);
    for (size_t i = 0; i < COUNT_OF(newest); i++)
        cr_assert(file_exists(newest[i]), "run %zu", i);
}
