#include "record/writer.h"

#include "core/limits/limits.h"
#include "record/alerts.h"
#include "record/census.h"
#include "record/handover.h"
#include "record/sample_plan.h"
#include "record/sweeper.h"
#include "record/wall_clock.h"

/* Limits are sampled often while their use changes, and ever more rarely while it does not. */
#define SHORTEST_SAMPLE_GAP_NS (100 * NS_PER_MS)
#define BUSY_SAMPLE_GAP_NS NS_PER_S
#define LONGEST_SAMPLE_GAP_NS (10 * NS_PER_S)
/* A thread names itself soon after it starts. */
#define NAMING_US 2000000
#define FEW_THREADS 2 /* come and go in any busy JVM */
#define THREADS_PER_SLACK 1024
#define FIRST_CENSUS_THREADS 64
#define STACKS_EVERY_NS (600 * NS_PER_S)

struct writer {
    struct writer_signals *signals;
    struct limits_reader *limits;
    struct schedule {
        uint64_t sampled_ns, gap_ns, stacks_ns, metrics_ns;
        uint64_t sample_at_live; /* sample at once when this many threads are alive */
        uint32_t census_at_live;
        uint32_t live, starts, fullest_percent; /* at the last sample */
        bool metrics_stale, knows_earlier_run;
    } schedule;
    struct sample_plan sample_plan;
    struct alerts alerts;
    struct sweeper sweeper;
    struct intake intake;
    struct journal journal;
};

struct writer *writer_create(struct ring *ring, struct writer_signals *signals)
{
    struct writer *writer = pages_reserve(sizeof *writer);
    if (!writer || !journal_reserve(&writer->journal))
        return NULL;
    writer->signals = signals;
    writer->intake.journal = &writer->journal;
    writer->intake.ring = ring;
    writer->limits = limits_open(writer->journal.model->arena, "", 0);
    return writer->limits ? writer : NULL;
}

void writer_open(struct writer *writer, const struct options *options, pb_process *process)
{
    journal_open(&writer->journal, options, process);
    intake_restart(&writer->intake);
    alerts_init(&writer->alerts, &writer->journal, options);
    limits_assume(writer->limits, options->task_limit, false);
    writer->schedule = (struct schedule){.census_at_live = FIRST_CENSUS_THREADS};
    writer->sample_plan = (struct sample_plan){0};
    writer->signals->dropped = writer->signals->unnamed = 0;
    writer->signals->writing = false;
}

void writer_close(struct writer *writer)
{
    journal_close(&writer->journal);
    alerts_close(&writer->alerts);
}

void writer_disown(struct writer *writer)
{
    trace_file_close(&writer->journal.file);
    alerts_close(&writer->alerts);
}

static void sample_soon(struct schedule *schedule)
{
    if (schedule->gap_ns > BUSY_SAMPLE_GAP_NS)
        schedule->gap_ns = BUSY_SAMPLE_GAP_NS;
}

static void plan_next_sample(struct writer *writer, const pb_limits *limits)
{
    struct schedule *schedule = &writer->schedule;
    const struct model *model = writer->journal.model;
    uint32_t percent = limits_fullest_percent(limits);
    if (percent > schedule->fullest_percent || !schedule->gap_ns)
        schedule->gap_ns = SHORTEST_SAMPLE_GAP_NS;
    else if ((schedule->gap_ns *= 4) > LONGEST_SAMPLE_GAP_NS)
        schedule->gap_ns = LONGEST_SAMPLE_GAP_NS;
    schedule->fullest_percent = percent;
    schedule->sampled_ns = clock_now_ns();
    schedule->live = model->live;
    schedule->metrics_stale = true;

    uint64_t stack_bytes = model->threads ? model->threads->prev->is.stack_bytes : 0;
    uint64_t step = limits_room_for_threads(limits, stack_bytes) / 8;
    uint64_t growth = model->live / 4 + 16;
    schedule->sample_at_live = model->live + (step < growth ? step : growth) + 1;
}

