#include "incident/scan.h"

#include "cli/message.h"
#include "incident/dump_json.h"
#include "incident/dump_text.h"
#include "incident/hs_err.h"
#include "incident/marks.h"
#include "incident/matching.h"
#include "incident/parse.h"
#include "incident/tidy.h"
#include "incident/wrapper.h"

/* A dump is over once this many lines in a row are no part of it. */
#define MAX_STRAY_LINES 2000

/* Whatever there is to find has one of these within SCAN_LOOK_BACK_BYTES of its beginning. */
static const char *const mark_texts[] = {DUMP_TITLE,
                                         LOG_WARNING,
                                         LOG_ERROR,
                                         HS_ERR_FATAL,
                                         HS_ERR_MEMORY,
                                         "Reference Handler",
                                         "lockedSynchronizers",
                                         "java.lang.Thread.State",
                                         NULL};

struct scan {
    struct incidents *incidents;
    const char *name;
    struct text *error;
    struct incident *previous; /* that of the latest snapshot */
    struct incident *latest;   /* the same, or that of later failures */
    struct instant given_at;   /* see scan_dump_at */

    struct lines_before before;
    struct prefix prefix, json_prefix;
    bool has_broken_json;
    bool in_record, json_in_records;
    bool in_long_line; /* the next line is the rest of one */
    bool in_dump, in_json, in_crash;
    unsigned stray_lines;
    struct dump_text dump;
    struct dump_json json;
    struct hs_err crash;
    struct jvm_log log;
    struct marks marks;
};

struct scan *scan_open(struct incidents *incidents, const char *name, struct text *error)
{
    struct scan *scan = allocated(calloc(1, sizeof *scan));
    scan->incidents = incidents;
    scan->name = name;
    scan->error = error;
    marks_prepare(&scan->marks, mark_texts);
    scan->log.table = &incidents->table;
    return scan;
}

/* Failed starts belong to the JVM of the snapshot that follows them, unless that is a later run. */
static void settle_refusals(struct scan *scan, struct incident *next, uint64_t next_uptime_us)
{
    struct refusals refusals = jvm_log_take(&scan->log);
    if (!refusals.count)
        return;
    struct incident *previous = scan->previous && !scan->previous->crash ? scan->previous : NULL;
    uint64_t uptime_us = refusals.last_uptime_us;
    bool timed = uptime_us && next_uptime_us;
    if (next && previous != next &&
        (timed ? uptime_us > next_uptime_us + UPTIME_SLACK_US : previous != NULL))
        next = NULL;
    if (!next && previous &&
        (!uptime_us || uptime_us + UPTIME_SLACK_US >= previous->listings->prev->at.uptime_us))
        next = previous;
    scan->latest = next ? next : incident_create(scan->incidents, scan->name);
    incident_add_refusals(scan->latest, &refusals);
}

static void add_snapshot(struct scan *scan, struct snapshot *snapshot, struct incident *incident)
{
    if (!scan->error->length && (snapshot->count || snapshot->virtual_threads.count ||
                                 snapshot->crash || snapshot->source == SOURCE(JFR))) {
        if (!incident)
            incident = incident_of(scan->incidents, snapshot, scan->previous, scan->name);
        settle_refusals(scan, incident, snapshot->at.uptime_us);
        incident_add(incident, snapshot, scan->error);
        scan->previous = scan->latest = incident;
    }
    free(snapshot->threads);
}

void scan_add(struct scan *scan, struct snapshot *snapshot)
{
    add_snapshot(scan, snapshot, scan->previous);
}

static void end_json(struct scan *scan)
{
    if (!scan->in_json)
        return;
    scan->in_json = false;
    dump_json_end(&scan->json);
    bool began_a_thread = scan->json.walk.objects && *scan->json.walk.keys[1];
    scan->has_broken_json |=
        scan->json.snapshot.cut && (began_a_thread || scan->json.snapshot.lists_virtual);
    add_snapshot(scan, &scan->json.snapshot, NULL);
}

/* Ends the text dump or the hs_err report, whichever is being read. */
static void end_text(struct scan *scan)
{
    if (scan->in_dump) {
        dump_text_end(&scan->dump);
        if (scan->given_at.unix_us) {
            scan->dump.snapshot.at.unix_us = scan->given_at.unix_us;
            scan->dump.snapshot.at.zoned = scan->given_at.zoned;
        }
        add_snapshot(scan, &scan->dump.snapshot, NULL);
    } else if (scan->in_crash) {
        hs_err_end(&scan->crash);
        if (scan->crash.foreign_system && !scan->error->length)
            text_add(scan->error,
                     "is an hs_err file from %s, and only those from Linux can be read",
                     scan->crash.foreign_system);
        add_snapshot(scan, &scan->crash.snapshot, NULL);
    }
    scan->in_dump = scan->in_crash = false;
    scan->stray_lines = 0;
    *scan->prefix.text = '\0';
}

/* Returns how many of the bytes were the dump's. */
static size_t feed_json(struct scan *scan, const char *text, size_t bytes)
{
    size_t taken = json_walk_feed(&scan->json.walk, text, bytes);
    bool broken = scan->json.walk.state == JSON_BROKEN;
    if (scan->json.walk.state != JSON_GOING)
        end_json(scan);
    return broken && !scan->in_long_line ? 0 : taken;
}

