#include "core/limits/limit_table.h"

#include "core/base/arena.h"

/* The task limits come in the order in which the kernel checks them. */
static const struct limit rows[] = {
    {BUDGET(RLIMIT_NPROC), "rlimit-nproc", "the process", "RLIMIT_NPROC (ulimit -u)",
     RESOURCE_TASKS, SCOPE_USER, SETTING_RLIMIT, .rlimit = {"LimitNPROC", "nproc"}},
    {BUDGET(THREADS_MAX), "threads-max", "the machine", "kernel.threads-max", RESOURCE_TASKS,
     SCOPE_MACHINE, .setting = SETTING_SYSCTL},
    {BUDGET(PID_MAX), "pid-max", "the machine", "kernel.pid_max", RESOURCE_TASKS, SCOPE_MACHINE,
     SETTING_SYSCTL, .highest = 4194304},
    {BUDGET(CGROUP_PIDS), "cgroup-pids", "a cgroup", "cgroup pids.max", RESOURCE_TASKS,
     SCOPE_CGROUP, .setting = SETTING_PIDS_MAX},
    {BUDGET(MAX_MAP_COUNT), "max-map-count", "the machine", "vm.max_map_count", RESOURCE_MAPPINGS,
     SCOPE_PROCESS, .setting = SETTING_SYSCTL},
    {BUDGET(RLIMIT_AS), "rlimit-as", "the process", "RLIMIT_AS (ulimit -v)", RESOURCE_ADDRESS_SPACE,
     SCOPE_PROCESS, SETTING_RLIMIT, .rlimit = {"LimitAS", "as"}},
    {BUDGET(RLIMIT_DATA), "rlimit-data", "the process", "RLIMIT_DATA (ulimit -d)",
     RESOURCE_PRIVATE_MEMORY, SCOPE_PROCESS, SETTING_RLIMIT, .rlimit = {"LimitDATA", "data"}},
    {BUDGET(OVERCOMMIT), "overcommit", "the machine", "CommitLimit (vm.overcommit_memory=2)",
     RESOURCE_PRIVATE_MEMORY, SCOPE_MACHINE, .setting = SETTING_OVERCOMMIT},
    {BUDGET(MEMORY), "memory", "the machine", "memory", RESOURCE_RESIDENT_MEMORY, SCOPE_CGROUP,
     .setting = SETTING_MEMORY_MAX},
    {LIMIT_STACK_SIZE, "stack-size", .where = "the thread"},
    {LIMIT_SECCOMP, "seccomp", .where = "the process"},
    {LIMIT_OUTSIDE, "outside-container", "outside the container",
     "the task limit outside the container", RESOURCE_TASKS, SCOPE_CGROUP,
     .setting = SETTING_OUTSIDE},
    {LIMIT_NONE, "none", .where = ""},
    {LIMIT_UNKNOWN, "unknown", .where = ""}, /* last, as limit_row falls back on it */
};
_Static_assert(COUNT_OF(rows) <= 8 * sizeof(limit_set), "each row has a bit in a set");

const struct limit *limit_row(uint32_t id)
{
    const struct limit *row = rows;
    while (row->id != id && row->id != LIMIT_UNKNOWN)
        row++;
    return row;
}

limit_set limit_bit(uint32_t id)
{
    return 1U << (limit_row(id) - rows);
}

limit_set limits_counting(enum resource resource)
{
    limit_set set = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        set |= (limit_set)(rows[i].resource == resource) << i;
    return set;
}

const struct limit *limit_set_take(limit_set *set)
{
    const struct limit *first = *set ? &rows[__builtin_ctz(*set)] : NULL;
    *set &= *set - 1;
    return first;
}
