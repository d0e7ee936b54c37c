/* What a reader should know of the evidence before trusting a report. */
#include "cli/message.h"
#include "core/base/words.h"
#include "render/json.h"
#include "render/report.h"

#include <fnmatch.h>
#include <math.h>

static void add_note(json_t *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));

static void add_note(json_t *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(notes, allocated(json_vsprintf(format, arguments)));
    va_end(arguments);
}

uint64_t report_lost_events(const struct model *model)
{
    return model->loss.dropped + model->loss.unwritten;
}

const char *report_ending(const struct model *model)
{
    static const char *const endings[] = {
        [EXIT_HOW(EXIT)] = "exited",
        [EXIT_HOW(FATAL)] = "died of a fatal error",
        [EXIT_HOW(DETACH)] = "tracing was stopped",
        [EXIT_HOW(ON_FAILURE)] = "ended by onfailure=exit",
    };
    if (!model->exit)
        return model->fate == FATE_RUNNING   ? "still running"
               : model->fate == FATE_UNKNOWN ? "still running or killed"
                                             : "killed";
    return (size_t)model->exit->how < COUNT_OF(endings) ? endings[model->exit->how] : "ended";
}

static bool is_cut(const struct report *report)
{
    return report->trace && report->trace->until_us == report->diagnosis->model->now_us;
}

const char *report_source_name(const struct model *model)
{
    static const char *const names[] = {
        [SOURCE(TRACE)] = "trace",   [SOURCE(PROC)] = "proc",
        [SOURCE(LOG)] = "log",       [SOURCE(THREAD_DUMP)] = "thread-dump",
        [SOURCE(HS_ERR)] = "hs-err", [SOURCE(JFR)] = "jfr",
    };
    return names[(size_t)model->source->type < COUNT_OF(names) ? model->source->type : 0];
}

/* For the sources that may lack a pid, a version or a date. */
static void add_files(const struct report *report, struct text *out)
{
    const struct model *model = report->diagnosis->model;
    const pb_source *source = model->source;
    uint32_t dumps = source->snapshots - (source->type == SOURCE(HS_ERR) && source->snapshots);
    text_add(out, "%sread from ", out->length ? "; " : "");
    if (source->type == SOURCE(THREAD_DUMP))
        text_add(out, "%s thread dump%s", count_words(dumps).text, plural(dumps));
    else if (source->type == SOURCE(HS_ERR))
        text_add(out, "an hs_err file%s", dumps ? " and what was dumped before" : "");
    else
        text_add(out, source->type == SOURCE(JFR) ? "a JFR recording" : "a log");
    if (model->process->start_unix_us) {
        text_add(out, ", up to ");
        text_add_date(out, process_unix_us(model->process, model->now_us), 0);
    }
    if (is_cut(report) || model->exit)
        text_add(out, "; %s", is_cut(report) ? "cut at --until" : report_ending(model));
}

/* JDK 8's JVM has a version of its own: "25.472-b08" is that of Java 1.8.0_472-b08. */
static void add_java_version(const char *jvm_version, struct text *out)
{
    bool jdk8 = fnmatch("25.[1-9]*-b[0-9]*", jvm_version, 0) == 0;
    text_add(out, "%sJava %s%s", out->length ? ", " : "", jdk8 ? "1.8.0_" : "",
             jvm_version + (jdk8 ? strlen("25.") : 0));
}

void report_add_run(const struct report *report, struct text *out)
{
    const struct model *model = report->diagnosis->model;
    const pb_process *process = model->process;
    bool from_files = model_is_from_files(model);
    if (process->pid || !from_files)
        text_add(out, "pid %u", process->pid);
    if (*process->host)
        text_add(out, " on %s", process->host);
    if (*process->jvm_version)
        add_java_version(process->jvm_version, out);
    if (from_files)
        add_files(report, out);
    if (!report->trace || from_files)
        return;
    text_add(out, "; traced for %s from ", duration_words((double)model->now_us / 1e6).text);
    text_add_date(out, process->start_unix_us, 0);
    text_add(out, "; %s", is_cut(report) ? "cut at --until" : report_ending(model));
}

