#include "read/runs.h"

#include "cli/message.h"
#include "core/base/text.h"
#include "core/format/label.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

struct segment {
    const char *path;
    struct label label;
};

/* The glob also matches the suffix of a trace that was moved aside. */
static void add_glob(struct text *out, const char *pattern)
{
    for (const char *at = pattern; *at; at++) {
        bool varies = at[0] == '%' && (at[1] == 'p' || at[1] == 't');
        at += varies || (at[0] == '%' && at[1] == '%');
        text_add(out, "%s%c", strchr("*?[\\", *at) ? "\\" : "", varies ? '*' : *at);
    }
    text_add(out, "*");
}

static bool read_segment(const char *path, struct segment *segment)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return false;
    segment->path = path;
    bool labelled = label_read(fd, &segment->label);
    close(fd);
    return labelled;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_run_then_newest(const void *left, const void *right)
{
    const struct label *a = &((const struct segment *)left)->label;
    const struct label *b = &((const struct segment *)right)->label;
    if (a->start_unix_us != b->start_unix_us)
        return COMPARE(a->start_unix_us, b->start_unix_us);
    return a->run_id != b->run_id ? COMPARE(a->run_id, b->run_id) : COMPARE(b->segment, a->segment);
}

char **runs_find(const char *pattern, uint64_t since_unix_us, size_t *count)
{
    char buffer[2 * PATH_MAX];
    struct text wildcard = text_over(buffer, sizeof buffer);
    add_glob(&wildcard, pattern);
    glob_t matches = {0};
    glob(buffer, GLOB_NOSORT, NULL, &matches);

    struct segment *segments = allocated(calloc(matches.gl_pathc + 1, sizeof *segments));
    size_t found = 0;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        if (read_segment(matches.gl_pathv[i], &segments[found]) &&
            segments[found].label.start_unix_us >= since_unix_us)
            found++;
    qsort(segments, found, sizeof *segments, by_run_then_newest);

    char **paths = allocated(calloc(found + 1, sizeof *paths));
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (!i || segments[i].label.run_id != segments[i - 1].label.run_id)
            paths[(*count)++] = allocated(strdup(segments[i].path));
    free(segments);
    globfree(&matches);
    return paths;
}
