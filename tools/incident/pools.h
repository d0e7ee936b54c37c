/* Finds the pool that each thread works for. The agent reads that from the heap. Here it comes from
 * the executor that a dump names, from the queue that idle workers wait on, or else from names. */
#pragma once

#include "incident/incident.h"

/* `lives[i]` is the life of the snapshot's thread i. */
void pools_from_snapshot(struct incident *incident, const struct snapshot *snapshot,
                         struct life *const *lives);
/* For the workers that no snapshot has placed. */
void pools_from_names(struct incident *incident);
