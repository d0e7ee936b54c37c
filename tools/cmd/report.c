/* `report`: the diagnosis of one JVM, or of several. */
#include "render/report.h"
#include "cli/message.h"
#include "cli/verb.h"
#include "load/load.h"
#include "render/fleet.h"
#include "render/json.h"

enum {
    OPTION_JSON,
    OPTION_PACKAGES,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_TOP,
};

struct job {
    struct trace_request request;
    const char *packages;
    size_t max_sites;
    bool json;
    struct arena *scratch;
    struct fleet *fleet; /* NULL if there is one JVM */
};

static bool parse_top(const char *text, size_t *max_sites)
{
    if (!text)
        return true;
    *max_sites = strtoul(text, NULL, 10);
    if (*max_sites && !text[strspn(text, "0123456789")])
        return true;
    complain("--top takes a number of sites from 1 up, not '%s'", text);
    return false;
}

/* In a fleet, a JVM that ran outside the window has nothing to add. */
static bool report_on(struct job *job, const char *path)
{
    job->request.source.path = path;
    struct trace trace;
    if (!trace_load(&job->request, &trace))
        return job->fleet && strstr(trace.error, "--until is earlier than th");
    arena_reset(job->scratch);
    struct report report = {allocated(diagnose(trace.model, job->packages, job->scratch)), &trace,
                            job->max_sites};
    if (!job->fleet)
        report_print(&report, job->json);
    else if (trace.since_us <= trace.model->now_us)
        fleet_add(job->fleet, &report);
    else
        complain("%s: ends before --since", trace.name);
    trace_free(&trace);
    return true;
}

static bool print_fleet(const struct job *job)
{
    json_t *summary =
        fleet_finish(job->fleet, job->max_sites || job->json ? job->max_sites : REPORT_TEXT_SITES);
    if (!summary)
        return false;
    if (job->json) {
        json_print(stdout, summary, REPORT_JSON_FLAGS);
    } else {
        fleet_print(summary);
        json_decref(summary);
    }
    return true;
}

static int run(const struct arguments *arguments)
{
    const char *const *options = arguments->options;
    struct job job = {.packages = options[OPTION_PACKAGES], .json = options[OPTION_JSON]};
    if (!moment_parse("--since", options[OPTION_SINCE], &job.request.since) ||
        !moment_parse("--until", options[OPTION_UNTIL], &job.request.until) ||
        !parse_top(options[OPTION_TOP], &job.max_sites))
        return EXIT_USAGE;
    /* The newest segment has all that a report needs, unless the window opens before it. */
    job.request.source.all_segments = options[OPTION_SINCE] || options[OPTION_UNTIL];

    struct collection traces = collection_find(arguments->operands);
    bool complete = !traces.incomplete;
    job.scratch = allocated(arena_create(REPORT_SCRATCH_BYTES));
    job.fleet = traces.count > 1 ? fleet_create() : NULL;
    for (size_t i = 0; i < traces.count; i++)
        complete &= report_on(&job, traces.paths[i]);
    if (job.fleet)
        complete &= print_fleet(&job);
    arena_destroy(job.scratch);
    collection_free(&traces);
    return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb report_verb = {
    .name = "report",
    .operands = "TRACE...",
    .summary = "Say which limit was hit, who holds the threads, and what to do",
    .details = "TRACE is a file, a folder of traces, or - for standard input. With several JVMs\n"
               "it ranks the sites across them and lists those affected.\n" MOMENT_HELP,
    .options =
        {
            [OPTION_JSON] = {"json", NULL, "print JSON", 0},
            [OPTION_PACKAGES] = {"packages", "LIST", "your own packages, such as com.shop:org.acme",
                                 0},
            [OPTION_SINCE] = {"since", "TIME", "count failures and new threads from then", 0},
            [OPTION_UNTIL] = {"until", "TIME", "report as if the trace ended then", 0},
            [OPTION_TOP] = {"top", "N", "list this many sites (10; in JSON, all)", 0},
        },
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
