#include "record/handover.h"

#include "core/limits/oom_kills.h"
#include "core/verdict/limit.h"
#include "record/file/other_runs.h"

#define US_PER_S 1000000U
/* A restart by a supervisor comes within this time of the last sample. */
#define PROMPT_US (30ULL * US_PER_S)
/* A health check's JVM may come and go between a crash and the restart. */
#define BAD_END_LEAD_US (600ULL * US_PER_S)

/* The counts go on rising, so only the next run can tell. The file keeps its time, which is when
 * its run ended. */
static void settle_fate(const struct journal *journal, struct limits_reader *reader,
                        struct run *run)
{
    struct label *label = &run->newest_label;
    if (label->fate || !label->oom.boot_id)
        return;
    struct oom_counts now =
        oom_counts_read(reader, limits_fullest_memory(limits_read(reader, LIMITS_QUICK)));
    label->fate = (uint8_t)oom_counts_judge(
        &label->oom, &now, journal->file.label.start_unix_us < run->end_unix_us + PROMPT_US);
    label->oom = (struct oom_counts){0};
    struct held_file file;
    struct stat status;
    struct label found;
    if (held_file_take(&file, descriptor_open(run->newest_path, O_RDWR | O_NOFOLLOW | O_NONBLOCK),
                       &status))
        return;
    if (label_read(file.fd, &found) && found.run_id == run->id && held_file_check(&file, &status)) {
        label_rewrite(file.fd, label);
        futimens(file.fd, (struct timespec[]){status.st_atim, status.st_mtim});
    }
    held_file_close(&file);
}

static uint64_t claim_to_be_told(const struct run *run)
{
    bool bad = run->label_flags & LABEL_FAILED || run->newest_label.fate == FATE_OOM_KILLED;
    return run->end_unix_us + (bad ? BAD_END_LEAD_US : 0);
}

static void tell_of(struct journal *journal, const struct run *run)
{
    const struct label *label = &run->newest_label;
    pb_earlier_run earlier = PB_INIT(EARLIER_RUN);
    earlier.end = label->fate == FATE_OOM_KILLED        ? RUN_END(OUT_OF_MEMORY)
                  : run->label_flags & LABEL_ENDED_WELL ? RUN_END(EXITED)
                  : label_version(label) > 1            ? RUN_END(DIED)
                                                        : RUN_END(UNKNOWN);
    earlier.end_unix_s = (uint32_t)(run->end_unix_us / US_PER_S);
    if (run->label_flags & LABEL_FAILED)
        earlier.failed_unix_s = label->failed_unix_s ? label->failed_unix_s : earlier.end_unix_s;
    earlier.trace = (char *)run->newest_path;
    utf8_repair(earlier.trace);
    journal_event(journal, &earlier, 0);
}

void handover_take(struct journal *journal, struct limits_reader *reader)
{
    struct run *latest = NULL, *told = NULL;
    for (struct run *run =
             other_runs_find(journal->file.pattern, &journal->file.label, journal->scratch);
         run; run = run->hh.next) {
        if (run->live || !run->newest_path)
            continue;
        settle_fate(journal, reader, run);
        if (!latest || run->end_unix_us > latest->end_unix_us)
            latest = run;
        if (!told || claim_to_be_told(run) > claim_to_be_told(told))
            told = run;
    }
    if (!latest || !told)
        return;
    limits_assume(reader, latest->newest_label.task_limit, true);
    tell_of(journal, told);
}

void handover_leave_sample(struct journal *journal, struct limits_reader *reader)
{
    const pb_limits *limits = journal->model->limits;
    if (journal->off || !limits || !limits->threads)
        return;
    const pb_budget *memory = limits_fullest_memory(limits);
    struct label label = journal->file.label;
    unsigned percent = memory ? (unsigned)(100 * budget_fullness(memory)) : 0;
    /* Short of the brink, a JVM that is idle need not pay for fresh counts. */
    if (percent < 50)
        label.oom = (struct oom_counts){0};
    else if (percent >= OOM_BRINK_PERCENT || percent != label.oom.percent)
        label.oom = oom_counts_read(reader, memory);
    label.task_limit = 0;
    for (size_t i = 0; i < limits->n_budget; i++)
        if (limits->budget[i]->learnt)
            label.task_limit = (uint32_t)limits->budget[i]->max;
    trace_file_relabel(&journal->file, &label);
}

void handover_leave_failure(struct journal *journal, struct limits_reader *reader)
{
    struct limit_verdict verdict;
    limit_judge(journal->model, true, &verdict);
    if (verdict.id != LIMIT_OUTSIDE)
        return;
    limits_assume(reader, (uint32_t)verdict.used, true);
    struct label label = journal->file.label;
    label.task_limit = (uint32_t)verdict.used;
    trace_file_relabel(&journal->file, &label);
}
