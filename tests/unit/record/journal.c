/* What the journal writes must fold to the model that it keeps, whatever happens to the file. */
#include "record/journal.h"
#include "read/trace.h"
#include "unit/record/rig.h"
#include "unit/tools/sample.h"

#include <criterion/redirect.h>
#include <errno.h>
#include <unistd.h>

static struct journal journal;

static void begin(const char *more_options)
{
    struct options options = rig_options(more_options);
    cr_assert(journal.model || journal_reserve(&journal));
    journal_open(&journal, &options, &(pb_process)PB_INIT(PROCESS));
    journal_tend(&journal, true);
}

/* Every hundredth stays alive. */
static void start_threads(uint32_t count)
{
    static uint64_t tid;
    while (count--) {
        struct step step = {.type = STEP(START), .tid = ++tid, .pthread = (uint64_t)random()};
        step.time_us = journal.model->now_us + 10;
        journal_step(&journal, &step);
        step.type = STEP(END);
        if (tid % 100)
            journal_step(&journal, &step);
    }
    journal_flush(&journal);
}

static void assert_file_gives_the_model(void)
{
    journal_flush(&journal);
    struct trace trace;
    cr_assert(trace_read(&(struct trace_request){.source.path = trace_path()}, &trace), "%s",
              trace.error);
    cr_assert_eq(trace.gaps + trace.cut_bytes, 0);
    cr_assert_str_eq(model_summary(trace.model), model_summary(journal.model));
    trace_free(&trace);
}

Test(journal, rotation_stays_within_maxsize_and_the_newest_segment_tells_all)
{
    begin("maxsize=64k");
    for (int round = 0; round < 20; round++) {
        start_threads(1000);
        assert_file_gives_the_model();
        cr_assert_leq(rig_trace_bytes(), 64 << 10);
    }
    cr_assert_gt(journal.file.label.segment, SEGMENTS_PER_RUN);
    cr_assert_eq(journal.unwritten, 0);
}

Test(journal, steps_that_a_deleted_file_took_with_it_are_counted)
{
    begin("");
    start_threads(100);
    unlink(trace_path());
    journal_tend(&journal, true);
    cr_assert_eq(journal.model->loss.unwritten, 199);
    assert_file_gives_the_model();
}

Test(journal, steps_that_could_not_be_written_are_counted_and_made_up_for,
     .init = cr_redirect_stderr)
{
    const char *folder = scratch_path("later");
    begin(format("file=%s/t", folder));
    cr_assert_eq(journal.fault, -ENOENT);
    start_threads(200);
    cr_assert(mkdir(folder, 0700) == 0 && symlink(format("%s/t", folder), trace_path()) == 0);
    journal_tend(&journal, true);
    cr_assert(!journal.fault && journal.model->loss.unwritten == 398 && journal.model->live == 2);
    assert_file_gives_the_model();
}

Test(journal, a_definition_that_the_model_has_no_room_for_is_not_written)
{
    begin("");
    while (arena_alloc(journal.model->arena, MAX_NAME_BYTES / 2)) {
    }
    pb_text text = PB_INIT(TEXT);
    text.id = 1;
    text.value = format("%*s", MAX_NAME_BYTES - 1, "");
    cr_assert_not(journal_define(&journal, &text));
    text.value = "small";
    cr_assert(journal_define(&journal, &text));
    assert_file_gives_the_model();
}

static unsigned flags_after(Threadtrace__Exit__How how, int status, bool failed)
{
    begin("");
    if (failed)
        journal_event(&journal, &(pb_failure)PB_INIT(FAILURE), 1);
    pb_exit exit = PB_INIT(EXIT);
    exit.how = how;
    exit.status = status;
    journal_event(&journal, &exit, 2);
    journal_flush(&journal);
    journal_close(&journal);
    return ((const struct label *)file_read(trace_path(), NULL))->flags;
}

Test(journal, the_label_says_how_the_run_went)
{
    cr_assert_eq(flags_after(EXIT_HOW(EXIT), 0, false), LABEL_ENDED_WELL);
    cr_assert_eq(flags_after(EXIT_HOW(EXIT), 143, false), LABEL_ENDED_WELL);
    cr_assert_eq(flags_after(EXIT_HOW(DETACH), 0, true), LABEL_ENDED_WELL | LABEL_FAILED);
    cr_assert_eq(flags_after(EXIT_HOW(EXIT), 1, false), 0);
    cr_assert_eq(flags_after(EXIT_HOW(FATAL), 0, false), 0);
}
