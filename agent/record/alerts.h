/* What the agent says while the JVM runs: the verdict and warnings in its log, and the metrics
 * file. Only the writer calls it. */
#pragma once

#include "record/journal.h"
#include "record/warnings.h"

struct alerts {
    struct journal *journal;
    char metrics_pattern[PATH_MAX], verdict_pattern[PATH_MAX];
    struct held_file metrics_file;
    struct backoff java_verdicts, other_verdicts;
    struct warnings warnings;
    bool json, has_verdict, metrics_failed, verdict_file_failed, told_of_owner;
};

void alerts_init(struct alerts *alerts, struct journal *journal, const struct options *options);
/* Lets another JVM have the metrics file. */
void alerts_close(struct alerts *alerts);

/* Logs the verdict on the latest failure or on a fatal exit, unless one was logged lately. */
void alerts_verdict(struct alerts *alerts, bool java_threw);
/* Call when warnings_limit_due says so, once the evidence is gathered. */
void alerts_warn_of_limits(struct alerts *alerts);
/* Call after each sample. `starts` is any count that changes as threads start. */
void alerts_watch_for_leak(struct alerts *alerts, uint32_t starts);
/* Replaces the metrics file, if there is to be one. */
void alerts_write_metrics(struct alerts *alerts);
