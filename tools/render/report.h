/* The report on one JVM, as text or as JSON. docs/report.md describes both. */
#pragma once

#include "core/explain/diagnosis.h"
#include "read/trace.h"

#include <jansson.h>

/* Address space for a diagnosis of the largest model that the tool reads. */
#define REPORT_SCRATCH_BYTES (256UL << 20)
#define REPORT_SENTENCE_BYTES 2048
#define REPORT_TEXT_SITES 10
#define REPORT_JSON_FLAGS (JSON_INDENT(2) | JSON_REAL_PRECISION(6))

struct report {
    const struct diagnosis *diagnosis;
    const struct trace *trace; /* NULL if the model was not read from a trace */
    size_t max_sites;          /* 0 for REPORT_TEXT_SITES in text, and for all in JSON */
};

/* Writes it to stdout. */
void report_print(const struct report *report, bool json);

/* Each of these returns a new reference. */
json_t *report_json(const struct report *report);
json_t *report_verdict_json(const struct diagnosis *diagnosis);
json_t *report_site_json(const struct diagnosis *diagnosis, const struct site *site);
json_t *report_frames_json(const struct diagnosis *diagnosis, const struct site *site);
/* Sentences on what the evidence lacks: losses, damage, and the agent's own notes. */
json_t *report_notes(const struct report *report);

/* Adds which JVM it is, how long it ran and how it ended. */
void report_add_run(const struct report *report, struct text *out);
/* Adds a warning if the trace goes on past --until, and else nothing. */
void report_add_cut(const struct report *report, struct text *out);

/* "trace", "thread-dump" and so on. */
const char *report_source_name(const struct model *model);
/* Events that the agent could not record or write. */
uint64_t report_lost_events(const struct model *model);
/* "running or killed", "exit", "fatal" and so on. */
const char *report_ending(const struct model *model);
