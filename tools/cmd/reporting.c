#include "cmd/reporting.h"

#include "cli/message.h"
#include "cli/output.h"
#include "gate/result.h"
#include "render/fleet.h"
#include "render/json.h"

#include <unistd.h>

bool reports_visit(const struct collection *traces, struct trace_request request,
                   const char *packages, void (*visit)(void *context, const struct report *report),
                   void *context)
{
    bool complete = !traces->incomplete;
    bool several = traces->count > 1; /* then one that ran outside the window has nothing to add */
    struct arena *scratch = allocated(arena_create(REPORT_SCRATCH_BYTES));
    for (size_t i = 0; i < traces->count; i++) {
        collection_select(traces, i, &request);
        struct trace trace;
        if (!trace_load(&request, &trace)) {
            complete &= several && trace.begins_later;
            continue;
        }
        arena_reset(scratch);
        if (several && trace.since_us > trace.model->now_us)
            complain("%s: ends before --since", trace.name);
        else
            visit(context,
                  &(struct report){allocated(diagnose(trace.model, packages, scratch)), &trace, 0});
        trace_free(&trace);
    }
    arena_destroy(scratch);
    return complete;
}

static bool differ(const char *written, const char *other)
{
    if (!written || !other || !output_is(written, other))
        return true;
    complain("%s is named by two options, and one would overwrite it", written);
    return false;
}

bool reporting_open(struct reporting *reporting, const struct arguments *arguments,
                    int first_option, bool watch_builds)
{
    int first_of_gate = first_option + REPORTING_GATE;
    reporting->json = arguments->options[first_option + REPORTING_JSON];
    const char *output = reporting->output = arguments->options[first_option + REPORTING_OUTPUT];
    const char *junit = reporting->junit = arguments->options[first_of_gate + GATE_JUNIT];
    const char *appended = arguments->options[first_of_gate + GATE_WRITE_ALLOW];
    bool apart = differ(output, junit) && differ(output, appended) && differ(junit, appended);
    for (const char **file = arguments->lists[first_of_gate + GATE_ALLOW_FILE]; *file; file++)
        apart = apart && differ(output, *file) && differ(junit, *file);
    reporting->gate = apart ? gate_open(arguments, first_of_gate, watch_builds) : NULL;
    return reporting->gate;
}

void reporting_close(struct reporting *reporting)
{
    gate_close(reporting->gate);
}

struct progress {
    const struct reporting *reporting;
    struct fleet *fleet; /* NULL if there is one JVM */
    json_t *summary;     /* the report as JSON, of the fleet or of the one */
    bool printed;
};

/* A report that finds nothing wrong is left out where the gate does find something. */
static bool is_worth_printing(const struct gate *gate, bool healthy)
{
    json_t *result = gate_result(gate);
    bool worth = !healthy || !json_is_false(json_object_get(result, "passed"));
    json_decref(result);
    return worth;
}

static void take_report(void *context, const struct report *diagnosed)
{
    struct progress *progress = context;
    const struct reporting *reporting = progress->reporting;
    struct report report = *diagnosed;
    report.max_sites = reporting->max_sites;
    gate_add(reporting->gate, &report, reporting->packages);
    if (progress->fleet) {
        fleet_add(progress->fleet, &report);
    } else if (reporting->json) {
        progress->summary = report_json(&report);
    } else if (is_worth_printing(reporting->gate, report.diagnosis->verdict.cause == CAUSE_NONE)) {
        report_print(&report, false);
        progress->printed = true;
    }
}

/* Takes over the summary. */
static void print_rest(struct progress *progress, json_t *result)
{
    json_t *summary = progress->summary;
    if (progress->reporting->json) {
        if (result) {
            summary = summary ? summary : allocated(json_object());
            json_object_set(summary, "gate", result);
        }
        if (summary)
            json_print(stdout, summary, REPORT_JSON_FLAGS);
        return;
    }
    if (summary &&
        is_worth_printing(progress->reporting->gate, !json_count_of(summary, "affected"))) {
        fleet_print(summary);
        progress->printed = true;
    }
    json_decref(summary);
    if (result && progress->printed)
        putchar('\n');
    if (result)
        result_print(result);
}

/* The folders are made only now, as a build may have begun by deleting them. */
static bool begin_file(const char *path, const struct collection *traces)
{
    if (!path)
        return true;
    for (size_t i = 0; i < traces->file_count; i++)
        if (!output_spares(path, traces->paths[i]))
            return false;
    output_make_folders(path);
    return output_begin(path, NULL);
}

static bool write_junit(const char *path, const struct collection *traces, const json_t *result)
{
    if (!path || !begin_file(path, traces))
        return !path;
    result_print_junit(result);
    return output_commit();
}

/* Whoever reads a build's log learns why it failed, wherever the report went. */
static void complain_of(const json_t *result)
{
    char buffer[2048];
    struct text headline = text_over(buffer, sizeof buffer);
    result_add_headline(&headline, result);
    complain("%s", buffer);
}

static int write_all(const struct reporting *reporting, const struct collection *traces, int out)
{
    if (!begin_file(reporting->output, traces))
        return EXIT_FAILURE;
    struct progress progress = {.reporting = reporting,
                                .fleet = traces->count > 1 ? fleet_create() : NULL};
    bool complete =
        reports_visit(traces, reporting->request, reporting->packages, take_report, &progress);
    if (progress.fleet) {
        size_t most = reporting->max_sites;
        progress.summary =
            fleet_finish(progress.fleet, most || reporting->json ? most : REPORT_TEXT_SITES);
        complete &= progress.summary != NULL;
    }
    if (!complete)
        gate_doubt(reporting->gate, "A trace could not be read, so not every JVM was checked.");
    json_t *result = gate_result(reporting->gate);
    bool has_report = result || progress.summary || progress.printed;
    print_rest(&progress, result);
    /* With nothing to say, an earlier file stays. */
    bool written = !has_report || (output_commit() && fflush(stdout) == 0);
    dup2(out, STDOUT_FILENO);
    written &= write_junit(reporting->junit, traces, result);
    int status = gate_conclude(reporting->gate, result);
    if (json_is_false(json_object_get(result, "passed")) && (reporting->output || reporting->json))
        complain_of(result);
    json_decref(result);
    return status || (complete && written) ? status : EXIT_FAILURE;
}

int reporting_write(const struct reporting *reporting, char **operands)
{
    struct collection traces = collection_find(operands);
    int out = dup(STDOUT_FILENO);
    int status = write_all(reporting, &traces, out);
    close(out);
    collection_free(&traces);
    return status;
}
