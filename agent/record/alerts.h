/* What the agent says while the JVM runs: the verdict and warnings in its log, and the metrics
 * file. Only the writer calls it. */
#pragma once

#include "record/journal.h"

/* Says when a repeated message may be logged again: after a minute, then ever more rarely. */
struct backoff {
    uint64_t last_ns, gap_ns;
};

struct alerts {
    struct journal *journal;
    uint32_t warn_percent;
    char metrics_pattern[PATH_MAX];
    struct held_file metrics_file;
    struct backoff java_verdicts, other_verdicts, warnings;
    bool above_warning, metrics_failed, told_of_owner;
};

void alerts_init(struct alerts *alerts, struct journal *journal, const struct options *options);
/* Lets another JVM have the metrics file. */
void alerts_close(struct alerts *alerts);

/* Logs the verdict on the latest failure or on a fatal exit, unless one was logged lately. */
void alerts_verdict(struct alerts *alerts, bool java_threw);
/* Whether this much use calls for a warning now. If so, gather evidence and call alerts_warn. */
bool alerts_warning_due(struct alerts *alerts, uint32_t fullest_percent);
void alerts_warn(struct alerts *alerts);
/* Replaces the metrics file, if there is to be one. */
void alerts_write_metrics(struct alerts *alerts);
