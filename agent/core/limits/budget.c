#include "core/limits/budget.h"

#include "core/limits/limits.h"

#include <string.h>
#include <sys/param.h>

/* An idle Java thread: the stack pages it has touched, the JVM's records and the kernel's. */
#define RESIDENT_BYTES_PER_THREAD (128U << 10)

bool budget_is_known(const pb_budget *budget)
{
    return (uint32_t)budget->type < BUDGET_TYPES;
}

bool budget_counts_tasks(const pb_budget *budget)
{
    return (uint32_t)budget->type <= BUDGET(CGROUP_PIDS);
}

bool budget_in_bytes(const pb_budget *budget)
{
    return (uint32_t)budget->type >= BUDGET(RLIMIT_AS);
}

uint64_t budget_thread_cost(const pb_budget *budget, uint64_t stack_bytes)
{
    if (budget->type == BUDGET(MAX_MAP_COUNT))
        return MAPPINGS_PER_THREAD;
    if (budget->type == BUDGET(MEMORY))
        return MAX(budget->thread_bytes, RESIDENT_BYTES_PER_THREAD);
    return budget_in_bytes(budget) ? MAX(stack_bytes, 1) : 1;
}

uint64_t budget_left(const pb_budget *budget)
{
    return saturating_sub(saturating_sub(budget->max, budget->withheld), budget->used);
}

double budget_fullness(const pb_budget *budget)
{
    if (!budget_left(budget))
        return 1;
    return (double)budget->used / (double)(budget->max - budget->withheld);
}

bool cgroup_is_a_containers(const char *cgroup)
{
    return strstr(cgroup, "/docker/") || strstr(cgroup, "/docker-") || strstr(cgroup, "/libpod-") ||
           strstr(cgroup, "kubepods");
}

uint32_t limits_fullest_percent(const pb_limits *limits)
{
    double fullest = 0;
    for (size_t i = 0; i < limits->n_budget; i++)
        if (budget_is_known(limits->budget[i]))
            fullest = MAX(fullest, budget_fullness(limits->budget[i]));
    return (uint32_t)(fullest * 100 + 1e-9);
}

uint64_t limits_room_for_threads(const pb_limits *limits, uint64_t stack_bytes)
{
    uint64_t room = UINT64_MAX;
    for (size_t i = 0; i < limits->n_budget; i++) {
        const pb_budget *budget = limits->budget[i];
        if (budget_is_known(budget))
            room = MIN(room, budget_left(budget) / budget_thread_cost(budget, stack_bytes));
    }
    return room;
}
