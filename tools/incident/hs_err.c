#include "incident/hs_err.h"

#include "cli/message.h"
#include "core/base/text.h"
#include "incident/parse.h"

#include <stdio.h>
#include <sys/param.h>
#include <time.h>

/* In a log, the header is over once this many other lines have followed it. */
#define MAX_STRAY_LINES 20
#define NO_THREAD_MESSAGE "unable to create n"

const char *hs_err_start(const char *line)
{
    const char *start = strstr(line, HS_ERR_FATAL);
    return start ? start : strstr(line, HS_ERR_MEMORY);
}

void hs_err_begin(struct hs_err *report, struct stack_table *table, const char *line)
{
    memset(report, 0, sizeof *report);
    report->table = table;
    report->crash = allocated(arena_alloc(table->arena, sizeof *report->crash));
    report->crash->type = after_start(line, HS_ERR_MEMORY) ? CRASH(NATIVE_MEMORY) : CRASH(FAULT);
    report->snapshot = (struct snapshot){.source = SOURCE(LOG), .crash = report->crash};
    hs_err_limits_begin(&report->limits);
}

static void note_refusal(struct crash *crash, uint32_t kind, uint64_t uptime_us)
{
    crash->refusal = (struct refusal){
        .kind = kind,
        .error = ERROR_NOT_RECORDED,
        .count = crash->refusal.count + 1,
        .last_uptime_us = uptime_us,
    };
}

/* The header's first line names a signal or a failed allocation. A second may say more. */
static void read_reason(struct hs_err *report, const char *text)
{
    struct crash *crash = report->crash;
    const char *end = strstr(text, " at pc=");
    end = end ? end : strstr(text, ", pid=");
    snprintf(report->reason, sizeof report->reason, "%.*s", end ? (int)(end - text) : INT_MAX,
             text);
    if (after_start(text, "Cannot create") && strstr(text, "hread")) {
        crash->type = CRASH(NO_THREAD);
        note_refusal(crash, strstr(text, "GC") ? KIND(GC) : KIND(VM), 0);
    } else if (strstr(text, NO_THREAD_MESSAGE)) {
        crash->type = CRASH(NO_THREAD);
        note_refusal(crash, KIND(JAVA), 0);
    } else if (strstr(text, "OutOfMemory encountered")) {
        crash->type = CRASH(JAVA_MEMORY);
    } else if (after_start(text, "Native memory allocation")) {
        crash->asked_bytes = number_at(text + strcspn(text, "0123456789"));
    }
}

static void read_header(struct hs_err *report, const char *text)
{
    struct identity *identity = &report->snapshot.identity;
    const char *rest;
    if (++report->header_lines == 1 || after_start(text, "fatal error:") ||
        (report->header_lines == 2 && after_start(report->reason, "Internal Error")))
        read_reason(report, text);
    if (report->frame_follows)
        snprintf(report->frame, sizeof report->frame, "%s", skip_blanks(text + 1));
    report->frame_follows = after_start(text, "Problematic frame:");
    if ((rest = after(text, ", pid=")) || (!identity->pid && (rest = after(text, "hs_err_pid"))))
        identity->pid = (uint32_t)number_at(rest);
    if (after_start(text, "JRE version:") && (rest = after(text, "(build ")) && *rest != ')')
        identity->version = name_keep(report->table, rest, strcspn(rest, ")"));
    if (strstr(text, " windows-") || strstr(text, "(os_windows.cpp"))
        report->foreign_system = "Windows";
    else if (strstr(text, " bsd-"))
        report->foreign_system = "macOS or BSD";
}

/* "Sat Jan  2 13:02:46 2027 UTC elapsed time: 6.004074 seconds", or on JDK 8 each part alone. The
 * zone's name is passed over, as the same JVM's thread dumps have none. */
static bool read_time(struct instant *at, const char *line)
{
    const char *date = after_start(line, "Time: "), *elapsed = after_start(line, "elapsed time:");
    if (date)
        elapsed = after(date, "elapsed time:");
    else
        date = after_start(line, "time: ");
    struct tm fields = {.tm_isdst = -1};
    if (date && strptime(date, "%a %b %d %T %Y", &fields) && fields.tm_year > 70)
        at->unix_us = (uint64_t)mktime(&fields) * 1000000;
    if (elapsed)
        at->uptime_us = MAX(decimal_at(elapsed, 1000000), 1);
    return date || elapsed;
}

/* `0x7f.. JavaThread "main" daemon [_thread_in_vm, id=12, stack(0x7f..,0x7f..)]`, or on JDK 8 to 17
 * for the JVM's own `0x7f.. VMThread [stack: 0x7f..,0x7f..] [id=13]`. JDK 8 gives those no name. */
