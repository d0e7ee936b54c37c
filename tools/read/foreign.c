#include "read/foreign.h"

#include "core/base/arena.h"
#include "core/format/label.h"
#include "core/format/schema.h"

#include <stdbool.h>
#include <string.h>

#define LABEL_KNOWN_BYTES 12
#define MAGIC_AFTER_CRLF "\r\n\x0b" FORMAT_MAGIC

static const struct {
    const char *opening, *description;
} kinds[] = {
    {"\x0a\x0b" FORMAT_MAGIC, "is a decompressed trace; give the file as the agent wrote it"},
    {"PK\x03\x04", "is a zip archive, not a trace; unpack it first"},
    {"\xfd"
     "7zXZ",
     "is compressed with xz; run 'xz -d' on it first"},
    {"BZh", "is compressed with bzip2; run 'bzip2 -d' on it first"},
    {"\x1f\x8b", "is gzipped more than once; run 'gzip -d' on it first"},
    {"FLR", "is a Java Flight Recorder file, not a threadtrace trace"},
    {"\xff\xfe", "is UTF-16 text, not a trace; if PowerShell's > saved it, copy it again as bytes"},
};

static bool opens_with(const uint8_t *head, size_t bytes, const char *opening)
{
    return bytes >= strlen(opening) && !memcmp(head, opening, strlen(opening));
}

const char *foreign_describe(const uint8_t *head, size_t bytes)
{
    const struct label blank = label_blank();
    /* zstd leaves most of a trace as it is, so parts of it could be read, and pass for damage. */
    if (opens_with(head, bytes, ZSTD_MAGIC) &&
        memmem(head + 1, bytes - 1, blank.opening, LABEL_KNOWN_BYTES))
        return "is a trace that was compressed again; run 'zstd -d' on it first";
    if (memmem(head, bytes, MAGIC_AFTER_CRLF, strlen(MAGIC_AFTER_CRLF)))
        return "is a trace whose line ends were converted on the way; copy it again as bytes, "
               "without the -t of 'kubectl exec' or 'docker exec'";
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (opens_with(head, bytes, kinds[i].opening))
            return kinds[i].description;
    return NULL;
}

const char *foreign_describe_unknown(const uint8_t *head, size_t bytes)
{
    const struct label blank = label_blank();
    if (!bytes)
        return "is empty, so it is not a trace, or not yet";
    if (bytes < sizeof blank.opening && !memcmp(head, blank.opening, bytes))
        return "is a trace that was cut short before its first event";
    if (opens_with(head, bytes, ZSTD_MAGIC))
        return "is not a threadtrace trace: its zstd frames are damaged, too large, or hold other "
               "data. If a trace was compressed again, run 'zstd -d' on it first";
    return "is not a threadtrace trace";
}
