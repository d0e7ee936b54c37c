#include "load/load.h"

#include "cli/message.h"
#include "core/base/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define INDEX_BYTES (64U << 20)

struct run {
    uint64_t id;
    uint32_t segment;
    off_t bytes;
    size_t position; /* in the collection */
    UT_hash_handle hh;
};

struct search {
    struct collection found;
    struct arena *arena;
    struct run *runs;
};

static void append(struct search *search, const char *path)
{
    struct collection *found = &search->found;
    found->paths = allocated(realloc(found->paths, (found->count + 1) * sizeof *found->paths));
    found->paths[found->count++] = allocated(strdup(path));
}

static void keep_newest(struct search *search, const char *path, struct run seen)
{
    struct arena *arena = search->arena;
    struct run *run;
    HASH_FIND(hh, search->runs, &seen.id, sizeof seen.id, run);
    if (!run || !seen.id) {
        run = allocated(arena_alloc(arena, sizeof *run));
        *run = seen;
        run->position = search->found.count;
        HASH_ADD(hh, search->runs, id, sizeof run->id, run);
        append(search, path);
    } else if (seen.segment > run->segment ||
               (seen.segment == run->segment && seen.bytes > run->bytes)) {
        run->segment = seen.segment;
        run->bytes = seen.bytes;
        free(search->found.paths[run->position]);
        search->found.paths[run->position] = allocated(strdup(path));
    }
}

/* False if the file is not a trace. One that is gzipped or damaged has to be decoded to tell. */
static bool consider(struct search *search, const char *path, off_t bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        search->found.incomplete = complain("%s: %s", path, strerror(errno));
        return true;
    }
    struct label label;
    bool labelled = label_read(fd, &label);
    close(fd);
    struct trace trace;
    if (!labelled) {
        if (!trace_read(&(struct trace_request){.source.path = path}, &trace))
            return false;
        label.run_id = trace.model->process->run_id;
        label.segment = trace.first_segment;
        trace_free(&trace);
    }
    keep_newest(search, path,
                (struct run){.id = label.run_id, .segment = label.segment, .bytes = bytes});
    return true;
}

struct file_counts {
    uint64_t traces, others;
};

/* It follows a link to a file, but not one to a folder, which could lead in a circle. */
static void search_tree(struct search *search, const char *folder, struct file_counts *counts)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        search->found.incomplete = complain("%s: %s", folder, strerror(errno));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        if (!strcmp(name, ".") || !strcmp(name, ".."))
            continue;
        char *path;
        allocated(asprintf(&path, "%s%s%s", folder, slash, name) < 0 ? NULL : path);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            search_tree(search, path, counts);
        else if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            ++*(consider(search, path, status.st_size) ? &counts->traces : &counts->others);
        free(path);
    }
    free(entries);
}

static void search_folder(struct search *search, const char *folder)
{
    struct file_counts counts = {0};
    search_tree(search, folder, &counts);
    uint64_t others = counts.others;
    if (!counts.traces)
        search->found.incomplete = complain("%s: no trace in this folder", folder);
    else if (others)
        complain("%s: skipped %s file%s that %s", folder, count_words(others).text, plural(others),
                 others == 1 ? "is not a trace" : "are not traces");
}

/* What is named but is no trace stays in, so that reading it says why. */
struct collection collection_find(char **operands)
{
    struct search search = {.arena = allocated(arena_create(INDEX_BYTES))};
    for (char **operand = operands; *operand; operand++) {
        struct stat status;
        bool exists = strcmp(*operand, "-") != 0 && stat(*operand, &status) == 0;
        if (exists && S_ISDIR(status.st_mode))
            search_folder(&search, *operand);
        else if (!exists || !operands[1] || !S_ISREG(status.st_mode) ||
                 !consider(&search, *operand, status.st_size))
            append(&search, *operand);
    }
    arena_destroy(search.arena);
    return search.found;
}

void collection_free(struct collection *collection)
{
    for (size_t i = 0; i < collection->count; i++)
        free(collection->paths[i]);
    free(collection->paths);
}
