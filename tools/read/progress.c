#include "read/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <time.h>
#include <unistd.h>

#define FIRST_DRAW_MS 300
#define REDRAW_MS 100
#define ERASE_LINE "\r\033[K"

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void progress_begin(struct progress *progress)
{
    if (isatty(STDERR_FILENO))
        progress->next_ms = now_ms() + FIRST_DRAW_MS;
}

void progress_expect(struct progress *progress, uint64_t bytes)
{
    progress->total_bytes += bytes;
}

/* Rows that scroll past, here or in a pager, are progress enough, and ours would garble them. */
static bool output_is_showing(void)
{
    return __fbufsize(stdout) > 0 &&
           (isatty(STDOUT_FILENO) || lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0);
}

void progress_advance(struct progress *progress, uint64_t bytes)
{
    progress->done_bytes += bytes;
    if (!progress->next_ms || now_ms() < progress->next_ms || output_is_showing())
        return;
    progress->next_ms = now_ms() + REDRAW_MS;
    progress->drawn = true;
    if (progress->done_bytes <= progress->total_bytes)
        fprintf(stderr, ERASE_LINE "Reading the trace: %" PRIu64 "%%",
                100 * progress->done_bytes / progress->total_bytes);
    else
        fprintf(stderr, ERASE_LINE "Reading the trace: %" PRIu64 " KiB",
                progress->done_bytes >> 10);
}

void progress_clear(struct progress *progress)
{
    if (progress->drawn)
        fputs(ERASE_LINE, stderr);
    progress->drawn = false;
}
