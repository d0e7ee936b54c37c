#include "core/base/descriptor.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* F_SETSIG belongs to one opening of a file, and does nothing without O_ASYNC. No program asks for
 * this signal, so it tells ours even from the program's own opening of the same file. */
#define MARK SIGSTKFLT
#define LOWEST_FD (STDERR_FILENO + 1)
/* A program that has closed everything gets the lowest numbers first, so it cannot reach this one
 * between a check and a write. The kernel's first table has 64, and growing it takes milliseconds.
 */
#define LOWEST_HELD_FD 48

bool descriptor_is_ours(int fd)
{
    int mark = fcntl(fd, F_GETSIG);
    return mark == MARK || (mark < 0 && errno != EBADF); /* some sandboxes keep no marks */
}

void descriptor_close(int fd)
{
    if (descriptor_is_ours(fd))
        close(fd);
}

/* Marks it, and moves it up to `wanted` if there is room there. */
static int adopt(int fd, int wanted)
{
    if (fd < 0)
        return -1;
    fcntl(fd, F_SETSIG, MARK);
    if (fd >= wanted)
        return fd;
    int higher = fcntl(fd, F_DUPFD_CLOEXEC, wanted);
    if (higher < 0 && fd >= LOWEST_FD)
        return fd;
    if (higher < 0)
        higher = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_FD);
    descriptor_close(fd);
    return higher;
}

int descriptor_open(const char *path, int flags)
{
    return adopt(open(path, flags | O_CLOEXEC, 0600), LOWEST_FD);
}

ssize_t descriptor_read(int fd, void *buffer, size_t bytes)
{
    return read(descriptor_is_ours(fd) ? fd : -1, buffer, bytes);
}

int held_file_take(struct held_file *file, int fd, struct stat *status)
{
    fd = adopt(fd, LOWEST_HELD_FD);
    if (fd < 0)
        return -errno;
    if (fstat(fd, status) != 0) {
        descriptor_close(fd);
        return -EIO;
    }
    *file = (struct held_file){fd, status->st_dev, status->st_ino};
    return 0;
}

static bool is_same(const struct held_file *file, const struct stat *status)
{
    return status->st_dev == file->device && status->st_ino == file->inode;
}

bool held_file_check(const struct held_file *file, struct stat *status)
{
    return file->fd && fstat(file->fd, status) == 0 && is_same(file, status) &&
           descriptor_is_ours(file->fd);
}

bool held_file_is_at(const struct held_file *file, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && is_same(file, &status);
}

void held_file_close(struct held_file *file)
{
    if (held_file_check(file, &(struct stat){0}))
        close(file->fd);
    file->fd = 0;
}
