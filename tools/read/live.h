/* Fills a model from /proc and the cgroup files, for a process that has no agent. */
#pragma once

#include "cli/target.h"
#include "core/model/model.h"

/* Watches the process for this long. The caller destroys the model. NULL if the process ended. */
struct model *live_model(const struct target *target, uint64_t interval_us);
