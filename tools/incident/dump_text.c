#include "incident/dump_text.h"

#include "incident/parse.h"

#include <stdio.h>
#include <sys/param.h>

#define DATE_LENGTH (sizeof "2026-03-01 14:02:11" - 1)

static const char *last_word(const char *line)
{
    const char *space = strrchr(line, ' ');
    return space ? space + 1 : line;
}

/* The quote that opens the name in dump_to_file's header, `#21 "main"`; or NULL. */
static const char *numbered_name(const char *line)
{
    if (line[0] != '#' || !is_digit(line[1]))
        return NULL;
    line += 1 + strspn(line + 1, "0123456789");
    return line[0] == ' ' && line[1] == '"' ? line + 1 : NULL;
}

/* Which of the lines is dump_to_file's date, or 0. Its version follows, and then a blank line,
 * which counts as one if it has a prefix. */
static size_t date_line(const struct lines_before *before, struct instant *date)
{
    for (size_t line = 1; line <= 2; line++)
        if (*before->ends[line] && instant_read_date(date, last_word(before->ends[line])))
            return line;
    return 0;
}

const char *dump_text_start(const char *line, const struct lines_before *before)
{
    const char *start = strstr(line, DUMP_TITLE);
    const char *quote = start ? NULL : strchr(line, '"');
    if (!quote)
        return start;
    if ((strstr(quote, " tid=0x") && strstr(quote, " nid=")) ||
        (quote == line && strstr(quote, " Id=")) || strstr(quote, "\" - Thread t@"))
        return quote;
    start = memrchr(line, '#', (size_t)(quote - line));
    struct instant date;
    return start && numbered_name(start) && (start == line || date_line(before, &date)) ? start
                                                                                        : NULL;
}

bool dump_text_is_another(const struct dump_text *dump, const char *line,
                          const struct lines_before *before)
{
    struct instant date;
    return dump->snapshot.lists_virtual && *line == '#' && date_line(before, &date);
}

/* jstack's title has HotSpot's version, as a trace does. */
static void read_title(struct dump_text *dump, const char *line, const struct lines_before *before)
{
    struct snapshot *snapshot = &dump->snapshot;
    const char *version = after(line, "VM (");
    if (version)
        snapshot->identity.version = name_keep(dump->table, version, strcspn(version, " )"));
    const char *date = before->ends[0], *pid = last_word(before->ends[1]);
    if (strlen(date) >= DATE_LENGTH)
        instant_read_date(&snapshot->at, date + strlen(date) - DATE_LENGTH);
    if (!strcmp(pid + strspn(pid, "0123456789"), ":"))
        snapshot->identity.pid = (uint32_t)number_at(pid);
}

void dump_text_begin(struct dump_text *dump, struct stack_table *table, const char *line,
                     const struct lines_before *before)
{
    memset(dump, 0, offsetof(struct dump_text, builder.frames));
    dump->table = table;
    struct snapshot *snapshot = &dump->snapshot;
    snapshot->source = SOURCE(THREAD_DUMP);
    snapshot->lists_virtual = *line == '#';
    size_t date = *line == '#' ? date_line(before, &snapshot->at) : 0;
    if (*line == *DUMP_TITLE) {
        read_title(dump, line, before);
    } else if (date) {
        const char *version = last_word(before->ends[date - 1]);
        snapshot->identity.version = name_keep(table, version, strlen(version));
        snapshot->identity.pid = (uint32_t)number_at(last_word(before->ends[date + 1]));
        dump->titled = true;
    }
}

static void reverse(const struct frame **frames, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const struct frame *first = frames[i];
        frames[i] = frames[count - 1 - i];
        frames[count - 1 - i] = first;
    }
}

static void end_thread(struct dump_text *dump)
{
    struct stack_builder *builder = &dump->builder;
    if (dump->carrier_depth) {
        reverse(builder->frames, dump->carrier_depth);
        reverse(builder->frames + dump->carrier_depth, builder->depth - dump->carrier_depth);
        reverse(builder->frames, builder->depth);
    }
    dump->thread.stack = stack_take(dump->table, builder);
    dump->has_frames |= dump->thread.stack != NULL;
    if (dump->in_thread)
        snapshot_add(&dump->snapshot, dump->table, dump->thread, dump->name, dump->name_length);
    dump->thread = (struct sighting){0};
    dump->in_thread = dump->stack_closed = false;
    dump->carrier_depth = 0;
}

/* Reads one word of what follows the name. The forms of header share no word. */
static void read_field(struct sighting *thread, const char *word)
{
    const char *value;
    if ((value = after_start(word, "#")) || (value = after_start(word, "Id=")) ||
        (value = after_start(word, "t@")))
        thread->java_id = number_at(value);
    else if ((value = after_start(word, "prio=")))
        thread->priority = (uint32_t)number_at(value);
    else if ((value = after_start(word, "cpu=")))
        thread->cpu_us = decimal_at(value, 1000);
    else if ((value = after_start(word, "elapsed=")))
        thread->age_us = MAX(decimal_at(value, 1000000), 1);
    else if ((value = after_start(word, "tid=")))
        thread->address = number_at(value);
    else if ((value = after_start(word, "nid=")) ||
             ((value = after_start(word, "[")) && !thread->address)) /* a carrier has no nid */
        thread->tid = (uint32_t)number_at(value);
    else if (after_start(word, "daemon"))
        thread->daemon = true;
    else if (after_start(word, "virtual"))
        thread->is_virtual = true;
    else if (!thread->state && *word >= 'B' && *word <= 'W')
        thread->state = thread_state_of(word);
}

