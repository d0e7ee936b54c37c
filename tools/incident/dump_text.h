/* Parses a thread dump in text: from jstack, jcmd Thread.print, kill -3, Thread.dump_to_file or a
 * ThreadMXBean. Lines come without indentation. Other lines may come between them. */
#pragma once

#include "incident/snapshot.h"

#define DUMP_TITLE "Full thread dump"
#define LINES_BEFORE 4
#define LINE_END_BYTES 80

/* The ends of the latest lines that no parser took, the latest first. A dump's pid, date and
 * version come before anything by which it can be known. */
struct lines_before {
    char ends[LINES_BEFORE][LINE_END_BYTES];
};

struct dump_text {
    struct stack_table *table;
    struct snapshot snapshot;
    bool titled, has_frames;
    bool ended; /* its last line has been read */
    bool in_thread, stack_closed;
    struct sighting thread;
    size_t carrier_depth; /* frames of a carrier, which come before its virtual thread's */
    char name[MAX_NAME_BYTES];
    size_t name_length;
    char unfinished[MAX_NAME_BYTES]; /* a header whose name has a line break */
    struct stack_builder builder;
};

/* Where in the line a dump begins, or NULL. A dump that has lost its title begins at a thread. */
const char *dump_text_start(const char *line, const struct lines_before *before);

/* `line` is what dump_text_start returned, and is then to be given to dump_text_line. */
void dump_text_begin(struct dump_text *dump, struct stack_table *table, const char *line,
                     const struct lines_before *before);
/* Whether the line begins the next dump, where this one has no last line to end it. */
bool dump_text_is_another(const struct dump_text *dump, const char *line,
                          const struct lines_before *before);
/* False if the line is no part of the dump. */
bool dump_text_line(struct dump_text *dump, const char *line);
/* Completes the snapshot. It has no threads if the lines were no dump after all. */
void dump_text_end(struct dump_text *dump);
