/* Parses a thread dump in JSON: from Thread.dump_to_file, or from Spring's actuator. */
#pragma once

#include "incident/json_walk.h"
#include "incident/snapshot.h"

struct dump_json {
    struct json_walk walk; /* to be fed */
    struct stack_table *table;
    struct snapshot snapshot;
    uint64_t container;
    size_t container_start; /* its first thread */
    bool is_fragment; /* one container's threads, from a dump_to_file that has lost its beginning */
    struct sighting thread;
    char name[MAX_NAME_BYTES];
    struct frame_parts frame;
    struct stack_builder builder;
};

/* The bracket in the line at which a dump may begin, or NULL. `*prefix_end` is set to where the
 * JSON on that line starts. */
const char *dump_json_start(const char *line, const char **prefix_end);

/* `start` is what dump_json_start returned. */
void dump_json_begin(struct dump_json *dump, struct stack_table *table, const char *start,
                     struct text *error);
/* Completes the snapshot. It has no threads if the JSON was no dump after all. */
void dump_json_end(struct dump_json *dump);
