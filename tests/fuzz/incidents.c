#include "fuzz/incidents.h"

#include "cli/message.h"
#include "incident/matching.h"
#include "incident/replay.h"
#include "render/report.h"

#define MAX_REPORTS 3

static void report_on(struct incident *incident, bool json)
{
    struct trace trace;
    struct trace_request request = {.source.path = "input", .events = {incident_replay, incident}};
    if (!trace_read(&request, &trace))
        abort(); /* whatever was found can be reported */
    struct arena *scratch = allocated(arena_create(REPORT_SCRATCH_BYTES));
    report_print(&(struct report){.diagnosis = allocated(diagnose(trace.model, NULL, scratch)),
                                  .trace = &trace},
                 json);
    arena_destroy(scratch);
    trace_free(&trace);
}

void fuzz_scan(void (*feed)(struct scan *scan, struct stack_table *table, struct text *error,
                            char *bytes, size_t size),
               const char *opening, const uint8_t *data, size_t size)
{
    size_t length = strlen(opening);
    char *bytes = allocated(calloc(1, length + size + 1));
    memcpy(stpcpy(bytes, opening), data, size);
    char buffer[512];
    struct text error = text_over(buffer, sizeof buffer);
    struct incidents *incidents = incidents_create();
    struct scan *scan = scan_open(incidents, "input", &error);
    feed(scan, &incidents->table, &error, bytes, length + size);
    struct incident *last = scan_close(scan);
    if (last)
        last->ends_a_file = true;
    incidents_join_logs(incidents);
    size_t reports = 0;
    for (struct incident *each = incidents->all; each && reports++ < MAX_REPORTS; each = each->next)
        report_on(each, size % 2);
    incidents_free(incidents);
    free(bytes);
}

static void feed_lines(struct scan *scan, struct stack_table *table, struct text *error,
                       char *bytes, size_t size)
{
    (void)table;
    (void)error;
    scan_lines(scan, bytes, size);
}

void fuzz_lines(const char *opening, const uint8_t *data, size_t size)
{
    fuzz_scan(feed_lines, opening, data, size);
}
