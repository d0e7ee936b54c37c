#include "record/file/other_runs.h"

#include "core/base/clock.h"
#include "core/base/descriptor.h"
#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/limits/tasks.h"
#include "record/file/paths.h"

#include <sys/file.h>
#include <unistd.h>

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

static bool examine(const char *path, struct label *label, struct stat *status, bool *live)
{
    if (lstat(path, status) != 0 || !S_ISREG(status->st_mode) || status->st_uid != geteuid())
        return false;
    int fd = descriptor_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool ours = label_read(fd, label);
    *live = ours && flock(fd, LOCK_SH | LOCK_NB) != 0; /* without locks, nobody can tell */
    descriptor_close(fd);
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
    struct stat status;
    bool live;
    if (text.cut || !examine(path, &label, &status, &live) || label.run_id == search->current_id ||
        !named_by_pattern(path, search->pattern, &label))
        return;
    struct run *run = run_of(search, &label);
    if (!run)
        return;
    uint64_t written_us =
        ((uint64_t)status.st_mtim.tv_sec * NS_PER_S + (uint64_t)status.st_mtim.tv_nsec) / NS_PER_US;
    if (written_us > run->end_unix_us)
        run->end_unix_us = written_us;
    run->length_us = saturating_sub(run->end_unix_us, label.start_unix_us);
    run->label_flags |= label.flags;
    run->live |= live;
    struct run_file *file = arena_alloc(search->arena, sizeof *file);
    if (!file || !(file->path = arena_strdup(search->arena, path)))
        return;
    file->next = run->files;
    run->files = file;
    if (label.segment >= run->newest_label.segment) {
        run->newest_label = label;
        run->newest_path = file->path;
    }
}

struct run *other_runs_find(const char *pattern, const struct label *current, struct arena *scratch)
{
    const char *slash = strrchr(pattern, '/');
    if (!slash)
        return NULL;
    struct search search = {pattern, slash + 1, current->run_id, .arena = scratch};
    path_expand(pattern, current, search.folder);
    strrchr(search.folder, '/')[1] = '\0';
    folder_each(search.folder, consider, &search);
    return search.runs;
}
