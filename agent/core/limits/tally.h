/* Finds the largest holders of a budget among any number, in fixed memory. Totals by type are
 * exact. Zeroed, a tally is empty. */
#pragma once

#include "core/format/schema.h"
#include "core/limits/tasks.h"

#define HOLDER_TYPES (HOLDER(ANONYMOUS) + 1)
#define TALLY_GROUPS 20
#define TALLY_NAMED 8

/* One process or mapping. Those with the same type and key are one group. */
struct share {
    Threadtrace__Holder__Type type;
    uint64_t key, amount;
    const char *name; /* NULL if it only counts toward the remainder of its type */
    uint32_t pid;
};

struct tally {
    struct tally_group {
        Threadtrace__Holder__Type type;
        uint32_t count, pid, votes;
        uint64_t key, amount, weight;
        char name[128], parent_name[TASK_NAME_BYTES];
    } groups[TALLY_GROUPS];
    struct {
        uint64_t amount;
        uint32_t count;
    } totals[HOLDER_TYPES];
    pb_holder holders[TALLY_NAMED + HOLDER_TYPES], *list[TALLY_NAMED + HOLDER_TYPES];
};

void tally_add(struct tally *tally, const struct share *share);
/* Sets the budget's holders, which point into the tally. */
void tally_publish(struct tally *tally, pb_budget *budget);