static const pb_limits *record_limits(struct writer *writer, enum limits_detail detail)
{
    const pb_limits *limits = limits_read(writer->limits, detail);
    journal_event(&writer->journal, limits, journal_now_us(&writer->journal));
    return limits;
}

/* The evidence that takes time in proportion to the threads. */
static void take_full_census(struct writer *writer)
{
    census_reconcile(&writer->intake, 0, 0);
    census_names(&writer->intake, 0);
    census_stacks(&writer->journal);
    writer->schedule.stacks_ns = clock_now_ns();
}

static void ask_for_samples(struct writer *writer)
{
    void (*ask)(void) = writer->signals->ask_for_samples;
    if (ask)
        ask();
    census_cpu(&writer->journal);
}

static void sample(struct writer *writer)
{
    struct journal *journal = &writer->journal;
    struct schedule *schedule = &writer->schedule;
    const struct model *model = journal->model;
    bool first = !schedule->sampled_ns;
    uint64_t sampled_us = journal_time_us(journal, schedule->sampled_ns);
    if (first)
        schedule->stacks_ns = journal->start_ns;
    /* Listing thousands of threads is not worth it for the few that are just starting or ending. */
    size_t slack = writer->intake.starts != schedule->starts ? model->live / THREADS_PER_SLACK : 0;
    census_reconcile(&writer->intake, first ? THREAD_OLDER : 0, slack);
    schedule->starts = writer->intake.starts;
    census_names(&writer->intake, saturating_sub(sampled_us, NAMING_US));
    uint32_t percent_before = schedule->fullest_percent;
    plan_next_sample(writer, record_limits(writer, LIMITS_QUICK));
    handover_leave_sample(journal, writer->limits);

    bool warn = warnings_limit_due(&writer->alerts.warnings, model);
    bool doubled = model->live >= schedule->census_at_live;
    /* Close to a limit, a kill may come at any moment and leave no other evidence. */
    bool closing_in = schedule->fullest_percent > 50 && schedule->fullest_percent > percent_before;
    if (warn || doubled || closing_in ||
        schedule->sampled_ns > schedule->stacks_ns + STACKS_EVERY_NS)
        take_full_census(writer);
    if (doubled)
        schedule->census_at_live = 2 * model->live;
    if (sample_plan_due(&writer->sample_plan, model->live, schedule->sampled_ns) || warn)
        ask_for_samples(writer);
    if (warn) {
        record_limits(writer, LIMITS_FULL);
        journal_flush(journal);
        alerts_warn_of_limits(&writer->alerts);
    }
    alerts_watch_for_leak(&writer->alerts, writer->intake.starts);
}

static void explain_failure(struct writer *writer)
{
    struct record_failure failure = writer->intake.failure;
    writer->intake.failure.head.time_ns = 0;
    const pb_limits *limits = limits_read(writer->limits, LIMITS_FULL);
    take_full_census(writer);
    census_cpu(&writer->journal);
    journal_tend(&writer->journal, true);
    intake_failure(&writer->intake, &failure, limits);
    journal_flush(&writer->journal);
    handover_leave_failure(&writer->journal, writer->limits);
    alerts_verdict(&writer->alerts, failure.creation.kind == KIND(JAVA));
    writer->schedule.metrics_stale = true;
}

static void record_losses(struct writer *writer)
{
    struct journal *journal = &writer->journal;
    const pb_loss *known = &journal->model->loss;
    pb_loss loss = PB_INIT(LOSS);
    loss.dropped = writer->signals->dropped;
    loss.unnamed = writer->signals->unnamed + writer->intake.unnamed;
    loss.unwritten = journal->unwritten;
    if (loss.dropped != known->dropped || loss.unnamed != known->unnamed ||
        loss.unwritten != known->unwritten)
        journal_event(journal, &loss, journal_now_us(journal));
    if (journal->model->out_of_room)
        journal_note(journal, "The agent's memory for live threads and stacks was full, so its "
                              "checkpoints and its own verdicts leave some out.");
    journal->model->out_of_room = false;
}

