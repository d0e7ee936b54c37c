/* The fixed bytes that open every trace file: a zstd frame with the magic and the format version,
 * then a skippable frame that lets a file be recognised and ranked without decoding it. */
#pragma once

#include "core/format/oom.h"

#include <stddef.h>

enum {
    LABEL_FAILED = 1,     /* the run has had a failure */
    LABEL_ENDED_WELL = 2, /* it has ended, and not by a crash or an error; never set in format 1 */
};

struct __attribute__((packed)) label {
    uint8_t opening[36];
    uint64_t run_id;
    uint64_t start_unix_us;
    uint32_t pid;
    uint32_t segment; /* counts from 0 within a run */
    /* The rest is rewritten in place. */
    uint8_t flags;
    /* Format 1's label ends here. */
    uint8_t fate;           /* an enum fate: set at an exit, or by the next run */
    uint32_t failed_unix_s; /* when the latest thread was refused */
    uint32_t task_limit;    /* the count at which a hidden limit refused this run or an earlier */
    struct oom_counts oom;  /* at the latest sample, if memory was half full */
};

#define SHORT_LABEL_BYTES offsetof(struct label, fate)

/* A label whose other fields are zero. */
struct label label_blank(void);
/* Its format version, or 0 if it is no label that this version knows. */
unsigned label_version(const struct label *label);
/* False if the file does not open with such a label. What a short one lacks is zero. */
bool label_read(int fd, struct label *label);
/* Rewrites the part from `flags` on, in a file that has a label of this version. */
void label_rewrite(int fd, const struct label *label);
