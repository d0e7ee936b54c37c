/* What `report`, `run` and `diff` share: diagnosing each JVM that the user names, and writing the
 * report with the gate's result. */
#pragma once

#include "gate/gate.h"
#include "load/load.h"

/* Diagnoses each JVM in turn. False if one could not be read, which it has complained of. */
bool reports_visit(const struct collection *traces, struct trace_request request,
                   const char *packages, void (*visit)(void *context, const struct report *report),
                   void *context);

/* The options that `report` and `run` share, counted from the first of them in a verb's table. */
enum {
    REPORTING_JSON,
    REPORTING_OUTPUT,
    REPORTING_GATE,
};

// clang-format off
#define REPORTING_OPTIONS(first)                                                                   \
    [(first) + REPORTING_JSON] = {"json", NULL, "print the report as JSON"},                       \
    [(first) + REPORTING_OUTPUT] = {"output", "FILE", "write the report there, not to stdout"},    \
    GATE_OPTIONS((first) + REPORTING_GATE)
// clang-format on

struct reporting {
    struct trace_request request;
    const char *packages;
    size_t max_sites;
    bool json;
    const char *output, *junit;
    struct gate *gate;
};

/* Reads those options. False after a complaint. `watch_builds` is the gate's. */
bool reporting_open(struct reporting *reporting, const struct arguments *arguments,
                    int first_option, bool watch_builds);
/* Reports on the operands, which end with NULL, and returns the exit status. */
int reporting_write(const struct reporting *reporting, char **operands);
void reporting_close(struct reporting *reporting);
