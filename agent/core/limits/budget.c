#include "core/limits/budget.h"

#include <string.h>
#include <sys/param.h>

/* An idle Java thread: the stack pages it has touched, the JVM's records and the kernel's. */
#define RESIDENT_BYTES_PER_THREAD (128U << 10)

bool budget_in_bytes(const pb_budget *budget)
{
    return !budget_counts_tasks(budget) && budget_resource(budget) != RESOURCE_MAPPINGS;
}

const char *budget_where(const pb_budget *budget)
{
    if (budget->type == BUDGET(OUTSIDE))
        return budget->learnt ? "from an earlier refusal" : "from tasklimit";
    return *budget->cgroup ? budget->cgroup : limit_row(budget->type)->where;
}

uint64_t budget_thread_cost(const pb_budget *budget, uint64_t stack_bytes)
{
    if (budget_resource(budget) == RESOURCE_MAPPINGS)
        return MAPPINGS_PER_THREAD;
    if (budget_resource(budget) == RESOURCE_RESIDENT_MEMORY)
        return MAX(budget->thread_bytes, RESIDENT_BYTES_PER_THREAD);
    return budget_in_bytes(budget) ? MAX(stack_bytes, 1) : 1;
}

static uint64_t capacity(const pb_budget *budget)
{
    uint64_t own = saturating_sub(budget->max, budget->withheld);
    return own + MIN(budget->swap_bytes, UINT64_MAX - own);
}

uint64_t budget_left(const pb_budget *budget)
{
    return saturating_sub(capacity(budget), budget->used);
}

uint64_t budget_room(const pb_budget *budget, uint64_t stack_bytes)
{
    return budget_left(budget) / budget_thread_cost(budget, stack_bytes);
}

double budget_fullness(const pb_budget *budget)
{
    if (!budget_left(budget))
        return 1;
    return (double)budget->used / (double)capacity(budget);
}

double budget_percent(const pb_budget *budget)
{
    return budget->max ? MIN(100.0 * (double)budget->used / (double)budget->max, 999) : 100;
}

uint64_t budget_held_by(const pb_budget *budget, uint32_t holder_type)
{
    uint64_t amount = 0;
    for (size_t i = 0; i < budget->n_holder; i++)
        if (budget->holder[i]->type == holder_type)
            amount += budget->holder[i]->amount;
    return amount;
}

uint64_t budget_start_up_bytes(const pb_budget *budget, const pb_process *process)
{
    if (budget_resource(budget) != RESOURCE_ADDRESS_SPACE)
        return budget_in_bytes(budget) ? process_flag(process, "InitialHeapSize") : 0;
    return process_flag(process, "MaxHeapSize") +
           process_flag(process, "CompressedClassSpaceSize") +
           process_flag(process, "ReservedCodeCacheSize");
}

bool cgroup_is_a_containers(const char *cgroup)
{
    return strstr(cgroup, "/docker/") || strstr(cgroup, "/docker-") || strstr(cgroup, "/libpod-") ||
           strstr(cgroup, "kubepods") || strstr(cgroup, "/ecs/") || strstr(cgroup, "/ecstasks");
}

const pb_budget *limits_fullest_memory(const pb_limits *limits)
{
    const pb_budget *fullest = NULL;
    for (size_t i = 0; i < limits->n_budget; i++) {
        const pb_budget *budget = limits->budget[i];
        if (budget_resource(budget) == RESOURCE_RESIDENT_MEMORY &&
            (!fullest || budget_fullness(budget) > budget_fullness(fullest)))
            fullest = budget;
    }
    return fullest;
}

uint32_t limits_fullest_percent(const pb_limits *limits)
{
    double fullest = 0;
    for (size_t i = 0; i < limits->n_budget; i++)
        if (budget_resource(limits->budget[i]) != RESOURCE_NONE)
            fullest = MAX(fullest, budget_fullness(limits->budget[i]));
    return (uint32_t)(fullest * 100 + 1e-9);
}

uint64_t limits_room_for_threads(const pb_limits *limits, uint64_t stack_bytes)
{
    uint64_t room = UINT64_MAX;
    for (size_t i = 0; i < limits->n_budget; i++)
        if (budget_resource(limits->budget[i]) != RESOURCE_NONE)
            room = MIN(room, budget_room(limits->budget[i], stack_bytes));
    return room;
}
