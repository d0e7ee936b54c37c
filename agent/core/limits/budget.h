/* What each type of budget is, and what a thread takes from it. A budget may come from a damaged
 * or a later trace, so any value in it is survived. Any thread may call. */
#pragma once

#include "core/base/saturating.h"
#include "core/format/schema.h"

#include <stdbool.h>

#define BUDGET_TYPES (BUDGET(MEMORY) + 1)
#define MAPPINGS_PER_THREAD 2ULL              /* a stack and its guard */
#define KERNEL_BYTES_PER_THREAD (32ULL << 10) /* its kernel stack, task and page table */

static inline uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

bool budget_is_known(const pb_budget *budget);
bool budget_counts_tasks(const pb_budget *budget);
bool budget_in_bytes(const pb_budget *budget);

/* What one more thread takes from it; never 0. */
uint64_t budget_thread_cost(const pb_budget *budget, uint64_t stack_bytes);
/* What can still be had. */
uint64_t budget_left(const pb_budget *budget);
/* From 0 to 1. */
double budget_fullness(const pb_budget *budget);

/* Whether a container runtime made the cgroup with this path. */
bool cgroup_is_a_containers(const char *cgroup);
