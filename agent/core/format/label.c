#include "core/format/label.h"

#include <string.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a label is stored little-endian");

static const struct label blank = {
    .opening = "\x28\xb5\x2f\xfd\x24\x0f\x79\x00\x00" /* a zstd frame of one raw 15-byte block */
               "\x0a\x0bthreadtrace\x10\x01"          /* Trace.magic and Trace.format_version */
               "\x78\x83\xd5\xb9"                     /* their checksum */
               "\x57\x2a\x4d\x18\x19\x00\x00\x00",    /* a skippable frame of 25 bytes */
};

struct label label_blank(void)
{
    return blank;
}

bool label_read(int fd, struct label *label)
{
    return pread(fd, label, sizeof *label, 0) == (ssize_t)sizeof *label &&
           !memcmp(label->opening, blank.opening, sizeof blank.opening);
}
