/* Parses what `jfr print --json` makes of a recording: thread starts and ends, and the thread dumps
 * that JFR takes. */
#pragma once

#include "incident/json_walk.h"
#include "incident/scan.h"

#define JFR_EVENTS "jdk.ThreadStart,jdk.ThreadEnd,jdk.ThreadDump,jdk.JVMInformation"

struct jfr_events {
    struct json_walk walk; /* to be fed */
    struct scan *scan;
    struct stack_table *table;
    struct snapshot snapshot; /* until the end, its threads have times in place of ages */
    uint64_t first_unix_us;

    /* The event at hand. */
    char type[32];
    struct instant at;
    struct sighting thread;
    char name[MAX_NAME_BYTES];
    char *dump;
    size_t dump_bytes;
    struct frame_parts frame;
    struct stack_builder builder;
};

/* `events` is zeroed. */
void jfr_events_begin(struct jfr_events *events, struct scan *scan, struct stack_table *table,
                      struct text *error);
void jfr_events_end(struct jfr_events *events);
