/* What one run leaves in its trace's label for the next, and what it takes from the one before: how
 * that ended, and the hidden task limit that it ran into. Only the writer calls it. */
#pragma once

#include "core/limits/limits.h"
#include "record/journal.h"

/* Call once, when the trace has been opened. */
void handover_take(struct journal *journal, struct limits_reader *reader);
/* Call after each sample of the limits is in the model. */
void handover_leave_sample(struct journal *journal, struct limits_reader *reader);
/* Call after a failure is in the model. */
void handover_leave_failure(struct journal *journal, struct limits_reader *reader);
