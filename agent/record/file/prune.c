#include "record/file/prune.h"

#include "core/base/clock.h"
#include "core/base/descriptor.h"
#include "core/base/saturating.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/limits/tasks.h"
#include "record/file/paths.h"

#include <sys/file.h>
#include <unistd.h>

/* A long run lasted more than this, and more than twice the shortest one in the folder. */
#define BRIEF_US 2000000U
/* Past this, length no longer counts, or old runs would keep out every newer one. */
#define FULL_LENGTH_US 60000000U

/* What makes a run worth keeping. The higher bit counts for more. */
enum {
    RUN_BAD = 1, /* it had a failure, or was killed, or crashed */
    RUN_LONG = 2,
};

struct run_file {
    struct run_file *next;
    char *path;
};

struct run {
    uint64_t id, end_unix_us, length_us;
    unsigned label_flags, worth;
    unsigned reserved; /* a higher number puts it ahead of the order of worth */
    bool live;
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
    if (file && (file->path = arena_strdup(search->arena, path))) {
        file->next = run->files;
        run->files = file;
    }
}

static void appraise(struct run *runs)
{
    uint64_t shortest_us = FULL_LENGTH_US;
    for (const struct run *run = runs; run; run = run->hh.next)
        if (!run->live && run->length_us < shortest_us)
            shortest_us = run->length_us;
    for (struct run *run = runs; run; run = run->hh.next) {
        if (run->length_us > FULL_LENGTH_US)
            run->length_us = FULL_LENGTH_US;
        bool is_long = run->length_us == FULL_LENGTH_US ||
                       (run->length_us > BRIEF_US && run->length_us > 2 * shortest_us);
        if (!run->live)
            run->worth =
                (is_long ? RUN_LONG : 0) | (run->label_flags != LABEL_ENDED_WELL ? RUN_BAD : 0);
    }
}

static int descending(uint64_t a, uint64_t b)
{
    return (a < b) - (a > b);
}

static int by_worth(const struct run *a, const struct run *b)
{
    int order = descending(a->reserved, b->reserved);
    order = order ? order : descending(a->worth, b->worth);
    order = order || !a->worth ? order : descending(a->length_us, b->length_us);
    return order ? order : descending(a->end_unix_us, b->end_unix_us);
}

static void reserve_newest(struct run *runs, unsigned worth, unsigned rank)
{
    struct run *newest = NULL;
    for (struct run *run = runs; run; run = run->hh.next)
        if ((run->worth & worth) == worth && (!newest || run->end_unix_us > newest->end_unix_us))
            newest = run;
    if (newest && !newest->reserved)
        newest->reserved = rank;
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
    if (!search.runs)
        return;

    appraise(search.runs);
    HASH_SORT(search.runs, by_worth);
    /* Runs of more worth must not keep out the one that someone will come looking for. */
    search.runs->reserved = 4;
    reserve_newest(search.runs, RUN_LONG, 3);
    reserve_newest(search.runs, RUN_BAD, 2);
    reserve_newest(search.runs, RUN_LONG | RUN_BAD, 1);
    HASH_SORT(search.runs, by_worth);

    uint32_t seen = 0;
    for (const struct run *run = search.runs; run; run = run->hh.next)
        if (!run->live && ++seen > keep)
            for (const struct run_file *file = run->files; file; file = file->next)
                unlink(file->path);
}
