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
    {"JAVA PROFILE", "is a heap dump, which is not read; take a thread dump instead"},
    {"MDMP", "is a Windows minidump, which is not read; give a thread dump instead"},
};

/* Text that has one of these near its beginning. */
static const struct {
    const char *mark, *description;
} texts[] = {
    {"1TISIGINFO", "is an OpenJ9 javacore, and only HotSpot's files can be read"},
    {": (state = ", "is from 'jstack -F', which leaves out the names of threads"},
    {"Unable to open socket file", "is jstack's error and not a dump: the JVM did not answer it"},
    {"#instances", "is a class histogram, which has no threads in it"},
};

#define UNKNOWN "is not a threadtrace trace, a thread dump, an hs_err file or a JFR recording"
#define ELF_TYPE_OFFSET 16
#define ELF_CORE 4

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
    if (opens_with(head, bytes, "\177ELF") && bytes > ELF_TYPE_OFFSET &&
        head[ELF_TYPE_OFFSET] == ELF_CORE)
        return "is a core file, which is not read; give the hs_err file that was written with it";
    if (memmem(head, bytes, "portable heap dump", strlen("portable heap dump")))
        return "is an OpenJ9 heap dump, which is not read";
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
    if (bytes == FOREIGN_HEAD_BYTES && !*head && !memcmp(head, head + 1, bytes - 1))
        return UNKNOWN ". It begins with NULs; if it is a log, pipe it through \"tr -d '\\0'\"";
    return UNKNOWN;
}

const char *foreign_describe_text(const uint8_t *head, size_t bytes)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (memmem(head, bytes, texts[i].mark, strlen(texts[i].mark)))
            return texts[i].description;
    if (opens_with(head, bytes, "\xff\xfe("))
        return "is a trace that was turned into UTF-16 text; if PowerShell's > saved it, copy it "
               "again as bytes";
    return UNKNOWN ", and has no error about starting a thread";
}
