/* A line on a terminal's stderr that shows how far a long decode has come. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zeroed, it shows nothing. */
struct progress {
    uint64_t done_bytes, total_bytes;
    uint64_t next_ms; /* when to draw; 0 for never */
    bool by_cpu_time, drawn;
};

void progress_begin(struct progress *progress, bool streams_output);
/* Adds to the total, which stays 0 for a pipe. */
void progress_expect(struct progress *progress, uint64_t bytes);
void progress_advance(struct progress *progress, uint64_t bytes);
void progress_clear(struct progress *progress);
