/* Says what a file is, when it cannot be read, and what to do about that. Each answer is a
 * phrase to follow the file's name. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
#define FOREIGN_HEAD_BYTES 128
#define FOREIGN_BROKEN_GZIP                                                                        \
    "is a gzip file that is damaged or cut before any part of a trace or a dump"

/* NULL unless the first bytes are those of another known kind of file. */
const char *foreign_describe(const uint8_t *head, size_t bytes);
/* For a file in which a search found no trace. */
const char *foreign_describe_unknown(const uint8_t *head, size_t bytes);
/* For text in which nothing was found, from any number of its first bytes. */
const char *foreign_describe_text(const uint8_t *head, size_t bytes);
