/* Gives an id to each place where threads are created, together with where their parents were. */
#pragma once

#include "record/journal.h"

/* Defines the origin in the journal if it is new. 0 if the table is full. */
uint32_t origins_intern(struct map *origins, struct journal *journal,
                        const struct creation *creation, uint32_t parent);
