/* The events of an incident that are not about single threads: the process, the source, the
 * limits and the crash. */
#pragma once

#include "incident/definitions.h"
#include "incident/timeline.h"

void facts_send_opening(struct incident *incident, const struct timeline *timeline,
                        struct definitions *definitions);
void facts_send_closing(const struct incident *incident, const struct timeline *timeline,
                        struct definitions *definitions);

/* The starts that failed, by the logs or else by the hs_err file; the latest last. */
struct refusals facts_refusals(const struct incident *incident);
/* What is known of the limits at a failure at this uptime, which may be 0. */
pb_limits *facts_limits_at_failure(const struct incident *incident, struct arena *arena,
                                   uint64_t uptime_us);
