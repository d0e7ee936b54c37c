#include "core/limits/procfs.h"

#include "core/base/descriptor.h"
#include "core/limits/parse.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *procfs_path(struct procfs *procfs, const char *folder, const char *name)
{
    snprintf(procfs->path, sizeof procfs->path, "%s%s/%s", procfs->root, folder, name);
    return procfs->path;
}

bool procfs_has(struct procfs *procfs, const char *folder, const char *name)
{
    return access(procfs_path(procfs, folder, name), F_OK) == 0;
}

const char *procfs_read(struct procfs *procfs, const char *folder, const char *name)
{
    int file = descriptor_open(procfs_path(procfs, folder, name), O_RDONLY);
    if (file < 0)
        return "";
    ssize_t length = descriptor_read(file, procfs->buffer, sizeof procfs->buffer - 1);
    descriptor_close(file);
    procfs->buffer[length > 0 ? length : 0] = '\0';
    return procfs->buffer;
}

uint64_t procfs_number(struct procfs *procfs, const char *folder, const char *name,
                       uint64_t otherwise)
{
    return parse_number(procfs_read(procfs, folder, name), "", otherwise);
}

bool procfs_each_line(struct procfs *procfs, const char *folder, const char *name,
                      void (*visit)(void *context, char *line), void *context)
{
    int file = descriptor_open(procfs_path(procfs, folder, name), O_RDONLY);
    if (file < 0)
        return false;
    size_t held = 0;
    bool too_long = false;
    ssize_t length;
    while ((length = descriptor_read(file, procfs->buffer + held, sizeof procfs->buffer - held)) >
           0) {
        char *line = procfs->buffer;
        held += (size_t)length;
        for (char *end; (end = memchr(line, '\n', held)); line = end + 1) {
            *end = '\0';
            held -= (size_t)(end + 1 - line);
            if (!too_long)
                visit(context, line);
            too_long = false;
        }
        if (held == sizeof procfs->buffer) {
            too_long = true;
            held = 0;
        }
        memmove(procfs->buffer, line, held);
    }
    descriptor_close(file);
    return length == 0;
}
