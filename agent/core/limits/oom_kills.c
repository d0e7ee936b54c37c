#include "core/limits/oom_kills.h"

#include "core/base/table.h"
#include "core/limits/reader.h"

#include <sys/stat.h>

static void read_cgroup_kills(struct limits_reader *reader, const char *cgroup,
                              struct oom_counts *counts)
{
    const struct hierarchy *memory = &reader->memory;
    if (!memory->version || *cgroup != '/' || !path_below(cgroup, memory->mount_root))
        return;
    char folder[PATH_MAX];
    hierarchy_folder(memory, cgroup, folder);
    struct stat status;
    if (stat(procfs_path(&reader->procfs, folder, ""), &status) != 0)
        return;
    const char *file = memory->version == 2 ? "memory.events" : "memory.oom_control";
    counts->cgroup_id = status.st_ino;
    counts->cgroup_kills =
        (uint32_t)parse_number(procfs_read(&reader->procfs, folder, file), "oom_kill", 0);
}

struct oom_counts oom_counts_read(struct limits_reader *reader, const pb_budget *memory)
{
    struct procfs *procfs = &reader->procfs;
    uint64_t kills = parse_number(procfs_read(procfs, "/proc", "vmstat"), "oom_kill", NO_LIMIT);
    const char *boot = procfs_read(procfs, "/proc/sys/kernel/random", "boot_id");
    if (kills == NO_LIMIT || !*boot)
        return (struct oom_counts){0};
    struct oom_counts counts = {.boot_id = XXH3_64bits(boot, strlen(boot)),
                                .machine_kills = (uint32_t)kills};
    if (memory) {
        counts.percent = (uint8_t)(100 * budget_fullness(memory));
        read_cgroup_kills(reader, memory->cgroup, &counts);
    }
    return counts;
}

/* Docker, Kubernetes and systemd make a new cgroup at each restart, which leaves only the machine's
 * count. On cgroup v1 a kill is counted at the victim's cgroup alone, so a cgroup's count that has
 * not risen proves nothing. */
enum fate oom_counts_judge(const struct oom_counts *then, const struct oom_counts *now, bool prompt)
{
    if (!then->boot_id || then->boot_id != now->boot_id)
        return FATE_UNKNOWN;
    if (now->machine_kills == then->machine_kills)
        return FATE_OTHER_DEATH;
    if (then->cgroup_id && then->cgroup_id == now->cgroup_id)
        return now->cgroup_kills > then->cgroup_kills ? FATE_OOM_KILLED : FATE_UNKNOWN;
    return prompt && then->percent >= OOM_BRINK_PERCENT ? FATE_OOM_KILLED : FATE_UNKNOWN;
}
