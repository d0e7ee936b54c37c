#include "record/alerts.h"

#include "core/explain/log.h"
#include "core/explain/metrics.h"
#include "record/file/metrics_file.h"
#include "record/log.h"

#include <errno.h>
#include <unistd.h>

void alerts_init(struct alerts *alerts, struct journal *journal, const struct options *options)
{
    *alerts = (struct alerts){
        .journal = journal, .json = options->json_log, .warnings.percent = options->warn_percent};
    if (*options->metrics)
        path_anchor(options->metrics, alerts->metrics_pattern);
    if (*options->verdict)
        path_anchor(options->verdict, alerts->verdict_pattern);
}

/* Kubernetes mounts the file for a container's last words, so it is rewritten and not replaced. */
static int rewrite_file(const char *path, const struct text *text)
{
    if (path_planted(path))
        return -ELOOP;
    struct held_file file;
    struct stat status;
    struct label label;
    int error = held_file_take(
        &file, descriptor_open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY),
        &status);
    if (error)
        return error;
    if (!S_ISREG(status.st_mode) || label_read(file.fd, &label))
        error = -EEXIST;
    else if (!held_file_check(&file, &status))
        error = -EBADF;
    else if (ftruncate(file.fd, 0) != 0 || write(file.fd, text->data, text->length) < 0)
        error = -errno;
    held_file_close(&file);
    return error;
}

static void write_verdict_file(struct alerts *alerts, const struct text *text)
{
    char path[PATH_MAX];
    path_expand(alerts->verdict_pattern, &alerts->journal->file.label, path);
    int error = rewrite_file(path, text);
    if (error && !alerts->verdict_file_failed)
        log_message("cannot write the verdict to %s: %s", path, strerror(-error));
    alerts->verdict_file_failed |= error != 0;
}

static void say(struct alerts *alerts, struct log_entry entry)
{
    const struct journal *journal = alerts->journal;
    if (!journal->off && !journal->fault && !journal->file.stream)
        entry.trace = journal->file.path;
    char lines[PIPE_BUF];
    struct text text = text_over(lines, sizeof lines);
    (alerts->json ? log_entry_as_json : log_entry_as_text)(&entry, &text);
    log_lines(lines);
    alerts->has_verdict |= entry.event == LOG_VERDICT;
    if (*alerts->verdict_pattern && (entry.event == LOG_VERDICT || !alerts->has_verdict))
        write_verdict_file(alerts, &text);
}

static const struct diagnosis *diagnose_present(struct journal *journal)
{
    arena_reset(journal->scratch);
    return diagnose_now(journal->model, NULL, journal->scratch);
}

void alerts_verdict(struct alerts *alerts, bool java_threw)
{
    struct journal *journal = alerts->journal;
    /* The JVM shrugs off the failure of a compiler thread, which must not silence a real one. */
    if (!backoff_allows(java_threw ? &alerts->java_verdicts : &alerts->other_verdicts,
                        journal_now_us(journal)))
        return;
    arena_reset(journal->scratch);
    const struct diagnosis *diagnosis = diagnose(journal->model, NULL, journal->scratch);
    if (!journal->model->failures && (!diagnosis || diagnosis->verdict.limit.id == LIMIT_NONE))
        return; /* a crash that has nothing to do with threads */
    if (!diagnosis) {
        log_message("a thread was refused. Run `threadtrace report` on the trace.");
        return;
    }
    warnings_note_verdict(&alerts->warnings, diagnosis);
    say(alerts, (struct log_entry){LOG_VERDICT, diagnosis, .budget = NULL});
}

void alerts_warn_of_limits(struct alerts *alerts)
{
    const struct diagnosis *diagnosis = diagnose_present(alerts->journal);
    if (!diagnosis) {
        log_message("a limit is near. Run `threadtrace report` on the trace.");
        alerts->warnings.percent = 0; /* there will be no more room next time */
        return;
    }
    const struct limit_verdict *limit = &diagnosis->verdict.limit;
    for (size_t i = limit->budget_count; i--;) /* the fullest last, as the one that stays */
        if (warnings_take_limit(&alerts->warnings, diagnosis, limit->budgets[i]))
            say(alerts, (struct log_entry){LOG_WARNING, diagnosis, .budget = limit->budgets[i]});
}

void alerts_watch_for_leak(struct alerts *alerts, uint32_t starts)
{
    if (!warnings_leak_due(&alerts->warnings, alerts->journal->model, starts))
        return;
    const struct diagnosis *diagnosis = diagnose_present(alerts->journal);
    if (diagnosis && warnings_take_leak(&alerts->warnings, diagnosis))
        say(alerts,
            (struct log_entry){LOG_LEAK, diagnosis, .budget = diagnosis->verdict.limit.nearest});
}

void alerts_write_metrics(struct alerts *alerts)
{
    if (!*alerts->metrics_pattern)
        return;
    struct journal *journal = alerts->journal;
    const struct diagnosis *diagnosis = diagnose_present(journal);
    char *buffer = arena_alloc(journal->scratch, METRICS_MAX_BYTES);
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
