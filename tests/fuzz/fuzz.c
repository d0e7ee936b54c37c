#include "fuzz/fuzz.h"

#include "cli/message.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *fuzz_text(const uint8_t *data, size_t size)
{
    return allocated(strndup((const char *)data, size));
}

static void make_folders(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *folder = allocated(strndup(path, (size_t)(slash - path)));
        mkdir(folder, 0700);
        free(folder);
    }
}

void fuzz_write(const char *path, const void *data, size_t size)
{
    if (access(path, F_OK) != 0)
        make_folders(path);
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    if (write(fd, data, size) != (ssize_t)size || ftruncate(fd, (off_t)size) != 0)
        exit(complain("cannot write %s: %s", path, strerror(errno)));
    close(fd);
}
