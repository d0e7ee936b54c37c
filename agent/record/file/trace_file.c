#include "record/file/trace_file.h"

#include "record/file/prune.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#define OPEN_FLAGS (O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
#define SLOW_READER_WAIT_MS 500
#define FIFO_BYTES (1 << 20)

void trace_file_init(struct trace_file *file, const struct options *options,
                     const struct label *label)
{
    *file = (struct trace_file){
        .label = *label, .max_bytes = options->max_bytes, .keep = options->keep};
    path_anchor(options->file, file->pattern);
    const char *folder = getenv("TMPDIR"); /* not later, when the program may be changing it */
    if (!strcmp(options->file, OPTIONS_DEFAULT_FILE))
        snprintf(file->temporary, PATH_MAX, "%s", folder && *folder == '/' ? folder : P_tmpdir);
}

static void segment_close(struct segment *segment)
{
    held_file_close(&segment->held);
    segment->bytes = 0;
}

static int segment_open(struct segment *segment, const char *path, int flags, struct stat *status)
{
    segment->bytes = 0;
    return held_file_take(&segment->held, descriptor_open(path, flags | OPEN_FLAGS), status);
}

/* Creates the segment that is then written to. A lock on it tells other JVMs that it is live. */
static int create(struct trace_file *file, const char *path)
{
    struct stat status;
    int error = segment_open(&file->newest, path, O_RDWR | O_CREAT | O_EXCL, &status);
    if (!error && flock(file->newest.held.fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        segment_close(&file->newest);
        return -EEXIST;
    }
    return error;
}

/* A JVM that is pruning holds a lock for a moment; one that is writing holds it for good. */
static bool locked_by_writer(int fd)
{
    for (int tries = 0; tries < 5; tries++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return false;
        poll(NULL, 0, 2);
    }
    return true;
}

/* Deals with a file that is at the path already: an empty one becomes the newest segment, and an
 * earlier trace is moved aside. Returns why neither can be done, or NULL. */
static const char *clear_the_way(struct trace_file *file)
{
    struct segment found = {0};
    struct stat status;
    int error = segment_open(&found, file->path, O_RDWR, &status);
    if (error)
        return error == -ENOENT ? NULL : error == -ELOOP ? "it is a link" : "it cannot be opened";
    const char *obstacle = NULL;
    struct label earlier;
    char aside[PATH_MAX];
    if (locked_by_writer(found.held.fd) || !held_file_is_at(&found.held, file->path) ||
        !held_file_check(&found.held, &status)) {
        obstacle = "another JVM is writing it";
    } else if (!status.st_size && status.st_nlink == 1 && status.st_uid == geteuid()) {
        fchmod(found.held.fd, 0600);
        file->newest = found;
        return NULL;
    } else if (label_read(found.held.fd, &earlier)) {
        path_of_segment(file->base, &earlier, aside);
        /* The name is in use if this is a copy, or if a kill interrupted a rotation. */
        while (lstat(aside, &status) == 0 && ++earlier.segment)
            path_of_segment(file->base, &earlier, aside);
        if (rename(file->path, aside) != 0)
            obstacle = "it cannot be moved aside";
    } else {
        obstacle = "it is not a trace";
    }
    segment_close(&found);
    return obstacle;
}

/* 0, an errno, or -EEXIST with the reason in `taken`. */
static int claim(struct trace_file *file)
{
    int error = create(file, file->path);
    if (error != -EEXIST)
        return error;
    const char *obstacle = clear_the_way(file);
    if (!obstacle && (file->newest.held.fd || (error = create(file, file->path)) != -EEXIST))
        return file->newest.held.fd ? 0 : error;
    file->taken = obstacle ? obstacle : "another JVM is writing it";
    return -EEXIST;
}

static int open_stream(struct trace_file *file)
{
    struct stat status = {0};
    int error = segment_open(&file->newest, file->path, O_WRONLY, &status);
    if (error)
        return error;
    if (S_ISREG(status.st_mode)) {
        error = -EEXIST; /* swapped since it was looked at */
    } else if (S_ISFIFO(status.st_mode)) {
        fcntl(file->newest.held.fd, F_SETPIPE_SZ, FIFO_BYTES);
        if (flock(file->newest.held.fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            error = -EBUSY; /* two JVMs' frames would be mixed */
    }
    if (error)
        segment_close(&file->newest);
    return error;
}

static void name_files(struct trace_file *file)
{
    struct stat status;
    path_expand(file->pattern, &file->label, file->base);
    size_t length = strlen(file->pattern);
    bool slash = file->pattern[length - 1] == '/';
    if (slash || (stat(file->base, &status) == 0 && S_ISDIR(status.st_mode))) {
        snprintf(file->pattern + length, PATH_MAX - length, "%s%s", slash ? "" : "/",
                 OPTIONS_DEFAULT_FILE);
        path_expand(file->pattern, &file->label, file->base);
    }
    memcpy(file->path, file->base, PATH_MAX);
}

static int open_newest(struct trace_file *file)
{
    char own_name[PATH_MAX];
    path_of_run(file->base, &file->label, own_name);
    if (path_planted(own_name))
        return -ELOOP;
    if (path_planted(file->path)) {
        file->taken = "another user put a link or a FIFO there";
    } else {
        struct stat status;
        file->stream = lstat(file->path, &status) == 0 &&
                       (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
        int error = file->stream ? open_stream(file) : claim(file);
        if (error != -EEXIST)
            return error;
    }
    file->stream = false;
    memcpy(file->path, own_name, PATH_MAX);
    return claim(file);
}

/* Changes nothing unless it works. */
static bool open_by_default_in(struct trace_file *file, const char *folder)
{
    struct trace_file moved = *file;
    path_in_folder(folder, OPTIONS_DEFAULT_FILE, moved.pattern);
    name_files(&moved);
    if (open_newest(&moved) != 0)
        return false;
    *file = moved;
    return true;
}

int trace_file_open(struct trace_file *file, struct arena *scratch)
{
    if (!*file->base)
        name_files(file);
    int error = open_newest(file);
    bool refused = error && error != -EMFILE && error != -ENFILE;
    if (refused && *file->temporary && !file->pruned &&
        (open_by_default_in(file, file->temporary) || open_by_default_in(file, P_tmpdir))) {
        file->default_fault = error;
        error = 0;
    }
    if (!file->pruned && !file->stream && (!error || error == -ENOSPC || error == -EDQUOT))
        prune_earlier_runs(file->pattern, &file->label, file->keep, scratch);
    file->pruned |= !error;
    return error;
}

void trace_file_close(struct trace_file *file)
{
    file->label.segment += file->newest.bytes > 0;
    segment_close(&file->newest);
}

/* Whether the newest segment is open. If the program has closed it, it is opened again. */
static bool hold_newest(struct trace_file *file, struct stat *status)
{
    struct segment *newest = &file->newest;
    if (held_file_check(&newest->held, status))
        return true;
    struct segment again;
    if (file->stream || !held_file_is_at(&newest->held, file->path) ||
        segment_open(&again, file->path, O_RDWR, status) != 0)
        return false;
    if (status->st_ino != newest->held.inode || locked_by_writer(again.held.fd)) {
        segment_close(&again);
        return false;
    }
    newest->held = again.held;
    return true;
}

enum file_health trace_file_check(struct trace_file *file)
{
    struct stat status;
    if (!hold_newest(file, &status))
        return FILE_MOVED;
    if (file->stream)
        return FILE_INTACT;
    if (!status.st_nlink || (uint64_t)status.st_size < file->newest.bytes)
        return FILE_DESTROYED;
    errno = ENOENT; /* any other error says nothing about where it is */
    return held_file_is_at(&file->newest.held, file->path) || errno != ENOENT ? FILE_INTACT
                                                                              : FILE_MOVED;
}

static void segment_path(const struct trace_file *file, uint32_t number, char path[PATH_MAX])
{
    struct label label = file->label;
    label.segment = number;
    path_of_segment(file->base, &label, path);
}

static void remove_oldest(struct trace_file *file)
{
    char path[PATH_MAX];
    segment_path(file, file->older[0].number, path);
    unlink(path);
    memmove(file->older, file->older + 1, --file->older_count * sizeof *file->older);
}

static void make_room(struct trace_file *file, uint64_t bytes)
{
    bytes += file->newest.bytes + file->retiring.bytes;
    for (size_t i = 0; i < file->older_count; i++)
        bytes += file->older[i].bytes;
    while (bytes > file->max_bytes && file->older_count) {
        bytes -= file->older[0].bytes;
        remove_oldest(file);
    }
}

static int write_all(struct trace_file *file, const char *data, size_t bytes)
{
    struct segment *segment = &file->newest;
    for (size_t done = 0; done < bytes;) {
        if (!hold_newest(file, &(struct stat){0}))
            return -EBADF;
        ssize_t written = file->stream ? write(segment->held.fd, data + done, bytes - done)
                                       : pwrite(segment->held.fd, data + done, bytes - done,
                                                (off_t)(segment->bytes + done));
        int error = written < 0 ? errno : EIO;
        struct pollfd out = {.fd = segment->held.fd, .events = POLLOUT};
        if (written > 0) {
            done += (size_t)written;
        } else if (error != EINTR && (error != EAGAIN || poll(&out, 1, SLOW_READER_WAIT_MS) < 1)) {
            if (done && !file->stream && hold_newest(file, &(struct stat){0}))
                (void)!ftruncate(segment->held.fd, (off_t)segment->bytes);
            return -error;
        }
    }
    segment->bytes += bytes;
    return 0;
}

int trace_file_write(struct trace_file *file, const void *frame, size_t bytes)
{
    make_room(file, bytes + sizeof file->label);
    int error = 0;
    if (!file->newest.bytes)
        error = write_all(file, (const char *)&file->label, sizeof file->label);
    if (!error)
        error = write_all(file, frame, bytes);
    if (error == -EPIPE)
        trace_file_close(file); /* the next reader needs a label of its own */
    return error;
}

void trace_file_relabel(struct trace_file *file, const struct label *label)
{
    if (!memcmp(&file->label, label, sizeof *label))
        return;
    file->label = *label;
    if (file->newest.bytes && !file->stream && hold_newest(file, &(struct stat){0}))
        label_rewrite(file->newest.held.fd, label);
}

uint64_t trace_file_segment_bytes(const struct trace_file *file)
{
    uint64_t bytes = file->max_bytes / SEGMENTS_PER_RUN;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur / 2 < bytes)
        bytes = limit.rlim_cur / 2;
    return file->stream ? UINT64_MAX : bytes;
}

int trace_file_begin_rotation(struct trace_file *file)
{
    char path[PATH_MAX];
    segment_path(file, file->label.segment + 1, path);
    struct segment current = file->newest;
    int error = create(file, path);
    if (error) {
        file->newest = current;
        return error;
    }
    file->retiring = current;
    file->label.segment++;
    return 0;
}

static int swap_names(struct trace_file *file, const char *next)
{
    char retired[PATH_MAX];
    segment_path(file, file->label.segment - 1, retired);
    /* With a hard link, the path never stands empty. Some file systems have none. */
    if (link(file->path, retired) != 0 && rename(file->path, retired) != 0)
        return -errno;
    return rename(next, file->path) == 0 ? 0 : -errno;
}

int trace_file_end_rotation(struct trace_file *file, bool keep)
{
    char next[PATH_MAX];
    segment_path(file, file->label.segment, next);
    int error = keep ? swap_names(file, next) : 0;
    if (!keep || error) {
        unlink(next);
        segment_close(&file->newest);
        file->newest = file->retiring;
        file->retiring = (struct segment){0};
        file->label.segment--;
        return error;
    }
    if (file->older_count == COUNT_OF(file->older))
        remove_oldest(file);
    file->older[file->older_count].number = file->label.segment - 1;
    file->older[file->older_count++].bytes = file->retiring.bytes;
    segment_close(&file->retiring);
    return 0;
}
