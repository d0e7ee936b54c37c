#include "read/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define FIRST_DRAW_MS 300
#define REDRAW_MS 100
#define ERASE_LINE "\r\033[K"

static uint64_t now_ms(const struct progress *progress)
{
    struct timespec now;
    clock_gettime(progress->by_cpu_time ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Rows that scroll past are progress enough. Time spent waiting for a pager does not count. */
void progress_begin(struct progress *progress, bool streams_output)
{
    progress->by_cpu_time = streams_output;
    if (isatty(STDERR_FILENO) && !(streams_output && isatty(STDOUT_FILENO)))
        progress->next_ms = now_ms(progress) + FIRST_DRAW_MS;
}

void progress_expect(struct progress *progress, uint64_t bytes)
{
    progress->total_bytes += bytes;
}

void progress_advance(struct progress *progress, uint64_t bytes)
{
    progress->done_bytes += bytes;
    if (!progress->next_ms || now_ms(progress) < progress->next_ms)
        return;
    progress->next_ms = now_ms(progress) + REDRAW_MS;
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
