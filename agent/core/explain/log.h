/* What the agent writes in the JVM's own log, which is often all that is left of a container. */
#pragma once

#include "core/explain/diagnosis.h"

struct log_entry {
    enum {
        LOG_VERDICT, /* on a failure or a fatal exit */
        LOG_WARNING, /* a limit is near */
        LOG_LEAK,    /* or a pool's growth */
    } event;
    const struct diagnosis *diagnosis;
    const pb_budget *budget; /* the one that is near, or for a leak the nearest; else NULL */
    const char *trace;       /* its path, or NULL */
};

/* Whole lines that start with "threadtrace: ", with names made visible. */
void log_entry_as_text(const struct log_entry *entry, struct text *out);
void log_message_as_text(const char *message, struct text *out);
/* One object on one line, which stays whole if `out` has room for 1 KiB. docs/options.md has the
 * fields. */
void log_entry_as_json(const struct log_entry *entry, struct text *out);
void log_message_as_json(const char *message, struct text *out);

/* A warning's or a leak's one sentence, unescaped. */
void log_add_sentence(const struct log_entry *entry, struct text *out);
