#include "read/input.h"

#include "cli/message.h"
#include "read/progress.h"
#include "read/segments.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#define FOLLOW_POLL_MS 50
/* A file that no JVM has locked may be a copy on its way. It has ended once it is this still. */
#define FOLLOW_QUIET_SECONDS 2

#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct input {
    struct source source;
    int fd;
    bool is_file, looked_abandoned;
    struct progress progress;
    /* Not gzread, which on a pipe holds back what has arrived until its buffer is full. */
    enum {
        UNSEEN,
        PLAIN,
        GZIP,
        GZIP_BROKEN
    } encoding;
    z_stream gzip;
    uint8_t gzipped[1 << 16];
    size_t peeked, peeked_read;
    uint8_t head[INPUT_PEEK_BYTES];
};

static void switch_to(struct input *input, int fd)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = fd;
    struct stat status;
    input->is_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    progress_expect(&input->progress, input->is_file ? (uint64_t)status.st_size : 0);
}

const char *source_name(const struct source *source)
{
    return strcmp(source->path, "-") != 0 ? source->path : "standard input";
}

static int open_source(const struct source *source, struct text *error)
{
    int fd = strcmp(source->path, "-") != 0 ? open(source->path, O_RDONLY | O_CLOEXEC)
                                            : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) {
        text_add(error, "%s%s", strerror(errno),
                 errno == EACCES ? " (a trace is readable by the JVM's user and root)" : "");
    } else if (isatty(fd)) {
        text_add(error, "is a terminal, not a trace");
        close(fd);
        return -1;
    }
    return fd;
}

struct input *input_open(const struct source *source, struct text *error)
{
    int fd = open_source(source, error);
    if (fd < 0)
        return NULL;
    int oldest = source->all_segments ? segment_open_oldest(source->path, fd) : -1;
    if (oldest >= 0) {
        close(fd);
        fd = oldest;
    }
    struct input *input = allocated(calloc(1, sizeof *input));
    input->source = *source;
    input->fd = -1;
    if (!source->follow)
        progress_begin(&input->progress, source->streams_output);
    switch_to(input, fd);
    return input;
}

void input_close(struct input *input)
{
    progress_clear(&input->progress);
    inflateEnd(&input->gzip);
    close(input->fd);
    free(input);
}

static bool is_being_written(int fd)
{
    if (flock(fd, LOCK_SH | LOCK_NB) != 0)
        return errno == EWOULDBLOCK;
    flock(fd, LOCK_UN);
    return false;
}

/* The bytes before `position`, which change if the file is truncated, even if it grows again. */
static uint64_t bytes_before(int fd, off_t position)
{
    uint64_t bytes = 0;
    return pread(fd, &bytes, sizeof bytes, position - (off_t)sizeof bytes) > 0 ? bytes : 0;
}

static void wait_for_growth(int fd, off_t position)
{
    uint64_t last = bytes_before(fd, position);
    fflush(stdout);
    poll(NULL, 0, FOLLOW_POLL_MS);
    if (bytes_before(fd, position) != last)
        lseek(fd, 0, SEEK_SET);
}