static bool read_thread(struct hs_err *report, const char *line)
{
    line += strspn(line, "=> ");
    const char *type = after_start(line, "0x") ? strchr(line, ' ') : NULL;
    if (!type)
        return false;
    type = skip_blanks(type);
    const char *open = strchr(type, '"'), *close = strrchr(type, '"');
    const char *name = open < close ? open + 1 : type, *rest = open < close ? close : type;
    const char *low = after(rest, "stack"), *high = low ? after(low, ",") : NULL;
    struct sighting thread = {
        .address = number_at(line),
        .tid = (uint32_t)number_at(after(rest, "id=")),
        .daemon = strstr(rest, " daemon "),
        .not_java = !after_start(type, "JavaThread"),
    };
    if (!thread.tid || !high || !strchr(high, ']'))
        return false;
    thread.stack_bytes = saturating_sub(number_at(high), number_at(low + strspn(low, "(: ")));
    snapshot_add(&report->snapshot, report->table, thread, name,
                 open < close ? (size_t)(close - name) : strcspn(name, " "));
    return true;
}

/* "size_t MaxHeapSize = 67108864 {product} {ergonomic}" */
static bool read_flag(struct crash *crash, const char *line)
{
    static const char *const wanted[MAX_CRASH_FLAGS] = {"MaxHeapSize", "InitialHeapSize",
                                                        "ReservedCodeCacheSize", "ThreadStackSize",
                                                        "CompressedClassSpaceSize"};
    const char *name = skip_blanks(line + strcspn(line, " "));
    for (size_t i = 0; i < COUNT_OF(wanted) && crash->flag_count < MAX_CRASH_FLAGS; i++) {
        const char *rest = after_start(name, wanted[i]);
        if (rest && (rest = after_start(skip_blanks(rest), "= ")) && strstr(rest, "product}")) {
            pb_flag *flag = &crash->flags[crash->flag_count++];
            *flag = (pb_flag)PB_INIT(FLAG);
            flag->name = (char *)wanted[i];
            flag->value = (int64_t)number_at(rest);
            return true;
        }
    }
    return false;
}

static bool enter_section(struct hs_err *report, const char *line)
{
    bool banner = after_start(line, "---------------") &&
                  (strstr(line, "S U M M A R Y") || strstr(line, "T H R E A D") ||
                   strstr(line, "P R O C E S S") || strstr(line, "S Y S T E M"));
    if (!banner && report->section == HS_ERR_HEADER)
        return false;
    if (banner)
        report->section = strstr(line, "S Y S T E M") ? HS_ERR_SYSTEM : HS_ERR_PROCESS;
    else if (after_start(line, "Java Threads:"))
        report->section = HS_ERR_THREADS;
    else if (after_start(line, "Dynamic libraries:"))
        report->section = HS_ERR_MAPPINGS;
    else if (after_start(line, "VM state") || after_start(line, "Threads with active compile") ||
             after_start(line, "VM Arguments:"))
        report->section = HS_ERR_PROCESS;
    else if (!strcmp(line, "END."))
        report->section = HS_ERR_ENDED;
    else
        return false;
    report->snapshot.source = SOURCE(HS_ERR);
    return true;
}

/* The JVM keeps its last few exceptions: "Event: 0.243 Thread 0x7f.. Exception <a '...". */
static bool read_process(struct hs_err *report, const char *line)
{
    const char *event = after_start(line, "Event: ");
    if (event && strstr(event, "/OutOfMemoryError'") && strstr(event, NO_THREAD_MESSAGE))
        note_refusal(report->crash, KIND(JAVA), decimal_at(event, 1000000));
    return event || read_time(&report->snapshot.at, line) || read_flag(report->crash, line);
}

bool hs_err_line(struct hs_err *report, const char *line)
{
    if (!*line || enter_section(report, line))
        return true;
    switch (report->section) {
    case HS_ERR_HEADER:
        if (*line == '#' && line[1] && !hs_err_start(line))
            read_header(report, skip_blanks(line + 1));
        else if (*line != '#' && ++report->stray_lines == MAX_STRAY_LINES)
            report->section = HS_ERR_ENDED;
        return *line == '#' && !hs_err_start(line);
    case HS_ERR_THREADS:
        report->snapshot.whole |= after_start(line, "Other Threads:") != NULL;
        return read_thread(report, line);
    case HS_ERR_MAPPINGS:
        return hs_err_limits_mapping(&report->limits, line);
    case HS_ERR_SYSTEM:
        if (after_start(line, "elapsed time:")) /* JDK 8's last line */
            report->section = HS_ERR_ENDED;
        return hs_err_limits_line(&report->limits, line) || read_time(&report->snapshot.at, line);
    default:
        return read_process(report, line);
    }
}

void hs_err_end(struct hs_err *report)
{
    struct snapshot *snapshot = &report->snapshot;
    struct crash *crash = report->crash;
    char text[sizeof report->reason + sizeof report->frame + 8];
    snprintf(text, sizeof text, "%s%s%s", report->reason, *report->frame ? " in " : "",
             report->frame);
    crash->text = name_keep(report->table, text, strlen(text));
    if (snapshot->source != SOURCE(HS_ERR))
        return;
    snapshot->cut = report->section != HS_ERR_ENDED;
    crash->limits = hs_err_limits_end(&report->limits, snapshot->whole ? snapshot->count : 0,
                                      crash->asked_bytes, report->table->arena);
}
