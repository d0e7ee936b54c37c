#include "record/alerts.h"

#include "core/explain/metrics.h"
#include "record/file/metrics_file.h"
#include "record/log.h"

#include <errno.h>

#define FIRST_GAP_NS (60 * NS_PER_S)
#define LONGEST_GAP_NS (3600 * NS_PER_S)
/* Use must fall this far below the mark before passing it again is news. */
#define REARM_PERCENT 5

void alerts_init(struct alerts *alerts, struct journal *journal, const struct options *options)
{
    *alerts = (struct alerts){.journal = journal, .warn_percent = options->warn_percent};
    if (*options->metrics)
        path_anchor(options->metrics, alerts->metrics_pattern);
}

static bool backoff_allows(struct backoff *backoff)
{
    uint64_t now_ns = clock_now_ns();
    uint64_t quiet_ns = now_ns - backoff->last_ns;
    if (quiet_ns < backoff->gap_ns)
        return false;
    bool recurring = backoff->gap_ns && quiet_ns < 2 * LONGEST_GAP_NS;
    backoff->gap_ns = recurring ? 2 * backoff->gap_ns : FIRST_GAP_NS;
    if (backoff->gap_ns > LONGEST_GAP_NS)
        backoff->gap_ns = LONGEST_GAP_NS;
    backoff->last_ns = now_ns;
    return true;
}

static void log_diagnosis(const struct diagnosis *diagnosis,
                          void (*describe)(const struct diagnosis *, struct text *))
{
    if (!diagnosis) {
        log_message("a limit is near or reached. Run `threadtrace report` on the trace.");
        return;
    }
    char lines[PIPE_BUF];
    struct text text = text_over(lines, sizeof lines);
    describe(diagnosis, &text);
    log_lines(lines);
}

void alerts_verdict(struct alerts *alerts, bool java_threw)
{
    struct journal *journal = alerts->journal;
    arena_reset(journal->scratch);
    /* The JVM shrugs off the failure of a compiler thread, which must not silence a real one. */
    if (!backoff_allows(java_threw ? &alerts->java_verdicts : &alerts->other_verdicts))
        return;
    const struct diagnosis *diagnosis = diagnose(journal->model, NULL, journal->scratch);
    if (!journal->model->failures && (!diagnosis || diagnosis->verdict.limit.id == LIMIT_NONE))
        return; /* a crash that has nothing to do with threads */
    log_diagnosis(diagnosis, diagnosis_log_verdict);
    if (!journal->fault && !journal->file.stream)
        log_message("for more, run: threadtrace report %s", journal->file.path);
}

bool alerts_warning_due(struct alerts *alerts, uint32_t fullest_percent)
{
    if (fullest_percent + REARM_PERCENT < alerts->warn_percent)
        alerts->above_warning = false;
    if (!alerts->warn_percent || fullest_percent < alerts->warn_percent || alerts->above_warning)
        return false;
    const struct model *model = alerts->journal->model;
    bool verdict_said_it =
        model->failures && model->now_us < model->run_last_us + FAILURE_RUN_GAP_US;
    alerts->above_warning = verdict_said_it || backoff_allows(&alerts->warnings);
    return alerts->above_warning && !verdict_said_it;
}

void alerts_warn(struct alerts *alerts)
{
    struct journal *journal = alerts->journal;
    arena_reset(journal->scratch);
    log_diagnosis(diagnose_now(journal->model, NULL, journal->scratch), diagnosis_log_warning);
}

void alerts_write_metrics(struct alerts *alerts)
{
    if (!*alerts->metrics_pattern)
        return;
    struct journal *journal = alerts->journal;
    arena_reset(journal->scratch);
    char *buffer = arena_alloc(journal->scratch, METRICS_MAX_BYTES);
    const struct diagnosis *diagnosis = diagnose_now(journal->model, NULL, journal->scratch);
    if (!buffer || !diagnosis)
        return;
    struct text text = text_over(buffer, METRICS_MAX_BYTES);
    metrics_format(diagnosis, &text);
    char path[PATH_MAX];
    path_expand(alerts->metrics_pattern, &journal->file.label, path);
    int error = strcmp(path, journal->file.path) != 0
                    ? metrics_file_replace(&alerts->metrics_file, path, &journal->file.label, &text)
                    : -EEXIST;
    if (error == -EBUSY && !alerts->told_of_owner)
        log_message("left %s alone, as another JVM is writing it", path);
    else if (error && error != -EBUSY && !alerts->metrics_failed)
        log_message("cannot write the metrics to %s: %s", path, strerror(-error));
    *(error == -EBUSY ? &alerts->told_of_owner : &alerts->metrics_failed) |= error != 0;
}

void alerts_close(struct alerts *alerts)
{
    held_file_close(&alerts->metrics_file);
}
