/* Where a run's bytes go: its newest segment, or a FIFO. Functions that can fail return 0 or a
 * negative errno. Only the writer calls them. */
#pragma once

#include "core/base/arena.h"
#include "core/base/descriptor.h"
#include "core/options.h"
#include "record/file/paths.h"

#define SEGMENTS_PER_RUN 4

struct segment {
    struct held_file held;
    uint64_t bytes;
};

struct trace_file {
    char pattern[PATH_MAX];
    char base[PATH_MAX]; /* the path that the user asked for */
    char path[PATH_MAX]; /* the base, or a name beside it if the base is taken */
    const char *taken;   /* why the base is taken, or NULL */
    /* With no `file=`: the temporary folder, and why the trace is there, as a negative errno. */
    char temporary[PATH_MAX];
    int default_fault;
    struct label label;
    uint64_t max_bytes;
    uint32_t keep;
    bool stream, pruned;
    struct segment newest;
    struct segment retiring; /* during a rotation */
    struct {
        uint32_t number;
        uint64_t bytes;
    } older[2 * SEGMENTS_PER_RUN]; /* oldest first */
    size_t older_count;
};

/* Touches no file. */
void trace_file_init(struct trace_file *file, const struct options *options,
                     const struct label *label);
/* Begins a segment, moving an earlier trace aside. */
int trace_file_open(struct trace_file *file, struct arena *scratch);
void trace_file_close(struct trace_file *file);

enum file_health {
    FILE_INTACT,
    FILE_MOVED,     /* renamed, or closed by the program and not to be opened again: what it held is
                       safe */
    FILE_DESTROYED, /* deleted or truncated */
};
enum file_health trace_file_check(struct trace_file *file);

/* Writes all of a frame or, on a file, none of it. */
int trace_file_write(struct trace_file *file, const void *frame, size_t bytes);
/* `label` is the file's own, with changes to the part that is rewritten in place. */
void trace_file_relabel(struct trace_file *file, const struct label *label);

/* The size at which the newest segment should give way to another. */
uint64_t trace_file_segment_bytes(const struct trace_file *file);
/* Writes then go to the next segment, which takes the newest's place only if it is kept. So
 * whenever the JVM is killed, the path has a whole checkpoint. */
int trace_file_begin_rotation(struct trace_file *file);
int trace_file_end_rotation(struct trace_file *file, bool keep);
