/* Keeps the tables of definitions from filling. Past half, it gives up the entries that no thread
 * in the model refers to and that were not used since the sweep before. Only the writer calls it.
 */
#pragma once

#include "record/intake.h"

/* Zeroed, it is ready. */
struct sweeper {
    uint64_t left[ID_TABLES + 1]; /* by the last sweep: of each table, and of the content bytes */
    uint64_t swept_ns, unnamed;
    uint8_t kept[ID_TABLES][MAX_TEXTS / 8];
};

/* `unnamed` counts what has not fitted so far. The ring must have been drained. */
void sweeper_run_if_due(struct sweeper *sweeper, struct intake *intake, uint64_t unnamed);
