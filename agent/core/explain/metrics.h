/* A diagnosis in Prometheus's text format, for the agent's `metrics` file and for `export`. */
#pragma once

#include "core/explain/diagnosis.h"

/* Labels are bounded in number and length, so the output always fits in this. */
#define METRICS_MAX_BYTES (96U << 10)

void metrics_format(const struct diagnosis *diagnosis, struct text *out);
