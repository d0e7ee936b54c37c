#include "record/file/prune.h"

#include "core/base/table.h"
#include "core/base/text.h"
#include "core/limits/tasks.h"
#include "record/file/paths.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct run_file {
    struct run_file *next;
    char *path;
};

struct run {
    uint64_t id, start_unix_us;
    bool failed, live, latest;
    struct run_file *files;
    UT_hash_handle hh;
};

struct search {
    const char *pattern;
    const char *name_pattern; /* its last part */
    uint64_t current_id;
    char folder[PATH_MAX];
    struct run *runs;
    struct arena *arena;
};

static bool named_by_pattern(const char *path, const char *pattern, const struct label *label)
{
    char base[PATH_MAX];
    char of_run[PATH_MAX];
    char of_segment[PATH_MAX];
    path_expand(pattern, label, base);
    path_of_run(base, label, of_run);
    path_of_segment(base, label, of_segment);
    return !strcmp(path, base) || !strcmp(path, of_run) || !strcmp(path, of_segment);
}

static bool examine(const char *path, struct label *label, bool *live)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return false;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool ours = label_read(fd, label);
    *live = ours && flock(fd, LOCK_SH | LOCK_NB) != 0; /* without locks, nobody can tell */
    close(fd);
    return ours;
}

static struct run *run_of(struct search *search, const struct label *label)
{
    struct arena *arena = search->arena;
    uint64_t id = label->run_id;
    struct run *run;
    HASH_FIND(hh, search->runs, &id, sizeof id, run);
    if (!run && (run = arena_alloc(arena, sizeof *run))) {
        run->id = id;
        run->start_unix_us = label->start_unix_us;
        HASH_ADD(hh, search->runs, id, sizeof id, run);
    }
    return run;
}

static void consider(void *context, const char *name)
{
    struct search *search = context;
    if (strncmp(name, search->name_pattern, strcspn(search->name_pattern, "%")) != 0)
        return;
    char path[PATH_MAX];
    struct text text = text_over(path, sizeof path);
    text_add(&text, "%s%s", search->folder, name);
    struct label label;
    bool live;
    if (text.cut || !examine(path, &label, &live) || label.run_id == search->current_id ||
        !named_by_pattern(path, search->pattern, &label))
        return;
    struct run *run = run_of(search, &label);
    if (!run)
        return;
    run->failed |= label.failed != 0;
    run->live |= live;
    struct run_file *file = arena_alloc(search->arena, sizeof *file);
    if (file && (file->path = arena_strdup(search->arena, path))) {
        file->next = run->files;
        run->files = file;
    }
}

static int by_worth(const struct run *a, const struct run *b)
{
    if (a->latest != b->latest)
        return b->latest - a->latest;
    if (a->failed != b->failed)
        return b->failed - a->failed;
    return (b->start_unix_us > a->start_unix_us) - (b->start_unix_us < a->start_unix_us);
}

void prune_earlier_runs(const char *pattern, const struct label *current, uint32_t keep,
                        struct arena *scratch)
{
    const char *slash = strrchr(pattern, '/');
    if (!slash)
        return;
    struct search search = {pattern, slash + 1, current->run_id, .arena = scratch};
    path_expand(pattern, current, search.folder);
    strrchr(search.folder, '/')[1] = '\0';
    folder_each(search.folder, consider, &search);

    /* A run that was killed shows no failure, and is the one that someone will come looking for. */
    struct run *latest = NULL;
    for (struct run *run = search.runs; run; run = run->hh.next)
        if (!run->live && (!latest || run->start_unix_us > latest->start_unix_us))
            latest = run;
    if (!latest)
        return;
    latest->latest = true;
    HASH_SORT(search.runs, by_worth);

    uint32_t seen = 0;
    for (const struct run *run = search.runs; run; run = run->hh.next)
        if (!run->live && ++seen > keep)
            for (const struct run_file *file = run->files; file; file = file->next)
                unlink(file->path);
}
