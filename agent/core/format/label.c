#include "core/format/label.h"

#include "core/format/schema.h"

#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a label is stored little-endian");

/* A zstd frame of one raw 15-byte block, which holds Trace.magic and Trace.format_version. Then its
 * checksum, and the header of a skippable frame of 25 bytes. */
#define OPENING(version, checksum)                                                                 \
    "\x28\xb5\x2f\xfd\x24\x0f\x79\x00\x00\x0a\x0bthreadtrace\x10" version checksum                 \
    "\x57\x2a\x4d\x18\x19\x00\x00\x00"

static const struct label blanks[FORMAT_VERSION] = {
    {.opening = OPENING("\x01", "\x78\x83\xd5\xb9")},
    {.opening = OPENING("\x02", "\xec\xc3\x06\x5d")},
};

struct label label_blank(void)
{
    return blanks[FORMAT_VERSION - 1];
}

unsigned label_version(const struct label *label)
{
    unsigned version = FORMAT_VERSION;
    while (version &&
           memcmp(label->opening, blanks[version - 1].opening, sizeof label->opening) != 0)
        version--;
    return version;
}

bool label_read(int fd, struct label *label)
{
    return pread(fd, label, sizeof *label, 0) == (ssize_t)sizeof *label && label_version(label);
}
