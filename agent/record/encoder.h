/* Turns steps and events into the zstd frames of a trace. It belongs to one thread at a time, and
 * allocates nothing once it is reserved. */
#pragma once

#include "core/format/steps.h"

#include <zstd.h>

/* `frame` is NULL if it could not be compressed. `events` counts its steps and failures. */
typedef void frame_sink(void *context, const void *frame, size_t bytes, size_t events);

struct encoder {
    frame_sink *sink;
    void *context;
    ZSTD_CCtx *zstd;
    uint32_t generation;
    bool frame_has_generation;
    size_t frame_bytes, frame_events;
    struct steps_builder steps;
    uint8_t frame[FRAME_MAX_BYTES];
    uint8_t compressed[ZSTD_COMPRESSBOUND(FRAME_MAX_BYTES)];
};

/* For a zeroed encoder; false if there is no memory. */
bool encoder_reserve(struct encoder *encoder, frame_sink *sink, void *context);

/* Each of these may call the sink. An event that no frame could hold is left out. */
void encoder_step(struct encoder *encoder, const struct step *step);
void encoder_event(void *encoder, const pb_event *event);
void encoder_flush(struct encoder *encoder);
