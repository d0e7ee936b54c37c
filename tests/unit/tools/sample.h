/* Makes traces with the agent's encoder, in memory, and keeps the model that they should fold to.
 */
#pragma once

#include "core/model/model.h"
#include "record/encoder.h"

#include <stdio.h>

/* 2026-03-01 14:00:00 UTC. */
#define SAMPLE_START_UNIX_US 1772373600000000U
#define SECOND_US 1000000ULL
/* The one origin that a new sample has, and its innermost application frame. */
#define SAMPLE_ORIGIN 1
#define SAMPLE_FRAME "com.shop.Cart.save(Cart.java:88)"

struct sample {
    struct model *model;
    uint64_t run_id;
    char *bytes; /* good after sample_flush */
    size_t size_bytes;
    FILE *file;
    struct encoder encoder;
};

/* It has a label, a checkpoint and the definitions of SAMPLE_ORIGIN. */
struct sample *sample_begin(uint64_t run_id);
/* Drops the bytes so far, and begins again with a label and a checkpoint. */
void sample_rotate(struct sample *sample, uint32_t segment);

void sample_event(struct sample *sample, const void *body, uint64_t time_us);
void sample_step(struct sample *sample, struct step step);
/* A Java thread of SAMPLE_ORIGIN, whose Java id is its tid. */
void sample_start(struct sample *sample, uint64_t time_us, uint32_t tid, const char *name);
void sample_end(struct sample *sample, uint64_t time_us, uint32_t tid);
void sample_exit(struct sample *sample, uint64_t time_us);

/* Ends the frame, and returns the size so far. */
size_t sample_flush(struct sample *sample);
/* Appends one frame with these contents. */
void sample_add_frame(struct sample *sample, const void *contents, size_t size_bytes);
/* Writes it to the scratch folder, and returns the path. */
const char *sample_save(struct sample *sample, const char *name);

/* The same for two models exactly if they are the same. */
const char *model_summary(const struct model *model);
