/* The fixed bytes that open every trace file: a zstd frame with the magic and the format version,
 * then a skippable frame that lets a file be recognised and ranked without decoding it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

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
    uint8_t flags;    /* set in place */
};

/* A label whose other fields are zero. */
struct label label_blank(void);
/* Its format version, or 0 if it is no label that this version knows. */
unsigned label_version(const struct label *label);
/* False if the file does not open with such a label. */
bool label_read(int fd, struct label *label);
