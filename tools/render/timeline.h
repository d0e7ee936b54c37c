/* The page's chart of live threads over time. */
#pragma once

#include "core/explain/diagnosis.h"

#include <jansson.h>

/* A new object: `times_us`; `series`, each a site's `rank`, `label` and `live` at those times, the
 * last for all other sites if there are more; `failures`; and `limit`, or null. */
json_t *timeline_json(const struct diagnosis *diagnosis);
