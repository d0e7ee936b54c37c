/* Who else holds the shared budgets: other processes, and zombies by parent. It reads the kernel's
 * short name for each, never a command line or an environment. */
#include "core/base/table.h"
#include "core/limits/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COST_PER_PROCESS_US 50U

struct process {
    uint32_t pid;
    struct process_status status;
    char pids_cgroup[CGROUP_PATH_BYTES], memory_cgroup[CGROUP_PATH_BYTES];
};

static const char *read_of(struct limits_reader *reader, uint32_t pid, const char *file)
{
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%u", pid);
    return procfs_read(&reader->procfs, folder, file);
}

/* v1 shows a zombie in the root cgroup, though it still counts where it died. */
static void read_cgroups(struct limits_reader *reader, struct process *process)
{
    bool use_parent = process->status.zombie && reader->pids.version == 1;
    const char *text =
        read_of(reader, use_parent ? process->status.parent : process->pid, "cgroup");
    parse_cgroup(text, "pids", process->pids_cgroup, sizeof process->pids_cgroup);
    parse_cgroup(text, "memory", process->memory_cgroup, sizeof process->memory_cgroup);
}

static bool is_inside(const char *cgroup, const char *ancestor)
{
    return *cgroup && strncmp(cgroup, "/..", strlen("/..")) != 0 && path_below(cgroup, ancestor);
}

static uint64_t amount_held(const struct limits_reader *reader, const pb_budget *budget,
                            const struct process *process)
{
    const struct process_status *status = &process->status;
    const struct limit *limit = limit_row(budget->type);
    bool tasks = limit->resource == RESOURCE_TASKS;
    if (limit->scope == SCOPE_PROCESS ||
        (limit->id == LIMIT_OUTSIDE && !*budget->cgroup && process->pid != reader->pid) ||
        (limit->scope == SCOPE_USER && status->uid != reader->status.uid) ||
        (*budget->cgroup &&
         !is_inside(tasks ? process->pids_cgroup : process->memory_cgroup, budget->cgroup)))
        return 0;
    if (limit->resource == RESOURCE_PRIVATE_MEMORY) /* this process's is told by kind of mapping */
        return process->pid == reader->pid ? 0 : status->data_bytes;
    return tasks ? status->threads : status->unreclaimable_bytes;
}

static struct share share_of(const struct limits_reader *reader, const struct process *process)
{
    const struct process_status *status = &process->status;
    if (process->pid == reader->pid)
        return (struct share){.type = HOLDER(THIS_PROCESS)};
    uint32_t apart = status->zombie ? status->parent : status->threads > 1 ? process->pid : 0;
    return (struct share){
        .type = status->zombie ? HOLDER(ZOMBIES) : HOLDER(PROCESSES),
        .key = XXH3_64bits_withSeed(status->name, strlen(status->name), apart),
        .name = status->name,
        .pid = status->zombie ? status->parent : process->pid,
    };
}

static void tally_process(struct limits_reader *reader, struct process *process)
{
    read_cgroups(reader, process);
    struct share share = share_of(reader, process);
    for (size_t i = 0; i < reader->entry_count; i++) {
        share.amount = amount_held(reader, &reader->entries[i].is, process);
        tally_add(reader->entries[i].tally, &share);
    }
}

static void visit_process(void *context, const char *name)
{
    struct limits_reader *reader = context;
    struct process process = {.pid = (uint32_t)strtoul(name, NULL, 10)};
    if (process.pid == reader->pid)
        process.status = reader->status;
    else if (!process.pid || !parse_status(read_of(reader, process.pid, "status"), &process.status))
        return;
    reader->census.pace.cost_us += COST_PER_PROCESS_US;
    if (process.pid != reader->pid) {
        reader->census.visible_others += process.status.threads;
        if (process.status.uid == reader->status.uid)
            reader->census.user_others += process.status.threads;
    }
    if (reader->full)
        tally_process(reader, &process);
}

static void name_parents(struct limits_reader *reader, struct tally *tally)
{
    for (struct tally_group *group = tally->groups; group < tally->groups + TALLY_GROUPS; group++) {
        struct process_status parent;
        if (group->type == HOLDER(ZOMBIES) &&
            parse_status(read_of(reader, group->pid, "status"), &parent))
            memcpy(group->parent_name, parent.name, sizeof group->parent_name);
    }
}

static void take_census(struct limits_reader *reader, uint32_t machine_others)
{
    reader->census.pace = (struct pace){.last_us = reader->now_us};
    reader->census.user_others = reader->census.visible_others = 0;
    reader->census.machine_others = machine_others;
    folder_each(procfs_path(&reader->procfs, "/proc", ""), visit_process, reader);
    for (size_t i = 0; reader->full && i < reader->entry_count; i++)
        name_parents(reader, reader->entries[i].tally);
}

/* The machine's count of tasks is free to read, and bounds what others can hold of a limit. */
static bool is_stale(const struct limits_reader *reader, const struct entry *entry,
                     uint32_t machine_others)
{
    if (!entry)
        return false;
    uint64_t drift = distance(machine_others, reader->census.machine_others);
    bool matters = machine_others + reader->status.threads > entry->is.max / 4;
    return matters && pace_allows(&reader->census.pace, reader->now_us, drift > entry->is.max / 32);
}

void count_processes(struct limits_reader *reader)
{
    struct entry *user = reader_find(reader, BUDGET(RLIMIT_NPROC));
    struct entry *namespace = reader->own_pid_max ? reader_find(reader, BUDGET(PID_MAX)) : NULL;
    uint32_t others =
        (uint32_t)saturating_sub(reader->limits.machine_tasks, reader->status.threads);
    if (reader->full || is_stale(reader, user, others) || is_stale(reader, namespace, others))
        take_census(reader, others);
    if (user)
        user->is.used += reader->census.user_others;
    if (namespace)
    namespace->is.used += reader->census.visible_others;
}
