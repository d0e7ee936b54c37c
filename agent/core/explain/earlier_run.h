/* The run before this one, in words. */
#pragma once

#include "core/explain/findings.h"

/* As in JSON and metrics: "exited", "died", "out-of-memory" or "unknown". */
const char *earlier_run_end_name(const pb_earlier_run *earlier);
/* What went wrong in it, such as "failed to create a thread"; NULL if nothing did that threads
 * could explain, or if `earlier` is NULL. */
const char *earlier_run_trouble(const pb_earlier_run *earlier);
/* Adds a finding on it, unless it ended well. */
void write_earlier_run(struct text_builder *builder);
