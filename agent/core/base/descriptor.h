/* Descriptors in a process that is not ours. The program may close any of them at any time and
 * reuse the number, and may have been started without 0, 1 or 2. So each of ours carries a mark,
 * and none has one of those three numbers. Any thread may call. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

/* As open, with O_CLOEXEC. A new file gets mode 0600. */
int descriptor_open(const char *path, int flags);
bool descriptor_is_ours(int fd);
/* As read, but it fails with EBADF if the descriptor is no longer ours. */
ssize_t descriptor_read(int fd, void *buffer, size_t bytes);
/* Does nothing if it is no longer ours. */
void descriptor_close(int fd);

/* A descriptor that stays open, and whose number another of ours could therefore come to have. */
struct held_file {
    int fd; /* 0 if closed */
    dev_t device;
    ino_t inode;
};

/* Takes over a descriptor that was just opened, or fails with errno if it is -1. Returns 0 or a
 * negative errno. */
int held_file_take(struct held_file *file, int fd, struct stat *status);
/* Whether it is still open and ours. Ask right before each write. */
bool held_file_check(const struct held_file *file, struct stat *status);
/* Whether this very file has that name now. */
bool held_file_is_at(const struct held_file *file, const char *path);
void held_file_close(struct held_file *file);
