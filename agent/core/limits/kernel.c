/* The process's resource limits and the machine-wide settings. */
#include "core/limits/reader.h"

#include <linux/capability.h>
#include <stdio.h>
#include <sys/param.h>

/* Once pids have wrapped around, those below this are not given out again. */
#define RESERVED_PIDS 300U

enum {
    OVERCOMMIT_GUESS,
    OVERCOMMIT_ALWAYS,
    OVERCOMMIT_NEVER
};

static void add_rlimit(struct limits_reader *reader, const char *limits, uint32_t type,
                       const char *key, uint64_t used)
{
    struct entry *entry = reader_add(reader, type, used, parse_number(limits, key, NO_LIMIT));
    if (entry)
        entry->is.hard_max = parse_hard_limit(limits, key);
}

void read_process_limits(struct limits_reader *reader)
{
    const struct process_status *status = &reader->status;
    const char *limits = procfs_read(&reader->procfs, reader->process, "limits");
    if (!reader->nproc_exempt) /* count_processes adds the user's other tasks */
        add_rlimit(reader, limits, BUDGET(RLIMIT_NPROC), "Max processes", status->threads);
    add_rlimit(reader, limits, BUDGET(RLIMIT_AS), "Max address space", status->size_bytes);
    add_rlimit(reader, limits, BUDGET(RLIMIT_DATA), "Max data size", status->data_bytes);
}

static uint64_t unusable_low_pids(struct limits_reader *reader)
{
    if (reader->in_pid_namespace && !reader->own_pid_max)
        return RESERVED_PIDS; /* the host's cannot be seen */
    uint64_t unusable = 0;
    for (uint32_t pid = 0; pid < RESERVED_PIDS; pid++) {
        char name[16];
        snprintf(name, sizeof name, "%u", pid);
        unusable += !procfs_has(&reader->procfs, "/proc", name);
    }
    return unusable;
}

static void read_task_limits(struct limits_reader *reader)
{
    struct procfs *procfs = &reader->procfs;
    uint32_t tasks = parse_loadavg_tasks(procfs_read(procfs, "/proc", "loadavg"));
    reader->limits.machine_tasks = tasks;
    if (!tasks)
        return;
    reader_add(reader, BUDGET(THREADS_MAX), tasks,
               procfs_number(procfs, "/proc/sys/kernel", "threads-max", NO_LIMIT));
    struct entry *pids =
        reader_add(reader, BUDGET(PID_MAX), reader->own_pid_max ? reader->status.threads : tasks,
                   procfs_number(procfs, "/proc/sys/kernel", "pid_max", NO_LIMIT));
    if (pids && reader->full && tasks + RESERVED_PIDS > pids->is.max / 2)
        pids->is.withheld = unusable_low_pids(reader);
}

/* What strict overcommit keeps back so that root, and the user, can still log in and kill. */
static uint64_t commit_reserve_bytes(struct limits_reader *reader)
{
    struct procfs *procfs = &reader->procfs;
    uint64_t user_bytes = procfs_number(procfs, "/proc/sys/vm", "user_reserve_kbytes", 0) << 10;
    uint64_t bytes = MIN(user_bytes, reader->status.size_bytes / 32);
    if (!(reader->status.capabilities & 1ULL << CAP_SYS_ADMIN))
        bytes += procfs_number(procfs, "/proc/sys/vm", "admin_reserve_kbytes", 0) << 10;
    return bytes;
}

/* When others have filled the machine it is not this JVM's news: the kernel kills them first. */
static void add_machine_memory(struct limits_reader *reader, uint64_t total_bytes,
                               uint64_t available_bytes)
{
    if (available_bytes >= total_bytes)
        return;
    uint64_t used_bytes = total_bytes - available_bytes;
    if (reader->status.unreclaimable_bytes >= used_bytes / 2)
        reader_note_growth(reader, reader_add(reader, BUDGET(MEMORY), used_bytes, total_bytes),
                           &reader->machine_memory);
}

static void read_memory_limits(struct limits_reader *reader)
{
    struct procfs *procfs = &reader->procfs;
    uint64_t mode = procfs_number(procfs, "/proc/sys/vm", "overcommit_memory", OVERCOMMIT_GUESS);
    const char *meminfo = procfs_read(procfs, "/proc", "meminfo");
    reader->ram_bytes = parse_number(meminfo, "MemTotal:", 0);
    reader->free_swap_bytes = parse_number(meminfo, "SwapFree:", 0);
    uint64_t total_bytes = reader->ram_bytes + parse_number(meminfo, "SwapTotal:", 0);
    add_machine_memory(reader, total_bytes,
                       parse_number(meminfo, "MemAvailable:", total_bytes) +
                           reader->free_swap_bytes);
    if (mode != OVERCOMMIT_ALWAYS)
        reader->limits.largest_stack_bytes = total_bytes;
    if (mode != OVERCOMMIT_NEVER)
        return;
    struct entry *commit =
        reader_add(reader, BUDGET(OVERCOMMIT), parse_number(meminfo, "Committed_AS:", 0),
                   parse_number(meminfo, "CommitLimit:", NO_LIMIT));
    if (commit)
        commit->is.withheld = commit_reserve_bytes(reader);
}

void read_machine_limits(struct limits_reader *reader)
{
    read_task_limits(reader);
    read_memory_limits(reader);
}
