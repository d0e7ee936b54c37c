/* What the writer learns about threads by looking at /proc: those that no hook saw, their names,
 * their stacks and their CPU time. Only the writer calls it. */
#pragma once

#include "record/intake.h"

/* Makes the model's live threads those of /proc/self/task. `flags` go to the ones it finds.
 * It drains the ring. If the two counts are within `slack`, it looks no further. */
void census_reconcile(struct intake *intake, uint32_t flags, size_t slack);
/* Ends the threads that did not answer the roll call, if there has been one. */
void census_end_absent(struct intake *intake);
/* Reads the names of threads that have no Java name and started at or after `since_us`. */
void census_names(struct intake *intake, uint64_t since_us);
void census_stacks(struct journal *journal);
void census_cpu(struct journal *journal);