void report_add_cut(const struct report *report, struct text *out)
{
    const struct model *model = report->diagnosis->model;
    if (!is_cut(report))
        return;
    text_add(out, "The trace was cut with --until. This is the state at ");
    text_add_date(out, process_unix_us(model->process, model->now_us), 0);
    text_add(out, ", and leaves out all that came later.");
}

static void add_losses(json_t *notes, const struct model *model)
{
    if (model->loss.dropped)
        add_note(notes, "%s events were lost in the agent, so counts may be off.",
                 count_words(model->loss.dropped).text);
    if (model->loss.unwritten)
        add_note(notes,
                 "%s events were lost on the way to the file; a checkpoint restored the "
                 "counts.",
                 count_words(model->loss.unwritten).text);
    if (model->loss.unnamed)
        add_note(notes, "%s names, stacks or sites did not fit in the agent's tables.",
                 count_words(model->loss.unnamed).text);
    if (model->in_checkpoint)
        add_note(notes, "The trace ends within a checkpoint, so threads may be missing.");
    if (model->out_of_room)
        add_note(notes, "The trace holds more than the tool has room for; the rest is left out.");
}

static void add_reading(json_t *notes, const struct trace *trace)
{
    if (trace->gaps)
        add_note(notes, "Skipped %s damaged bytes in %s place%s; the events there are lost.",
                 count_words(trace->skipped_bytes).text, count_words(trace->gaps).text,
                 plural(trace->gaps));
    if (trace->gzip_broken)
        add_note(notes, "The gzip stream is damaged or cut; only what came before was read.");
    else if (trace->cut_bytes)
        add_note(notes, "Skipped the last %s bytes, which were cut short or are being written.",
                 count_words(trace->cut_bytes).text);
    if (trace->since_us > trace->model->now_us)
        add_note(notes, "The trace ends before --since; this is how it ended.");
    else if (trace->since_us)
        add_note(notes, "Failures, trends and created threads count from --since.");
}

static void add_clock_step(json_t *notes, const pb_process *process)
{
    if (!process->n_clock_step)
        return;
    uint64_t start_unix_us = process->clock_step[process->n_clock_step - 1]->start_unix_us;
    double seconds = ((double)start_unix_us - (double)process->start_unix_us) / 1e6;
    add_note(notes, "The clock was set %s %s while the JVM ran. Each time is as it showed then.",
             duration_words(round(fabs(seconds))).text, seconds < 0 ? "back" : "forward");
}

static void add_unmatched_packages(json_t *notes, const struct diagnosis *diagnosis)
{
    char buffer[REPORT_SENTENCE_BYTES];
    struct text unmatched = text_over(buffer, sizeof buffer);
    code_add_unmatched_packages(diagnosis->sites.code, &unmatched);
    utf8_repair(buffer);
    if (unmatched.length)
        add_note(notes, "Of the packages that were given, no recorded frame is in %s.", buffer);
}

json_t *report_notes(const struct report *report)
{
    const struct model *model = report->diagnosis->model;
    json_t *notes = allocated(json_array());
    add_unmatched_packages(notes, report->diagnosis);
    add_losses(notes, model);
    add_clock_step(notes, model->process);
    if (report->trace)
        add_reading(notes, report->trace);
    if (model->limits && model->limits->n_unsure && model->limits->n_budget)
        add_note(notes, "An hs_err file counts no other process's tasks outside its cgroup, so a "
                        "task limit may be fuller than it looks.");
    if (model->source->untimed)
        add_note(notes, "The dumps do not say when they were taken, so there are no rates.");
    if (model->process->attached)
        add_note(notes, "Tracing began in a running JVM; older threads have no recorded stack.");
    for (uint32_t i = 0; i < model->note_count; i++)
        json_array_append_new(notes, json_text(model->notes[i]));
    return notes;
}
