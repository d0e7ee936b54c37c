/* Gives an id to each place where threads are created, together with where their parents were. */
#pragma once

#include "record/journal.h"

/* Zeroed, it is empty. */
struct origins {
    struct map ids;
    bool used[MAX_ORIGINS]; /* since the last sweep */
};

/* Defines the origin in the journal if it is new, and gives it its id. 0 if there is no room. */
uint32_t origins_intern(struct origins *origins, struct journal *journal, pb_origin origin);
/* Gives up the id, unless it is `needed` or was used since the last call. True if it stays. */
bool origins_sweep(struct origins *origins, const struct model *model, uint32_t id, bool needed);
