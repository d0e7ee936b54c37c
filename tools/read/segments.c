#include "read/segments.h"

#include "core/format/label.h"
#include "core/limits/tasks.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    char folder[PATH_MAX];
    const char *prefix;
    uint64_t run_id;
    uint64_t least_segment, best_segment;
    int best;
};

static void consider(void *context, const char *name)
{
    struct search *search = context;
    if (strncmp(name, search->prefix, strlen(search->prefix)) != 0)
        return;
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s%s", search->folder, name);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct label label;
    if (label_read(fd, &label) && label.run_id == search->run_id &&
        label.segment >= search->least_segment && label.segment < search->best_segment) {
        search->best_segment = label.segment;
        int worse = search->best;
        search->best = fd;
        fd = worse;
    }
    if (fd >= 0)
        close(fd);
}

static int open_segment(const char *path, uint64_t run_id, uint64_t least_segment)
{
    const char *slash = strrchr(path, '/');
    struct search search = {.folder = "./",
                            .prefix = slash ? slash + 1 : path,
                            .run_id = run_id,
                            .least_segment = least_segment,
                            .best_segment = UINT64_MAX,
                            .best = -1};
    if (slash)
        snprintf(search.folder, sizeof search.folder, "%.*s", (int)(search.prefix - path), path);
    folder_each(search.folder, consider, &search);
    return search.best;
}

int segment_open_oldest(const char *path, int fd)
{
    struct label label;
    return label_read(fd, &label) ? open_segment(path, label.run_id, 0) : -1;
}

static bool is_newest(const char *path, int fd)
{
    struct stat named;
    struct stat opened;
    return stat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

int segment_open_next(const char *path, int fd)
{
    struct label label;
    if (is_newest(path, fd) || !label_read(fd, &label))
        return -1;
    int next = open_segment(path, label.run_id, (uint64_t)label.segment + 1);
    struct stat status;
    bool deleted = fstat(fd, &status) == 0 && !status.st_nlink;
    /* When its file is deleted, the agent begins the segment again. */
    return next < 0 && deleted ? open_segment(path, label.run_id, label.segment) : next;
}
