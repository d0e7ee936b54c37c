/* Times as people type and read them. Clock times and dates are local unless they name a zone. */
#pragma once

#include "core/base/text.h"

#include <stdint.h>

/* For the details of a verb that takes times. */
#define MOMENT_HELP                                                                                \
    "TIME is a clock time (14:02, 14:02:11), a date (2026-03-01T14:02:11Z), an offset\n"           \
    "from the start of tracing (90s, 5m, 1h30m), or one from the trace's end (-5m).\n"

/* Zeroed, it is not set. */
struct moment {
    enum {
        MOMENT_UNSET,
        MOMENT_AFTER_START,
        MOMENT_BEFORE_END,
        MOMENT_CLOCK, /* `us` counts from midnight */
        MOMENT_DATE,  /* `us` is Unix time */
    } kind;
    int64_t us;
    bool zoned; /* a clock time in UTC */
};

/* `text` may be NULL. On false it has complained, naming `option`. */
bool moment_parse(const char *option, const char *text, struct moment *moment);

/* Microseconds since the start of a trace that is `length_us` long; negative if before it. A clock
 * time is the latest one within the trace, or else the nearest. */
int64_t moment_resolve(const struct moment *moment, uint64_t start_unix_us, uint64_t length_us);

/* A date with or without a time and a zone, and nothing else. It does not complain. */
bool date_parse(const char *text, struct moment *moment);

/* Parses "90s", "1h30m", "1.5 min" or a bare number of seconds. */
bool duration_parse(const char *text, int64_t *us);

/* Adds "2026-03-01 14:02:11" in local time, then this many decimals, 6 at most. */
void text_add_date(struct text *out, uint64_t unix_us, int decimals);
