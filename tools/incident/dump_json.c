#include "incident/dump_json.h"

#include "incident/parse.h"

#define MAX_VALUE_BYTES (1U << 20)

static const char *value_of_key(const char *quote, const char *key, char bracket)
{
    const char *rest = after_start(quote, key);
    rest = rest ? after_start(skip_blanks(rest), ":") : NULL;
    return rest && *skip_blanks(rest) == bracket ? skip_blanks(rest) : NULL;
}

const char *dump_json_start(const char *line, const char **prefix_end)
{
    *prefix_end = line;
    /* Spring Boot 1 gives a bare array. */
    if (*line == '[' && (!line[1] || *skip_blanks(line + 1) == '{'))
        return line;
    for (const char *quote = line; (quote = strstr(quote, "\"thread")); quote++) {
        const char *start = value_of_key(quote, "\"threadDump\"", '{');
        if (start || (start = value_of_key(quote, "\"threads\"", '['))) {
            *prefix_end = line + strcspn(line, "{\"");
            return start;
        }
    }
    return NULL;
}

static void read_frame_field(struct dump_json *dump, const char *key, const char *text,
                             size_t length)
{
    char number[16];
    if (same_word(key, "className"))
        COPY_VALUE(dump->frame.class_name);
    else if (same_word(key, "methodName"))
        COPY_VALUE(dump->frame.method);
    else if (same_word(key, "fileName"))
        COPY_VALUE(dump->frame.file);
    else if (same_word(key, "lineNumber"))
        dump->frame.line =
            after_start(COPY_VALUE(number), "-2") ? -1 : (int32_t)(number_at(number) & INT32_MAX);
}

static void read_thread_field(struct dump_json *dump, const char *key, const char *text,
                              size_t length)
{
    struct sighting *thread = &dump->thread;
    char value[MAX_NAME_BYTES];
    dump->is_fragment |= !dump->snapshot.lists_virtual && same_word(key, "tid");
    if (same_word(key, "stack") || same_word(key, "stackTrace"))
        stack_add(dump->table, &dump->builder, skip_blanks(COPY_VALUE(value)));
    else if (same_word(key, "name") || same_word(key, "threadName"))
        COPY_VALUE(dump->name);
    else if (same_word(key, "tid") || same_word(key, "threadId"))
        thread->java_id = number_at(COPY_VALUE(value));
    else if (same_word(key, "state") || same_word(key, "threadState"))
        thread->state = thread_state_of(COPY_VALUE(value));
    else if (same_word(key, "priority"))
        thread->priority = (uint32_t)number_at(COPY_VALUE(value));
    else if (same_word(key, "daemon"))
        thread->daemon = same_word(COPY_VALUE(value), "true");
    else if (same_word(key, "virtual"))
        thread->is_virtual = same_word(COPY_VALUE(value), "true");
    else if (same_word(key, "lockName") || same_word(key, "waitingOn"))
        dump->thread.waits_on = blocker_key(text, length);
}

static void read_dump_field(struct dump_json *dump, const char *key, const char *text,
                            size_t length)
{
    char value[64];
    if (same_word(key, "processId"))
        dump->snapshot.identity.pid = (uint32_t)number_at(COPY_VALUE(value));
    else if (same_word(key, "time"))
        instant_read_date(&dump->snapshot.at, COPY_VALUE(value));
    else if (same_word(key, "runtimeVersion"))
        dump->snapshot.identity.version = name_keep(dump->table, text, length);
}

static void read_value(void *context, const struct json_walk *walk, const char *text, size_t length)
{
    struct dump_json *dump = context;
    const char *key = json_key(walk, 0), *parent = json_key(walk, 1);
    if (same_word(parent, "stackTrace"))
        read_frame_field(dump, key, text, length);
    else if (same_word(parent, "threads"))
        read_thread_field(dump, key, text, length);
    else if (same_word(parent, "parkBlocker") && same_word(key, "object"))
        dump->thread.waits_on = blocker_key(text, length);
    else if (same_word(parent, "threadDump"))
        read_dump_field(dump, key, text, length);
    else if (same_word(key, "container") && memchr(text, '@', length))
        dump->container = object_key(text, length);
}

static void close_object(void *context, const struct json_walk *walk)
{
    struct dump_json *dump = context;
    struct snapshot *snapshot = &dump->snapshot;
    const char *key = json_key(walk, 0);
    if (same_word(key, "stackTrace")) {
        stack_add_parts(dump->table, &dump->builder, &dump->frame);
    } else if (same_word(key, "threads")) {
        dump->thread.stack = stack_take(dump->table, &dump->builder);
        if (dump->thread.java_id && (snapshot->lists_virtual || dump->thread.state))
            snapshot_add(snapshot, dump->table, dump->thread, dump->name, strlen(dump->name));
        dump->thread = (struct sighting){0};
        *dump->name = '\0';
    } else if (same_word(key, "threadContainers")) {
        for (; dump->container_start < snapshot->count; dump->container_start++)
            snapshot->threads[dump->container_start].container = dump->container;
        dump->container = 0;
    }
}

void dump_json_begin(struct dump_json *dump, struct stack_table *table, const char *start,
                     struct text *error)
{
    memset(dump, 0, offsetof(struct dump_json, builder.frames));
    dump->table = table;
    dump->snapshot.source = SOURCE(THREAD_DUMP);
    dump->snapshot.lists_virtual = *start == '{';
    json_walk_begin(&dump->walk,
                    (struct json_visitor){read_value, close_object, dump, MAX_VALUE_BYTES},
                    *start == '{' ? "threadDump" : "threads", error);
}

void dump_json_end(struct dump_json *dump)
{
    dump->snapshot.whole = dump->walk.state == JSON_DONE && !dump->is_fragment;
    dump->snapshot.cut = !dump->snapshot.whole;
    json_walk_end(&dump->walk);
}
