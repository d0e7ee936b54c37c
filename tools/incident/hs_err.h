/* Parses HotSpot's report of a fatal error: a whole hs_err file, or the header that the JVM also
 * prints in its log. It takes only the lines that it knows, so the command line and the environment
 * are never kept. Lines come without indentation. */
#pragma once

#include "incident/hs_err_limits.h"

#define HS_ERR_FATAL "# A fatal error has been detected by the Java Runtime"
#define HS_ERR_MEMORY "# There is insufficient memory for the Java Runtime"

struct hs_err {
    struct stack_table *table;
    struct snapshot snapshot;
    struct crash *crash;
    enum {
        HS_ERR_HEADER,
        HS_ERR_PROCESS,
        HS_ERR_THREADS,
        HS_ERR_MAPPINGS,
        HS_ERR_SYSTEM,
        HS_ERR_ENDED,
    } section;
    const char *foreign_system; /* "Windows" or "macOS", whose reports are not read; or NULL */
    unsigned header_lines, stray_lines;
    bool frame_follows;
    char reason[256], frame[256];
    struct hs_err_limits limits;
};

/* Where in the line a report begins, or NULL. */
const char *hs_err_start(const char *line);

/* `line` is what hs_err_start returned. */
void hs_err_begin(struct hs_err *report, struct stack_table *table, const char *line);
/* False if the line is none that it knows. */
bool hs_err_line(struct hs_err *report, const char *line);
/* Completes the snapshot. */
void hs_err_end(struct hs_err *report);
