#include "record/file/metrics_file.h"

#include "record/file/paths.h"

#include <errno.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

/* Its owner unlocks a file only after it has put another in its place, so look at the name last. */
static bool has_running_owner(const char *path)
{
    struct held_file found;
    int fd = descriptor_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (held_file_take(&found, fd, &(struct stat){0}) != 0)
        return false;
    bool owned = (flock(found.fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
                 !held_file_is_at(&found, path);
    held_file_close(&found);
    return owned;
}

static int fill(const struct held_file *draft, const struct text *text)
{
    flock(draft->fd, LOCK_EX | LOCK_NB);
    fchmod(draft->fd, 0644); /* the collector is another user, whatever the umask */
    if (!held_file_check(draft, &(struct stat){0}))
        return -EBADF;
    errno = ENOSPC;
    return write(draft->fd, text->data, text->length) == (ssize_t)text->length ? 0 : -errno;
}

int metrics_file_replace(struct held_file *held, const char *path, const struct label *label,
                         const struct text *text)
{
    char draft_path[PATH_MAX]; /* a name that collectors ignore */
    path_of_run(path, label, draft_path);
    struct stat status;
    if (path_planted(draft_path))
        return -ELOOP;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return S_ISDIR(status.st_mode) ? -EISDIR : -EEXIST; /* never replace /dev/null */
    if (!(held_file_check(held, &status) && held_file_is_at(held, path)) && has_running_owner(path))
        return -EBUSY;

    struct held_file draft;
    int error =
        held_file_take(&draft, descriptor_open(draft_path, O_WRONLY | O_CREAT | O_EXCL), &status);
    if (error)
        return error;
    error = fill(&draft, text);
    if (!error && rename(draft_path, path) != 0)
        error = -errno;
    held_file_close(error ? &draft : held);
    if (error)
        unlink(draft_path);
    else
        *held = draft;
    return error;
}