static void record_exit(struct writer *writer)
{
    struct journal *journal = &writer->journal;
    pb_exit exit = PB_INIT(EXIT);
    exit.how = writer->intake.exit.how;
    exit.status = writer->intake.exit.status;
    exit.vm_death = writer->intake.exit.vm_death;
    bool fatal = exit.how == EXIT_HOW(FATAL);
    journal_tend(journal, true);
    record_limits(writer, fatal ? LIMITS_FULL : LIMITS_QUICK);
    take_full_census(writer);
    census_end_absent(&writer->intake);
    census_cpu(journal);
    record_losses(writer);
    journal_event(journal, &exit, journal_now_us(journal));
    journal_flush(journal);
    if (fatal && !journal->model->failures)
        alerts_verdict(&writer->alerts, false);
    alerts_write_metrics(&writer->alerts);
}

static uint64_t metrics_due_ns(const struct writer *writer)
{
    return writer->schedule.metrics_stale && *writer->alerts.metrics_pattern
               ? writer->schedule.metrics_ns + NS_PER_S
               : UINT64_MAX;
}

uint64_t writer_due_ns(const struct writer *writer)
{
    const struct journal *journal = &writer->journal;
    if (journal->model->exit)
        return UINT64_MAX >> 2;
    uint64_t due_ns = writer->schedule.sampled_ns + writer->schedule.gap_ns;
    if (metrics_due_ns(writer) < due_ns)
        due_ns = metrics_due_ns(writer);
    return journal->fault && journal->retry_ns < due_ns ? journal->retry_ns : due_ns;
}

static void do_what_is_due(struct writer *writer)
{
    struct intake *intake = &writer->intake;
    struct schedule *schedule = &writer->schedule;
    struct journal *journal = &writer->journal;
    if (intake->native_started || atomic_exchange(&writer->signals->change_expected, false))
        schedule->gap_ns = SHORTEST_SAMPLE_GAP_NS;
    else if (journal->model->live > schedule->live + FEW_THREADS ||
             journal->model->live + FEW_THREADS < schedule->live)
        sample_soon(schedule);
    intake->native_started = false;

    uint64_t now_ns = clock_now_ns();
    bool sample_due = now_ns >= schedule->sampled_ns + schedule->gap_ns ||
                      journal->model->live >= schedule->sample_at_live;
    if (!sample_due && !intake->failure.head.time_ns && !intake->exit.head.time_ns &&
        now_ns < metrics_due_ns(writer))
        return;
    spares_release(&journal->spares);
    if (sample_due && !intake->failure.head.time_ns && !intake->exit.head.time_ns)
        sample(writer);
    while (intake->failure.head.time_ns)
        explain_failure(writer);
    if (intake->exit.head.time_ns) {
        record_exit(writer);
    } else if (now_ns >= metrics_due_ns(writer)) {
        alerts_write_metrics(&writer->alerts);
        schedule->metrics_ns = now_ns;
        schedule->metrics_stale = false;
    }
}

bool writer_turn(struct writer *writer)
{
    struct journal *journal = &writer->journal;
    if (journal->model->exit)
        return true; /* the trace has had its last word */
    arena_reset(journal->scratch);
    journal_tend(journal, false);
    if (journal->file.pruned && !journal->file.stream && !writer->schedule.knows_earlier_run) {
        writer->schedule.knows_earlier_run = true;
        handover_take(journal, writer->limits);
    }
    wall_clock_check(journal);
    bool drained = intake_drain(&writer->intake);
    journal_flush(journal); /* they have waited their time, and what is due may be slow */
    do_what_is_due(writer);
    if (drained && !journal->model->exit)
        sweeper_run_if_due(&writer->sweeper, &writer->intake,
                           writer->signals->unnamed + writer->intake.unnamed);
    record_losses(writer);
    journal_flush(journal);
    spares_take(&journal->spares);
    writer->signals->writing = !journal->fault;
    return drained;
}
