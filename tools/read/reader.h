/* From bytes to events, a zstd frame at a time. It steps over damage to the next frame that is
 * whole, and its memory is fixed. */
#pragma once

#include "core/format/label.h"
#include "core/format/schema.h"
#include "read/input.h"

/* A file with no frame of a trace in this many bytes from its start is not a trace. */
#define READER_SEARCH_BYTES (64U << 20)

/* Bytes that held no events. */
struct gap {
    uint64_t offset, bytes;
    bool cut; /* not damage: the input ends in the middle of a frame */
};

/* What the reader came to next. */
struct batch {
    struct gap gap;    /* before the events; `bytes` is 0 if there is none */
    pb_event **events; /* good until the next call */
    size_t event_count;
};

struct reader;

struct reader *reader_open(struct input *input);
void reader_close(struct reader *reader);

/* 1 if it filled the batch, 0 at the end, -1 with the cause in `error`. */
int reader_next(struct reader *reader, struct batch *batch, struct text *error);

/* The label that the input opened with, or NULL. It has no checksum. */
const struct label *reader_label(const struct reader *reader);
