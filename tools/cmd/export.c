/* `export`: a trace in the formats of browsers, profile viewers and Prometheus. */
#include "cli/message.h"
#include "cli/output.h"
#include "cli/verb.h"
#include "core/explain/metrics.h"
#include "load/load.h"
#include "render/branches.h"
#include "render/chrome.h"
#include "render/html.h"

#define FORMAT_NAMES "html, folded, chrome or prometheus"

enum {
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_ALIVE,
    OPTION_PACKAGES,
    OPTION_SINCE,
    OPTION_UNTIL,
};

struct job {
    struct trace_request request;
    const char *packages;
    bool alive_only;
    struct trace trace;
    struct arena *scratch;
};

/* `how` is diagnose or diagnose_now. NULL once it has complained. */
static const struct diagnosis *load(struct job *job, __typeof__(diagnose) how)
{
    if (!trace_load(&job->request, &job->trace))
        return NULL;
    const struct diagnosis *diagnosis =
        allocated(how(job->trace.model, job->packages, job->scratch));
    char buffer[REPORT_SENTENCE_BYTES];
    struct text unmatched = text_over(buffer, sizeof buffer);
    code_add_unmatched_packages(diagnosis->sites.code, &unmatched);
    if (job->packages && unmatched.length)
        complain("--packages: no recorded frame is in %s", buffer);
    return diagnosis;
}

static bool export_html(struct job *job)
{
    struct html_watch *watch = html_watch(&job->request.hooks);
    const struct diagnosis *diagnosis = load(job, diagnose);
    if (diagnosis)
        html_print(&(struct report){.diagnosis = diagnosis, .trace = &job->trace}, watch);
    html_watch_free(watch);
    return diagnosis;
}

static bool export_folded(struct job *job)
{
    const struct diagnosis *diagnosis = load(job, diagnose);
    if (diagnosis)
        branches_print_folded(diagnosis, &job->request, job->alive_only);
    return diagnosis;
}

static bool export_chrome(struct job *job)
{
    return chrome_export(job->request);
}

static bool export_prometheus(struct job *job)
{
    const struct diagnosis *diagnosis = load(job, diagnose_now);
    if (!diagnosis)
        return false;
    char buffer[METRICS_MAX_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    metrics_format(diagnosis, &text);
    fputs(buffer, stdout);
    return true;
}

static const struct format {
    const char *name;
    const char *suffix;
    bool (*export)(struct job *job); /* on false it has complained */
} formats[] = {
    {"html", ".html", export_html},
    {"folded", ".folded", export_folded},
    {"chrome", ".json", export_chrome},
    {"prometheus", ".prom", export_prometheus},
};

/* By its name, or else by the output's suffix. NULL once it has complained. */
static const struct format *choose_format(const char *name, const char *output)
{
    const char *suffix = output ? strrchr(output, '.') : NULL;
    for (const struct format *each = formats; each < formats + COUNT_OF(formats); each++)
        if (name ? !strcasecmp(name, each->name) : suffix && !strcasecmp(suffix, each->suffix))
            return each;
    if (name)
        complain("--format takes " FORMAT_NAMES ", not '%s'", name);
    else
        complain("export needs --format: " FORMAT_NAMES);
    return NULL;
}

static int run(const struct arguments *arguments)
{
    const char *const *options = arguments->options;
    struct job job = {
        .request.source = {.path = arguments->operands[0],
                           .all_segments = options[OPTION_SINCE] || options[OPTION_UNTIL]},
        .packages = options[OPTION_PACKAGES],
        .alive_only = options[OPTION_ALIVE],
    };
    const struct format *format = choose_format(options[OPTION_FORMAT], options[OPTION_OUTPUT]);
    if (!format || !moment_parse("--since", options[OPTION_SINCE], &job.request.since) ||
        !moment_parse("--until", options[OPTION_UNTIL], &job.request.until))
        return EXIT_USAGE;
    if (job.alive_only && format->export != export_folded) {
        complain("--alive goes with --format folded, not %s", format->name);
        return EXIT_USAGE;
    }
    job.scratch = allocated(arena_create(REPORT_SCRATCH_BYTES));
    bool done = output_begin(options[OPTION_OUTPUT], job.request.source.path) &&
                format->export(&job) && output_commit();
    arena_destroy(job.scratch);
    trace_free(&job.trace);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb export_verb = {
    .name = "export",
    .operands = "TRACE",
    .summary = "Write a trace as a web page, for other viewers, or as metrics",
    .details =
        "html        the report with charts, as one page that works offline\n"
        "folded      creation stacks, for flame-graph tools and speedscope\n"
        "chrome      each thread's life, for Perfetto, Chromium and speedscope\n"
        "prometheus  metrics as of the end of the trace\n\n"
        "TRACE may also be a thread dump, an hs_err file, a log or a JFR recording.\n"
        "A FILE that ends in .html, .folded, .json or .prom needs no --format.\n" MOMENT_HELP,
    .options =
        {
            [OPTION_FORMAT] = {"format", "FORMAT", FORMAT_NAMES, 'f'},
            [OPTION_OUTPUT] = {"output", "FILE", "write there, not to standard output", 'o'},
            [OPTION_ALIVE] = {"alive", NULL, "folded: count live threads, not all created"},
            [OPTION_PACKAGES] = {"packages", "LIST", "your own packages, as for report"},
            [OPTION_SINCE] = {"since", "TIME", "leave out what happened before then"},
            [OPTION_UNTIL] = {"until", "TIME", "export as if the trace ended then"},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
