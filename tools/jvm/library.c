#include "jvm/library.h"

#include "cli/message.h"
#include "core/base/arena.h"
#include "jvm/installed.h"
#include "jvm/view.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#define DELETED " (deleted)"

bool library_find(char path[PATH_MAX])
{
    if (installed_path(LIBRARY_STEM ".so", path) ||
        installed_path("../lib/" LIBRARY_STEM ".so", path))
        return true;
    complain("cannot find the agent: " LIBRARY_STEM
             ".so belongs beside the tool, or in ../lib from there");
    return false;
}
bool library_copy(int library, int folder, const char *name)
{
    int copy = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy < 0)
        return false;
    off_t offset = 0;
    ssize_t sent;
    while ((sent = sendfile(copy, library, &offset, 1 << 30)) > 0)
        continue;
    bool copied = sent == 0 && fchmod(copy, 0755) == 0;
    int cause = errno;
    close(copy);
    if (!copied)
        unlinkat(folder, name, 0);
    errno = cause;
    return copied;
}

/* The loader knows a loaded library by its name, so the file need not exist any more. */
bool library_loaded(const struct target *target, struct placement *placement)
{
    placement->folder = -1;
    char *path = placement->path;
    if (!target_mapping(target, "/" LIBRARY_STEM, path))
        return false;
    char *deleted = strstr(path, DELETED);
    if (deleted)
        *deleted = '\0';
    return true;
}

static bool may_hold_code(int fd)
{
    struct statvfs system;
    return fstatvfs(fd, &system) == 0 && !(system.f_flag & ST_NOEXEC);
}

static bool is_same_in_view(const struct view *view, const char *path, int library)
{
    int theirs = view_open(view, path, O_RDONLY);
    if (theirs < 0)
        return false;
    bool same = is_same_file(theirs, library) && may_hold_code(theirs);
    close(theirs);
    return same;
}

static bool copy_into(const struct view *view, const char *folder_path, int library,
                      struct placement *placement)
{
    int folder = view_open(view, folder_path, O_PATH | O_DIRECTORY);
    if (folder < 0)
        return false;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(placement->path, sizeof placement->path, "%s/" LIBRARY_STEM "-%lx%08lx.so",
             folder_path, (long)now.tv_sec, now.tv_nsec);
    if (may_hold_code(folder) && library_copy(library, folder, basename(placement->path)))
        placement->folder = folder;
    else
        close(folder);
    return placement->folder >= 0;
}

static bool place_in_view(const struct view *view, int library, struct placement *placement)
{
    const char *const folders[] = {"/tmp", "/var/tmp", "/dev/shm", view->cwd};
    if (is_same_in_view(view, placement->path, library))
        return true;
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        if (copy_into(view, folders[i], library, placement))
            return true;
    complain("cannot put the agent where the JVM can load it: /tmp, /var/tmp, /dev/shm and %s are "
             "all read-only, full or noexec for it; 'threadtrace inspect' needs no agent",
             view->cwd);
    return false;
}

bool library_place(const struct target *target, struct placement *placement)
{
    placement->folder = -1;
    if (!library_find(placement->path))
        return false;
    int library = open(placement->path, O_RDONLY | O_CLOEXEC);
    if (library < 0) {
        complain("cannot read %s: %s", placement->path, strerror(errno));
        return false;
    }
    struct view view;
    bool placed = view_enter(target, &view);
    if (placed) {
        placed = place_in_view(&view, library, placement);
        view_leave(&view);
    }
    close(library);
    return placed;
}

void library_unplace(struct placement *placement)
{
    if (placement->folder < 0)
        return;
    unlinkat(placement->folder, basename(placement->path), 0);
    close(placement->folder);
    placement->folder = -1;
}
