#include "machine.h"

#include <unistd.h>

void machine_write(const char *path, const char *text)
{
    file_write(format("%s%s", scratch_folder(), path), text);
}

void machine_put_process(struct fake_process process)
{
    machine_write(format("/proc/%u/status", process.pid),
                  format("Name:\t%s\nState:\t%s\nTgid:\t%u\nPid:\t%u\nPPid:\t%u\n"
                         "Uid:\t%u\t7\t7\t7\nVmSize:\t%llu kB\nVmRSS:\t%llu kB\nRssFile:\t0 kB\n"
                         "Threads:\t%u\nCapEff:\t%s\nSeccomp:\t0\nSeccomp_filters:\t0\n",
                         process.name, process.zombie ? "Z (zombie)" : "S (sleeping)", process.pid,
                         process.pid, process.parent, process.uid, process.size_kib,
                         process.resident_kib, process.threads ? process.threads : 1,
                         process.capabilities ? process.capabilities : "0"));
    machine_write(format("/proc/%u/cgroup", process.pid),
                  process.cgroup ? process.cgroup : "0::/\n");
}

void machine_put_jvm(struct fake_process process)
{
    process.pid = JVM_PID;
    process.name = "java";
    process.threads = process.threads ? process.threads : 50;
    machine_put_process(process);
}

void machine_set_rlimits(const char *nproc, const char *address_space)
{
    machine_write("/proc/self/limits",
                  format("Limit                     Soft Limit           Hard Limit   Units\n"
                         "Max data size             unlimited            unlimited    bytes\n"
                         "Max processes             %-20s unlimited    processes\n"
                         "Max address space         %-20s unlimited    bytes\n",
                         nproc, address_space));
}

void machine_set_pids(const char *folder, const char *max, unsigned current)
{
    machine_write(format("%s/pids.max", folder), format("%s\n", max));
    machine_write(format("%s/pids.current", folder), format("%u\n", current));
}

void machine_create(void)
{
    machine_put_jvm((struct fake_process){.uid = JVM_UID});
    cr_assert_eq(symlink(format("%d", JVM_PID), scratch_path("proc/self")), 0);
    machine_set_rlimits("unlimited", "unlimited");
    machine_write("/proc/self/mountinfo",
                  "22 1 0:5 / /proc rw - proc proc rw\n"
                  "30 1 0:26 / /cg rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n");
    machine_write("/proc/self/maps", "1000-2000 r-xp 00000000 08:01 12 /usr/bin/java\n");
    machine_write("/proc/loadavg", "0.10 0.20 0.30 2/500 4242\n");
    machine_write("/proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\n"
                                   "CommitLimit: 4194304 kB\nCommitted_AS: 6291456 kB\n");
    machine_write("/proc/sys/kernel/threads-max", "100000\n");
    machine_write("/proc/sys/kernel/pid_max", "32768\n");
    machine_write("/proc/sys/kernel/osrelease", "6.8.0\n");
    machine_write("/proc/sys/vm/max_map_count", "65530\n");
    machine_write("/proc/sys/vm/overcommit_memory", "0\n");
}

struct limits_reader *machine_reader(void)
{
    return limits_open(arena_create(MIB), scratch_folder(), 0);
}

const pb_budget *budget_of(const pb_limits *limits, uint32_t type, size_t nth)
{
    for (size_t i = 0; i < limits->n_budget; i++)
        if (limits->budget[i]->type == type && !nth--)
            return limits->budget[i];
    return NULL;
}
