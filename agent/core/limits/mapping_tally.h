/* Counts the lines of a /proc/PID/maps, and tallies what they hold of each budget, by kind and by
 * file. It belongs to one thread. */
#pragma once

#include "core/limits/budget.h"
#include "core/limits/parse.h"
#include "core/limits/tally.h"

/* Zeroed, it only counts. */
struct mapping_tally {
    const pb_budget *budgets[MAX_BUDGETS];
    struct tally *tallies[MAX_BUDGETS];
    size_t budget_count;
    uint64_t count;
    struct mapping held; /* an anonymous mapping, whose kind may depend on the next */
    bool holds_stack;    /* that is a part of a stack */
};

void mapping_tally_line(struct mapping_tally *scan, const char *line);
void mapping_tally_end(struct mapping_tally *scan);
