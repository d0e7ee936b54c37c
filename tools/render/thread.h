/* What `threads` and `dump` both say of a thread. */
#pragma once

#include "core/model/model.h"
#include "render/row.h"

/* Many threads share an origin, so its frames are rendered once. Zeroed, it is empty. */
struct origin_cache {
    char *rendered[MAX_ORIGINS][2]; /* what started its threads, and what built their pool */
    size_t bytes;
    uint32_t generation; /* the model's */
};

void origin_cache_clear(struct origin_cache *cache);

/* `frames`, and `built_frames` if known, in JSON. In text, `at`: the innermost frame outside the
 * JDK, if there is one. */
void row_origin(struct row *row, struct origin_cache *cache, const struct model *model,
                uint32_t origin);
/* That frame alone, made visible; "" if there is none. A cache serves text or JSON, not both. */
const char *origin_caller(struct origin_cache *cache, const struct model *model, uint32_t origin);

/* A number in JSON, and in hexadecimal in text, as a debugger shows it. */
void row_pthread(struct row *row, uint64_t pthread);
/* What is known when it starts. */
void row_creation(struct row *row, const pb_thread *thread);
/* Its Java identity: nulls if it has none. */
void row_java(struct row *row, const struct model *model, const pb_thread *thread);
/* "WAITING" and so on, from JVMTI's bits, as Thread.State names them. */
const char *state_name(uint64_t state);

/* Writes "    at FRAME" lines to stdout. */
void print_frames(const struct model *model, const uint32_t *ids, size_t count);
