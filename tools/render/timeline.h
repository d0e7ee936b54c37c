/* The page's chart of live threads over time. */
#pragma once

#include "core/explain/diagnosis.h"
#include "render/peaks.h"

#include <jansson.h>

/* A new object: `times_us`, none before `since_us`; `series`, each a `rank`, `label` and `live` at
 * those times; `failures`; `limit`, or null; `sampled_until_us`, before which the points are the
 * model's samples and not peaks; `before_shutdown`, if the JVM's shutdown is left out; `survivors`,
 * if the source only lists the threads of some moments; and `timed`, unless its times are made up.
 */
json_t *timeline_json(const struct diagnosis *diagnosis, const struct peaks *peaks,
                      uint64_t since_us);
