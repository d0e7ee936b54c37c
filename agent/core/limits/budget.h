/* A budget is one reading of a limit: its use and its maximum. It may come from a damaged or a
 * later trace, so any value in it is survived. Any thread may call. */
#pragma once

#include "core/base/saturating.h"
#include "core/limits/limit_table.h"

#include <stdbool.h>

#define MAX_BUDGETS 24U                       /* in one reading */
#define MAPPINGS_PER_THREAD 2ULL              /* a stack and its guard */
#define KERNEL_BYTES_PER_THREAD (32ULL << 10) /* its kernel stack, task and page table */

/* The JVM's compiler and GC threads come and go, so a limit that it is pressing against may show
 * room for this many. */
#define FULL_WITH_ROOM 2U

static inline uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static inline enum resource budget_resource(const pb_budget *budget)
{
    return limit_row(budget->type)->resource;
}

static inline bool budget_counts_tasks(const pb_budget *budget)
{
    return budget_resource(budget) == RESOURCE_TASKS;
}

bool budget_in_bytes(const pb_budget *budget);
/* Where its limit is set: a cgroup's path, "the process" and so on. */
const char *budget_where(const pb_budget *budget);

/* What one more thread takes from it; never 0. */
uint64_t budget_thread_cost(const pb_budget *budget, uint64_t stack_bytes);
/* What can still be had, swap included, and how many threads with such a stack that is. */
uint64_t budget_left(const pb_budget *budget);
uint64_t budget_room(const pb_budget *budget, uint64_t stack_bytes);
/* From 0 to 1, of what can be had. */
double budget_fullness(const pb_budget *budget);
/* From 0 to 999, of its maximum. */
double budget_percent(const pb_budget *budget);
/* What the holders of this type have together. */
uint64_t budget_held_by(const pb_budget *budget, uint32_t holder_type);
/* What a JVM takes of it at once as it starts, for its heap, classes and code. */
uint64_t budget_start_up_bytes(const pb_budget *budget, const pb_process *process);

/* How much of the fullest limit is in use, from 0 to 100. */
uint32_t limits_fullest_percent(const pb_limits *limits);
/* The least room of any budget; UINT64_MAX if there is none. */
uint64_t limits_room_for_threads(const pb_limits *limits, uint64_t stack_bytes);

/* Whether a container runtime made the cgroup with this path. */
bool cgroup_is_a_containers(const char *cgroup);
/* The fullest budget of resident memory, or NULL. */
const pb_budget *limits_fullest_memory(const pb_limits *limits);
