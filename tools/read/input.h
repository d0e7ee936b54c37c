/* The bytes of a file, a FIFO or standard input, gzipped or not, and for a trace on through the
 * segments of its run. */
#pragma once

#include "core/base/text.h"

#include <stdint.h>
#include <sys/types.h>

struct source {
    const char *path;    /* "-" is standard input */
    bool all_segments;   /* begin with the run's oldest segment that lies beside the file */
    bool follow;         /* at the end of the file, wait for more until the trace ends */
    bool streams_output; /* the caller writes to stdout as it reads */
};

/* Its path, or "standard input". */
const char *source_name(const struct source *source);

struct input;

/* Here and below, `error` gets the cause of a failure, without the path. */
struct input *input_open(const struct source *source, struct text *error);
void input_close(struct input *input);

/* Returns as soon as there are any bytes: their number, 0 at the end, or -1. `exited` tells a
 * follower that the run's last event has been read. */
ssize_t input_read(struct input *input, void *buffer, size_t capacity, bool exited,
                   struct text *error);

#define INPUT_PEEK_BYTES (64U << 10)

/* Before the first read: waits for `bytes` bytes or the end, and returns how many there are at
 * `*head`, which is good until the input is closed. They stay unread, and so does an error. */
size_t input_peek(struct input *input, size_t bytes, const uint8_t **head);

/* True if the input ended early because its gzip stream is damaged or cut. */
bool input_gzip_broken(const struct input *input);
