/* The trace's times count from its start, on a clock that nobody sets. This records when the wall
 * clock is set, so that the times in a report are those of the application's log. */
#pragma once

#include "record/journal.h"

/* Call before a batch of events. */
void wall_clock_check(struct journal *journal);
