/* Decides which snapshots and logs are of one JVM. */
#pragma once

#include "incident/incident.h"

/* The incident that the snapshot belongs to, which may be new. `previous` is that of the snapshot
 * before it in the same file, or NULL. `name` must outlive the incidents. */
struct incident *incident_of(struct incidents *incidents, const struct snapshot *snapshot,
                             struct incident *previous, const char *name);
/* Once all files are read: if they show one JVM, the logs that show none are taken to be its. */
void incidents_join_logs(struct incidents *incidents);
