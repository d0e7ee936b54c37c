#include "incident/jfr_events.h"

#include "cli/message.h"
#include "incident/parse.h"

#include <stdio.h>
#include <sys/param.h>

/* A whole thread dump is one value. */
#define MAX_VALUE_BYTES (256U << 20)

/* A recording names no source file, so it is taken to be that of the top-level class. */
static void add_frame(struct jfr_events *events)
{
    struct frame_parts *frame = &events->frame;
    for (char *slash = frame->class_name; (slash = strchr(slash, '/'));)
        *slash = is_digit(slash[1]) ? '\0' : '.';
    const char *dot = strrchr(frame->class_name, '.');
    const char *simple = dot ? dot + 1 : frame->class_name;
    if (frame->line > 0)
        snprintf(frame->file, sizeof frame->file, "%.*s.java", (int)MIN(strcspn(simple, "$"), 200),
                 simple);
    stack_add_parts(events->table, &events->builder, frame);
}

static void read_frame_field(struct jfr_events *events, const struct json_walk *walk,
                             const char *text, size_t length)
{
    const char *key = json_key(walk, 0), *parent = json_key(walk, 1);
    char value[16];
    if (same_word(key, "name") && same_word(parent, "method"))
        COPY_VALUE(events->frame.method);
    else if (same_word(key, "name") && same_word(parent, "type") &&
             same_word(json_key(walk, 2), "method"))
        COPY_VALUE(events->frame.class_name);
    else if (same_word(key, "lineNumber") && !events->frame.line)
        events->frame.line = (int32_t)MIN(number_at(COPY_VALUE(value)), INT32_MAX);
    else if (same_word(key, "type") && same_word(parent, "frames") &&
             same_word(COPY_VALUE(value), "Native"))
        events->frame.line = -1;
    else if (same_word(key, "truncated"))
        events->builder.truncated = true;
}

static void read_thread_field(struct jfr_events *events, const char *key, const char *text,
                              size_t length)
{
    char value[32];
    if (same_word(key, "javaName") || (same_word(key, "osName") && !*events->name))
        COPY_VALUE(events->name);
    else if (same_word(key, "javaThreadId"))
        events->thread.java_id = number_at(COPY_VALUE(value));
    else if (same_word(key, "osThreadId"))
        events->thread.tid = (uint32_t)number_at(COPY_VALUE(value));
}

/* JVMInformation also has the command line, which is not read. */
static void read_event_field(struct jfr_events *events, const char *key, const char *text,
                             size_t length)
{
    char value[512];
    const char *version;
    if (same_word(key, "startTime")) {
        instant_read_date(&events->at, COPY_VALUE(value));
    } else if (same_word(key, "pid")) {
        events->snapshot.identity.pid = (uint32_t)number_at(COPY_VALUE(value));
    } else if (same_word(key, "jvmVersion") && (version = after(COPY_VALUE(value), "), built"))) {
        const char *open = memrchr(value, '(', (size_t)(version - value));
        if (open)
            events->snapshot.identity.version =
                name_keep(events->table, open + 1, strcspn(open + 1, ")"));
    } else if (same_word(key, "result") && !events->dump) {
        events->dump = copy_cut(allocated(malloc(length + 1)), length + 1, text, length);
        events->dump_bytes = length;
    }
}

static void read_value(void *context, const struct json_walk *walk, const char *text, size_t length)
{
    struct jfr_events *events = context;
    const char *key = json_key(walk, 0), *parent = json_key(walk, 1);
    char value[32];
    if (same_word(parent, "events") && same_word(key, "type"))
        COPY_VALUE(events->type);
    else if (same_word(parent, "values"))
        read_event_field(events, key, text, length);
    else if (same_word(parent, "thread"))
        read_thread_field(events, key, text, length);
    else if (same_word(parent, "parentThread") && same_word(key, "osThreadId"))
        events->thread.parent_tid = (uint32_t)number_at(COPY_VALUE(value));
    else
        read_frame_field(events, walk, text, length);
}

static void end_event(struct jfr_events *events)
{
    struct snapshot *snapshot = &events->snapshot;
    uint64_t unix_us = events->at.unix_us;
    bool start = same_word(events->type, "jdk.ThreadStart");
    const struct stack *stack = stack_take(events->table, &events->builder);
    if (unix_us && (start || same_word(events->type, "jdk.ThreadEnd"))) {
        events->thread.creation_stack = start ? stack : NULL;
        *(start ? &events->thread.age_us : &events->thread.ended_ago_us) = unix_us;
        if (events->thread.java_id || events->thread.tid)
            snapshot_add(snapshot, events->table, events->thread, events->name,
                         strlen(events->name));
    } else if (events->dump) {
        scan_dump_at(events->scan, events->dump, events->dump_bytes, events->at);
    }
    if (unix_us > snapshot->at.unix_us)
        snapshot->at = events->at;
    if (unix_us && (!events->first_unix_us || unix_us < events->first_unix_us))
        events->first_unix_us = unix_us;
    free(events->dump);
    events->dump = NULL;
    events->at = (struct instant){0};
    events->thread = (struct sighting){0};
    *events->type = *events->name = '\0';
}

static void close_object(void *context, const struct json_walk *walk)
{
    if (same_word(json_key(walk, 0), "frames"))
        add_frame(context);
    else if (same_word(json_key(walk, 0), "events"))
        end_event(context);
}

void jfr_events_begin(struct jfr_events *events, struct scan *scan, struct stack_table *table,
                      struct text *error)
{
    events->scan = scan;
    events->table = table;
    events->snapshot.source = SOURCE(JFR);
    json_walk_begin(&events->walk,
                    (struct json_visitor){read_value, close_object, events, MAX_VALUE_BYTES}, "",
                    error);
}

static void make_age(uint64_t *time_us, uint64_t end_unix_us)
{
    if (*time_us)
        *time_us = MAX(end_unix_us - *time_us, 1);
}

/* The recording is a snapshot at its end, of the threads that it saw start or end. An empty one
 * marks its beginning. */
void jfr_events_end(struct jfr_events *events)
{
    struct snapshot *snapshot = &events->snapshot;
    snapshot->cut = events->walk.state != JSON_DONE;
    json_walk_end(&events->walk);
    free(events->dump);
    if (!events->first_unix_us)
        return;
    for (size_t i = 0; i < snapshot->count; i++) {
        make_age(&snapshot->threads[i].age_us, snapshot->at.unix_us);
        make_age(&snapshot->threads[i].ended_ago_us, snapshot->at.unix_us);
    }
    struct snapshot beginning = {.source = SOURCE(JFR),
                                 .identity = snapshot->identity,
                                 .at = {.unix_us = events->first_unix_us, .zoned = true}};
    scan_add(events->scan, &beginning);
    scan_add(events->scan, snapshot);
}
