#include "jvm/view.h"

#include "cli/message.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

bool view_enter(const struct target *target, struct view *view)
{
    target_link(target, "cwd", view->cwd);
    char path[64];
    snprintf(path, sizeof path, "%s/root", target->proc);
    view->root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (view->root < 0) {
        complain("cannot open %s: %s", path, strerror(errno));
        return false;
    }
    setgroups(0, NULL); /* root's groups are not the JVM's; for others this fails, harmlessly */
    setfsgid(target->gid);
    setfsuid(target->uid);
    return true;
}

void view_leave(struct view *view)
{
    setfsuid(geteuid());
    setfsgid(getegid());
    close(view->root);
}

int view_open(const struct view *view, const char *path, int flags)
{
    char names[PATH_MAX];
    snprintf(names, sizeof names, "%s", path);
    int fd = fcntl(view->root, F_DUPFD_CLOEXEC, 0);
    char *rest;
    for (char *name = strtok_r(names, "/", &rest), *next; name && fd >= 0; name = next) {
        next = strtok_r(NULL, "/", &rest);
        int folder = fd;
        fd = openat(folder, name,
                    (next ? O_PATH | O_DIRECTORY : flags | O_NONBLOCK) | O_NOFOLLOW | O_CLOEXEC);
        int cause = errno;
        close(folder);
        errno = cause;
    }
    return fd;
}

static bool is_same(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_same_through_proc(const char *path, const struct target *target, const char *entry,
                                 const char *rest)
{
    char through_proc[PATH_MAX + 64];
    snprintf(through_proc, sizeof through_proc, "%s/%s%s", target->proc, entry, rest);
    struct stat ours;
    struct stat theirs;
    return stat(path, &ours) == 0 && stat(through_proc, &theirs) == 0 && is_same(&ours, &theirs);
}

bool shares_path(const struct target *target, const char *path)
{
    return is_same_through_proc(path, target, "root", path);
}

bool shares_mounts(const struct target *target)
{
    return is_same_through_proc("/proc/self/ns/mnt", target, "ns/mnt", "");
}

bool is_same_file(int one, int other)
{
    struct stat ours;
    struct stat theirs;
    return fstat(one, &ours) == 0 && fstat(other, &theirs) == 0 && is_same(&ours, &theirs);
}