/* Reads each JSON dump that goes on or begins in the line, and returns what is left of it. */
static const char *read_json(struct scan *scan, const char *line, const char *end)
{
    if (scan->in_json) {
        const char *text = scan->in_long_line ? line : prefix_strip(&scan->json_prefix, line);
        size_t taken = feed_json(scan, text, (size_t)(end - text));
        line = taken || text == end ? text + taken : line;
    }
    const char *start, *prefix_end;
    while (!scan->in_json && !scan->error->length && (start = dump_json_start(line, &prefix_end))) {
        prefix_learn(&scan->json_prefix, line, prefix_end);
        dump_json_begin(&scan->json, &scan->incidents->table, start, scan->error);
        scan->in_json = true;
        scan->json_in_records = scan->in_record;
        size_t taken = feed_json(scan, start, (size_t)(end - start));
        line = start + (taken ? taken : 1);
    }
    return line;
}

size_t scan_part_of_line(struct scan *scan, const char *part, size_t bytes)
{
    size_t taken = (size_t)(read_json(scan, part, part + bytes) - part);
    scan->in_long_line |= taken > 0;
    return taken;
}

static bool begin_text(struct scan *scan, const char *line)
{
    struct stack_table *table = &scan->incidents->table;
    const char *crash = hs_err_start(line);
    const char *start = crash ? crash : dump_text_start(line, &scan->before);
    if (!start)
        return false;
    end_text(scan);
    prefix_learn(&scan->prefix, line, start);
    scan->in_crash = crash;
    scan->in_dump = !crash;
    if (crash) {
        hs_err_begin(&scan->crash, table, start);
    } else {
        dump_text_begin(&scan->dump, table, start, &scan->before);
        dump_text_line(&scan->dump, start);
    }
    return true;
}

static void remember(struct lines_before *before, const char *line, const char *end)
{
    memmove(before->ends + 1, before->ends, sizeof before->ends - sizeof before->ends[0]);
    size_t length = (size_t)(end - line);
    length = length < LINE_END_BYTES ? length : LINE_END_BYTES - 1;
    memcpy(before->ends[0], end - length, length + 1);
}

static bool continue_text(struct scan *scan, const char *line)
{
    if (!scan->in_dump && !scan->in_crash)
        return false;
    const char *text = prefix_strip(&scan->prefix, line);
    bool taken = scan->in_dump ? !dump_text_is_another(&scan->dump, text, &scan->before) &&
                                     dump_text_line(&scan->dump, text)
                               : hs_err_line(&scan->crash, text);
    if (*text)
        scan->stray_lines = taken || scan->in_crash ? 0 : scan->stray_lines + 1;
    if (taken && *text)
        *scan->before.ends[0] = *scan->before.ends[1] = *scan->before.ends[2] = '\0';
    if (scan->in_dump ? scan->dump.ended || scan->stray_lines > MAX_STRAY_LINES
                      : scan->crash.section == HS_ERR_ENDED)
        end_text(scan);
    return taken;
}

/* An uptime that has fallen is that of the next run. */
static bool read_log(struct scan *scan, const char *line)
{
    uint64_t uptime_us = jvm_log_uptime_us(line);
    if (uptime_us && uptime_us + UPTIME_SLACK_US < scan->log.refusals.last_uptime_us) {
        end_text(scan);
        settle_refusals(scan, NULL, 0);
        scan->previous = NULL;
    }
    return jvm_log_line(&scan->log, line);
}

static bool read_record(struct scan *scan, const char *line, const char *end)
{
    const char *ignored;
    if (*line != '{' || scan->in_record || (scan->in_json && !scan->json_in_records) ||
        dump_json_start(line, &ignored))
        return false;
    char *text = record_unwrap(line, (size_t)(end - line));
    if (!text)
        return false;
    scan->in_record = true;
    scan_lines(scan, text, strlen(text));
    scan->in_record = false;
    free(text);
    return true;
}

static void read_line(struct scan *scan, const char *line, const char *end)
{
    if (read_record(scan, line, end))
        return;
    if (scan->in_json)
        line = read_json(scan, line, end);
    scan->in_long_line = false;
    /* An error's stack looks like a thread's, so whichever began last has the first pick. */
    if (scan->log.patience && read_log(scan, line))
        return;
    if (scan->in_json || continue_text(scan, line))
        return;
    bool in_report = scan->in_crash && scan->crash.section != HS_ERR_HEADER;
    if (begin_text(scan, line) || (!in_report && !scan->log.patience && read_log(scan, line)))
        return;
    if (!in_report && *line && read_json(scan, line, end) == line)
        remember(&scan->before, line, end);
}

void scan_lines(struct scan *scan, char *lines, size_t bytes)
{
    char following = lines[bytes];
    char *stop = lines + text_tidy(lines, bytes);
    for (char *line = lines, *next; line < stop && !scan->error->length; line = next + 1) {
        next = memchr(line, '\n', (size_t)(stop - line));
        char *end = next = next ? next : stop;
        while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        *end = '\0';
        read_line(scan, scan->in_long_line ? line : skip_blanks(line), end);
    }
    lines[bytes] = following;
}

bool scan_can_skip(const struct scan *scan, const char *lines, size_t bytes)
{
    return !scan->in_dump && !scan->in_json && !scan->in_crash && !scan->log.patience &&
           !marks_occur(&scan->marks, lines, bytes);
}

void scan_dump_at(struct scan *scan, char *lines, size_t bytes, struct instant at)
{
    scan->given_at = at;
    scan_lines(scan, lines, bytes);
    end_text(scan);
}

struct incident *scan_close(struct scan *scan)
{
    end_text(scan);
    end_json(scan);
    settle_refusals(scan, NULL, 0);
    struct incident *latest = scan->latest;
    if (!latest && scan->has_broken_json && !scan->error->length)
        text_add(
            scan->error,
            "is a thread dump whose JSON is cut short or invalid before its first thread ends");
    free(scan);
    return latest;
}
