#include "core/format/label.h"

#include "core/format/schema.h"

#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a label is stored little-endian");

/* A zstd frame of one raw 15-byte block, which holds Trace.magic and Trace.format_version. Then its
 * checksum, and the header of the skippable frame, with its length. */
#define OPENING(version, checksum, length)                                                         \
    "\x28\xb5\x2f\xfd\x24\x0f\x79\x00\x00\x0a\x0bthreadtrace\x10" version checksum                 \
    "\x57\x2a\x4d\x18" length "\x00\x00\x00"
#define LENGTH_AT 32

_Static_assert(sizeof(struct label) - offsetof(struct label, run_id) == 0x3b, "as in the opening");

static const struct label blanks[FORMAT_VERSION] = {
    {.opening = OPENING("\x01", "\x78\x83\xd5\xb9", "\x19")},
    {.opening = OPENING("\x02", "\xec\xc3\x06\x5d", "\x3b")},
};

struct label label_blank(void)
{
    return blanks[FORMAT_VERSION - 1];
}

unsigned label_version(const struct label *label)
{
    unsigned version = FORMAT_VERSION;
    while (version && memcmp(label->opening, blanks[version - 1].opening, LENGTH_AT) != 0)
        version--;
    return version;
}

bool label_read(int fd, struct label *label)
{
    ssize_t bytes = pread(fd, label, sizeof *label, 0);
    if (bytes < (ssize_t)SHORT_LABEL_BYTES || !label_version(label))
        return false;
    if (bytes < (ssize_t)sizeof *label ||
        label->opening[LENGTH_AT] != label_blank().opening[LENGTH_AT])
        memset(&label->fate, 0, sizeof *label - SHORT_LABEL_BYTES);
    return true;
}

void label_rewrite(int fd, const struct label *label)
{
    size_t from = offsetof(struct label, flags);
    (void)!pwrite(fd, (const char *)label + from, sizeof *label - from, (off_t)from);
}