/* A name may hold quotes, so it ends at the last one. But a ThreadMXBean's header may go on to
 * quote the owner of a lock. */
static bool read_header(struct dump_text *dump, const char *line, const char *open)
{
    const char *close = strrchr(open + 1, '"');
    const char *owner = close && strlen(close) < sizeof "\" Id=1234567890 (suspended)"
                            ? strstr(open, " owned by \"")
                            : NULL;
    if (owner)
        close = memrchr(open + 1, '"', (size_t)(owner - open - 1));
    if (!close)
        return false;
    struct sighting thread = {.java_id = open > line ? number_at(line + 1) : 0};
    for (const char *at = close; *at && at != owner; at++)
        if (*at == ' ')
            read_field(&thread, at + 1);
    if (open > line ? close[1] && !thread.state && !thread.is_virtual
                    : !thread.address && !strstr(close, " Id=") && !strstr(close, " t@"))
        return false;
    end_thread(dump);
    thread.not_java = thread.tid && !thread.java_id && !thread.priority;
    dump->thread = thread;
    dump->in_thread = true;
    dump->name_length = MIN((size_t)(close - open - 1), sizeof dump->name);
    memcpy(dump->name, open + 1, dump->name_length);
    dump->snapshot.at.uptime_us = MAX(dump->snapshot.at.uptime_us, thread.age_us);
    return true;
}

static const char *opening_quote(const struct dump_text *dump, const char *line)
{
    return dump->snapshot.lists_virtual ? numbered_name(line) : *line == '"' ? line : NULL;
}

/* Joins the line to a header that a line break in its name has left unfinished. */
static bool finish_header(struct dump_text *dump, const char *line)
{
    char *header = dump->unfinished;
    size_t length = strlen(header);
    snprintf(header + length, sizeof dump->unfinished - length, "\n%s", line);
    if (!read_header(dump, header, opening_quote(dump, header)))
        return false;
    *header = '\0';
    return true;
}

/* Only the innermost frame waits on anything. */
static void read_lock(struct dump_text *dump, const char *line)
{
    const char *object = dump->builder.depth == 1 ? strchr(line, '<') : NULL;
    if (object && (after_start(line, "- parking") || after_start(line, "- waiting on")))
        dump->thread.waits_on = blocker_key(object, strlen(object));
}

static bool read_stack_line(struct dump_text *dump, const char *line)
{
    const char *rest;
    if ((rest = after_start(line, "at ")))
        return !dump->stack_closed && stack_add(dump->table, &dump->builder, rest);
    if (after_start(line, "- ") || after_start(line, "-\t"))
        read_lock(dump, line);
    else if ((rest = after_start(line, "java.lang.Thread.State:")))
        dump->thread.state = thread_state_of(rest);
    else if (after_start(line, "Mounted virtual thread"))
        dump->carrier_depth = dump->builder.depth;
    else if (!strcmp(line, "..."))
        dump->builder.truncated = true;
    else if (dump->snapshot.lists_virtual && !dump->stack_closed)
        return stack_add(dump->table, &dump->builder, line);
    else
        return after_start(line, "Locked ownable") || after_start(line, "No compile task");
    return true;
}

bool dump_text_line(struct dump_text *dump, const char *line)
{
    if (!*line)
        return true;
    const char *open = opening_quote(dump, line);
    if (open) {
        *dump->unfinished = '\0';
        if (!read_header(dump, line, open))
            snprintf(dump->unfinished, sizeof dump->unfinished, "%s", line);
        return true;
    }
    if (dump->in_thread && read_stack_line(dump, line))
        return true;
    if (after_start(line, DUMP_TITLE) && !dump->titled && !dump->in_thread)
        return dump->titled = true;
    if (after_start(line, "JNI global ref")) {
        dump->snapshot.whole = dump->titled;
        dump->ended = true;
        return true;
    }
    if (*dump->unfinished && finish_header(dump, line))
        return true;
    /* A stack trace that the program logs in the middle of a dump is not this thread's. */
    if (dump->in_thread && (strstr(line, "Exception") || strstr(line, "Error")))
        dump->stack_closed = true;
    return !dump->in_thread && after_start(line, "0x"); /* the list of all threads' addresses */
}

/* Only HotSpot's own dumps have a last line. Of the others, all that can be told is whether the
 * last stack reaches the method in which a thread begins. */
static bool ends_cleanly(const struct dump_text *dump)
{
    const struct stack_builder *builder = &dump->builder;
    const char *root = builder->depth ? builder->frames[builder->depth - 1]->method : "run";
    return !dump->thread.tid &&
           (builder->truncated || !strcmp(root, "run") || !strcmp(root, "main"));
}

void dump_text_end(struct dump_text *dump)
{
    struct snapshot *snapshot = &dump->snapshot;
    bool has_tids = dump->thread.tid;
    if (!dump->ended && dump->thread.not_java) /* which come after all the others */
        snapshot->whole = dump->titled;
    else if (!dump->ended && ends_cleanly(dump))
        snapshot->whole = dump->titled || !snapshot->lists_virtual;
    else if (!dump->ended)
        dump->builder.truncated = true;
    end_thread(dump);
    snapshot->cut = !snapshot->whole;
    if (!dump->titled && !dump->has_frames && !has_tids)
        snapshot->count = snapshot->virtual_threads.count = 0;
}
