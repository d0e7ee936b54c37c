#include "record/wall_clock.h"

#define LEAST_STEP_US 1000000
#define MAX_STEPS 16 /* the latest are kept */

void wall_clock_check(struct journal *journal)
{
    const struct model *model = journal->model;
    /* This thread may be stopped between any two readings, so the wall clock's has one each side.
     */
    uint64_t start_us = process_unix_us(model->process, model->now_us + 1) - model->now_us - 1;
    uint64_t before_us = journal_now_us(journal);
    uint64_t wall_us = clock_us(CLOCK_REALTIME);
    uint64_t after_us = journal_now_us(journal);
    if (wall_us + LEAST_STEP_US > start_us + before_us &&
        wall_us < start_us + after_us + LEAST_STEP_US)
        return;

    /* The events that still wait to be written are given the new time. */
    pb_clock_step latest = PB_INIT(CLOCK_STEP);
    latest.time_us = model->now_us + 1;
    latest.start_unix_us = saturating_sub(wall_us, after_us);
    /* A copy, since the model frees its own before the event is encoded. */
    pb_process *process = arena_copy_message(journal->scratch, model->process);
    if (!process)
        return;
    pb_clock_step *steps[MAX_STEPS];
    size_t count = 0;
    for (size_t i = saturating_sub(process->n_clock_step, MAX_STEPS - 1); i < process->n_clock_step;
         i++)
        steps[count++] = process->clock_step[i];
    steps[count++] = &latest;
    process->clock_step = steps;
    process->n_clock_step = count;
    journal_event(journal, process, latest.time_us);
}
