/* Applies each event to the model and writes it to the trace, in frames. It opens every segment
 * with a checkpoint, and resumes with one after a fault. Only the writer calls it. */
#pragma once

#include "core/base/saturating.h"
#include "core/model/model.h"
#include "record/encoder.h"
#include "record/file/spares.h"
#include "record/file/trace_file.h"
#include "record/records.h"

struct journal {
    struct model *model;
    struct arena *scratch; /* emptied before each of the writer's turns */
    struct spares spares;
    uint64_t start_ns;
    uint64_t
        unwritten; /* steps and failures that the file did not take, or that were deleted with it */
    uint64_t
        defined_bytes; /* about what the definitions since the last sweep add to a checkpoint */
    uint64_t rotate_at_bytes; /* 0 before the first checkpoint */
    int fault;                /* why events are not being written: a negative errno, or 0 */
    bool off;                 /* file=off: events go only to the model */

    /* The rest is the journal's own. */
    uint64_t retry_ns, complained_ns;
    uint64_t segment_events;
    bool in_checkpoint, told_of_other_path;
    struct trace_file file;
    struct encoder encoder;
};

/* For a zeroed journal; false if there is no memory. */
bool journal_reserve(struct journal *journal);
/* Begins a run, and gives `process` its identity. Touches no file. */
void journal_open(struct journal *journal, const struct options *options, pb_process *process);
void journal_close(struct journal *journal);

/* Call before a batch of events. Opens the file, or opens it again, if it has to. After a fault
 * it tries only now and then, unless `insist`. */
void journal_tend(struct journal *journal, bool insist);

void journal_step(struct journal *journal, const struct step *step);
void journal_event(struct journal *journal, const void *body, uint64_t time_us);
/* False, with nothing written, if the model has no room for the definition. */
bool journal_define(struct journal *journal, const void *definition);
void journal_note(struct journal *journal, const char *text);
void journal_flush(struct journal *journal);

static inline uint64_t journal_time_us(const struct journal *journal, uint64_t time_ns)
{
    return saturating_sub(time_ns, journal->start_ns) / NS_PER_US;
}

static inline uint64_t journal_now_us(const struct journal *journal)
{
    return journal_time_us(journal, clock_now_ns());
}
