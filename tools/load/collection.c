#include "load/load.h"

#include "cli/message.h"
#include "core/base/words.h"
#include "incident/files.h"
#include "incident/matching.h"
#include "incident/replay.h"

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

struct opened_run {
    struct input *pipe;
    struct incident *incident;
};

struct names {
    char **all;
    size_t count;
};

struct search {
    struct collection found;
    struct arena *arena;
    struct run *runs;
    struct names incident_files;
};

static const char *add_name(struct names *names, const char *name)
{
    names->all = allocated(realloc(names->all, (names->count + 1) * sizeof *names->all));
    return names->all[names->count++] = allocated(strdup(name));
}

static void append(struct search *search, const char *path, struct opened_run opened)
{
    struct collection *found = &search->found;
    struct names paths = {found->paths, found->count};
    found->opened = allocated(realloc(found->opened, (found->count + 1) * sizeof opened));
    found->opened[found->count++] = opened;
    add_name(&paths, path);
    found->paths = paths.all;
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
        append(search, path, (struct opened_run){0});
    } else if (seen.segment > run->segment ||
               (seen.segment == run->segment && seen.bytes > run->bytes)) {
        run->segment = seen.segment;
        run->bytes = seen.bytes;
        free(search->found.paths[run->position]);
        search->found.paths[run->position] = allocated(strdup(path));
    }
}

/* A trace that is gzipped or damaged has to be decoded to tell which run it is. */
static bool add_trace(struct search *search, const char *path, struct input *input, off_t bytes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct label label;
    bool labelled = label_read(fd, &label);
    if (fd >= 0)
        close(fd);
    struct trace trace;
    if (!labelled) {
        if (!trace_read(&(struct trace_request){.source.path = path, .input = input}, &trace))
            return false;
        label.run_id = trace.model->process->run_id;
        label.segment = trace.first_segment;
        trace_free(&trace);
    }
    keep_newest(search, path,
                (struct run){.id = label.run_id, .segment = label.segment, .bytes = bytes});
    return true;
}

/* NULL once it has complained. */
static struct input *open_input(struct search *search, const struct source *source)
{
    char buffer[sizeof((struct trace){0}).error];
    struct text error = text_over(buffer, sizeof buffer);
    struct input *input = input_open(source, &error);
    if (!input)
        search->found.incomplete = complain("%s: %s", source_name(source), buffer);
    return input;
}

/* False if the file has nothing on threads, which is a fault only if it was asked for by name. */
static bool add_incident(struct search *search, const char *path, struct input *input, bool named)
{
    char buffer[sizeof((struct trace){0}).error];
    struct text error = text_over(buffer, sizeof buffer);
    if (!search->found.incidents)
        search->found.incidents = incidents_create();
    const char *name = add_name(&search->incident_files, path);
    enum file_finding finding = incidents_read(search->found.incidents, input, name, &error);
    if (finding == FILE_IRRELEVANT && !named)
        free(search->incident_files.all[--search->incident_files.count]);
    else if (finding != FILE_READ)
        search->found.incomplete = complain("%s: %s", path, buffer);
    return finding != FILE_IRRELEVANT;
}

struct folder_search {
    bool for_traces; /* else for the other files that can be read */
    uint64_t taken, left;
};

static void consider(struct search *search, const char *path, off_t bytes,
                     struct folder_search *folder)
{
    struct input *input = open_input(search, &(struct source){.path = path});
    bool taken = !input;
    if (input && input_is_incident(input) != folder->for_traces)
        taken = folder->for_traces ? add_trace(search, path, input, bytes)
                                   : add_incident(search, path, input, false);
    if (input)
        input_close(input);
    ++*(taken ? &folder->taken : &folder->left);
}

/* It follows a link to a file, but not one to a folder, which could lead in a circle. */
static void search_tree(struct search *search, const char *folder, struct folder_search *counts)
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
            consider(search, path, status.st_size, counts);
        free(path);
    }
    free(entries);
}

static void search_folder(struct search *search, const char *folder)
{
    struct folder_search counts = {.for_traces = true};
    search_tree(search, folder, &counts);
    if (!counts.taken && counts.left) {
        counts = (struct folder_search){.for_traces = false};
        search_tree(search, folder, &counts);
    }
    uint64_t left = counts.left;
    if (!counts.taken)
        search->found.incomplete = complain("%s: no trace in this folder, nor any dump", folder);
    else if (left && counts.for_traces)
        complain("%s: skipped %s file%s that %s", folder, count_words(left).text, plural(left),
                 left == 1 ? "is not a trace" : "are not traces");
    else if (left)
        complain("%s: skipped %s file%s with nothing on threads", folder, count_words(left).text,
                 plural(left));
}

/* What is named but is no trace stays in, so that reading it says why. */
static void add_named(struct search *search, const char *path, const struct stat *file)
{
    struct source source = {.path = path};
    struct input *input = open_input(search, &source);
    if (!input)
        return;
    if (input_is_incident(input)) {
        add_incident(search, source_name(&source), input, true);
    } else if (!file) {
        append(search, path, (struct opened_run){.pipe = input});
        return;
    } else if (!add_trace(search, path, input, file->st_size)) {
        append(search, path, (struct opened_run){0});
    }
    input_close(input);
}

static void append_incidents(struct search *search)
{
    struct collection *found = &search->found;
    if (found->incidents)
        incidents_join_logs(found->incidents);
    for (struct incident *each = found->incidents ? found->incidents->all : NULL; each;
         each = each->next) {
        if (each->ends_a_file)
            append(search, each->name, (struct opened_run){.incident = each});
        else
            complain("%s: left out a run before its last", each->name);
    }
    found->file_count = found->count + search->incident_files.count;
    found->paths = allocated(realloc(found->paths, (found->file_count + 1) * sizeof *found->paths));
    for (size_t i = 0; i < search->incident_files.count; i++)
        found->paths[found->count + i] = search->incident_files.all[i];
    free(search->incident_files.all);
}

struct collection collection_find(char **operands)
{
    struct search search = {.arena = allocated(arena_create(INDEX_BYTES))};
    for (char **operand = operands; *operand; operand++) {
        struct stat status;
        bool exists = strcmp(*operand, "-") != 0 && stat(*operand, &status) == 0;
        if (exists && S_ISDIR(status.st_mode))
            search_folder(&search, *operand);
        else if (!operands[1] || (!exists && strcmp(*operand, "-") != 0))
            append(&search, *operand, (struct opened_run){0});
        else
            add_named(&search, *operand, exists && S_ISREG(status.st_mode) ? &status : NULL);
    }
    append_incidents(&search);
    arena_destroy(search.arena);
    return search.found;
}

void collection_select(const struct collection *collection, size_t run,
                       struct trace_request *request)
{
    const struct opened_run *opened = &collection->opened[run];
    request->source.path = collection->paths[run];
    request->input = opened->pipe;
    request->events =
        (struct event_source){opened->incident ? incident_replay : NULL, opened->incident};
}

void collection_free(struct collection *collection)
{
    for (size_t i = 0; i < collection->count; i++)
        if (collection->opened[i].pipe)
            input_close(collection->opened[i].pipe);
    for (size_t i = 0; i < collection->file_count; i++)
        free(collection->paths[i]);
    free(collection->paths);
    free(collection->opened);
    incidents_free(collection->incidents);
}