/* At the end of a file: moves on to the next segment or waits a moment. False if the trace ends. */
static bool find_more(struct input *input, bool exited)
{
    const struct source *source = &input->source;
    if (!input->is_file || !(source->follow || source->all_segments))
        return false;
    /* In this order: once the lock is free or a successor exists, the size is final. */
    off_t position = lseek(input->fd, 0, SEEK_CUR);
    bool written = source->follow && position > 0 && is_being_written(input->fd);
    int next = segment_open_next(source->path, input->fd);
    struct stat status = {.st_size = position};
    fstat(input->fd, &status);
    if (status.st_size < position)
        lseek(input->fd, 0, SEEK_SET);
    if (next >= 0 && status.st_size == position)
        switch_to(input, next);
    else if (next >= 0)
        close(next);
    if (next >= 0 || status.st_size != position)
        return true;

    bool quiet = labs(time(NULL) - status.st_mtime) > FOLLOW_QUIET_SECONDS;
    /* An agent that replaces its file holds no lock for a moment, so look twice. */
    bool abandoned = !written && quiet && input->looked_abandoned;
    input->looked_abandoned = !written && quiet;
    if (!source->follow || abandoned || (exited && (!written || quiet)))
        return false;
    wait_for_growth(input->fd, position);
    return true;
}
static ssize_t read_raw(struct input *input, void *buffer, size_t capacity, bool exited)
{
    ssize_t count;
    do {
        if (!input->is_file && input->source.streams_output)
            fflush(stdout); /* the read may block, and what came before it should be seen */
        count = read(input->fd, buffer, capacity);
    } while ((count < 0 && errno == EINTR) || (count == 0 && find_more(input, exited)));
    if (count > 0)
        progress_advance(&input->progress, (uint64_t)count);
    return count;
}

static ssize_t read_gzip(struct input *input, void *buffer, size_t capacity)
{
    z_stream *gzip = &input->gzip;
    gzip->next_out = buffer;
    gzip->avail_out = (uInt)capacity;
    while (gzip->avail_out == capacity && input->encoding == GZIP) {
        int result = inflate(gzip, Z_SYNC_FLUSH);
        if (result == Z_STREAM_END) {
            inflateReset(gzip);
        } else if (result == Z_BUF_ERROR) {
            ssize_t count = read_raw(input, input->gzipped, sizeof input->gzipped, true);
            if (count == 0 && gzip->total_in)
                input->encoding = GZIP_BROKEN;
            if (count <= 0)
                return count;
            gzip->next_in = input->gzipped;
            gzip->avail_in = (uInt)count;
        } else if (result != Z_OK) {
            input->encoding = GZIP_BROKEN;
        }
    }
    return (ssize_t)(capacity - gzip->avail_out);
}

static ssize_t read_first(struct input *input, void *buffer, size_t capacity)
{
    ssize_t count = read_raw(input, input->gzipped, strlen(GZIP_MAGIC), false);
    input->encoding = count > 0 && !memcmp(input->gzipped, GZIP_MAGIC, (size_t)count) &&
                              inflateInit2(&input->gzip, GZIP_WINDOW_BITS) == Z_OK
                          ? GZIP
                          : PLAIN;
    if (input->encoding == GZIP) {
        input->gzip.next_in = input->gzipped;
        input->gzip.avail_in = (uInt)count;
        return read_gzip(input, buffer, capacity);
    }
    if (count > 0)
        memcpy(buffer, input->gzipped, (size_t)count);
    return count;
}

static ssize_t read_decoded(struct input *input, void *buffer, size_t capacity, bool exited)
{
    return input->encoding == UNSEEN  ? read_first(input, buffer, capacity)
           : input->encoding == PLAIN ? read_raw(input, buffer, capacity, exited)
                                      : read_gzip(input, buffer, capacity);
}

size_t input_peek(struct input *input, size_t bytes, const uint8_t **head)
{
    for (ssize_t count = 1; input->peeked < bytes && count > 0;) {
        count = read_decoded(input, input->head + input->peeked, bytes - input->peeked, false);
        input->peeked += count > 0 ? (size_t)count : 0;
    }
    *head = input->head;
    return input->peeked;
}

ssize_t input_read(struct input *input, void *buffer, size_t capacity, bool exited,
                   struct text *error)
{
    size_t held = MIN(input->peeked - input->peeked_read, capacity);
    memcpy(buffer, input->head + input->peeked_read, held);
    input->peeked_read += held;
    ssize_t count = held ? (ssize_t)held : read_decoded(input, buffer, capacity, exited);
    if (count < 0)
        text_add(error, "%s", errno == EISDIR ? "is a folder, not a trace" : strerror(errno));
    return count;
}

bool input_gzip_broken(const struct input *input)
{
    return input->encoding == GZIP_BROKEN;
}
