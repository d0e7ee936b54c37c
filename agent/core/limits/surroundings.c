/* What seldom changes: where the cgroup files are, what namespaces hide, and who sets the limits.
 * Paths and uids are as the reading process sees them, so from the host they are the host's. */
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/limits/reader.h"

#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOST_PID_NAMESPACE "pid:[4026531836]"

void hierarchy_folder(const struct hierarchy *hierarchy, const char *cgroup, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%s%s", hierarchy->mount_point,
             path_below(cgroup, hierarchy->mount_root));
}

/* Of the mounts that hold the cgroup, keeps the one that shows the most ancestors. */
static void consider_mount(struct hierarchy *hierarchy, const char *controller,
                           const struct mount *mount)
{
    if (!strcmp(mount->point, hierarchy->mount_point))
        hierarchy->mount_point[0] = '\0'; /* mounted over */
    bool serves = hierarchy->version == 2
                      ? !strcmp(mount->type, "cgroup2")
                      : !strcmp(mount->type, "cgroup") && list_has(mount->options, controller);
    if (!serves || !path_below(hierarchy->path, mount->root))
        return;
    if (*hierarchy->mount_point && strlen(mount->root) >= strlen(hierarchy->mount_root))
        return;
    snprintf(hierarchy->mount_root, sizeof hierarchy->mount_root, "%s", mount->root);
    snprintf(hierarchy->mount_point, sizeof hierarchy->mount_point, "%s", mount->point);
}

static void visit_mount(void *context, char *line)
{
    struct limits_reader *reader = context;
    struct mount mount;
    if (!parse_mount(line, &mount))
        return;
    consider_mount(&reader->pids, "pids", &mount);
    consider_mount(&reader->memory, "memory", &mount);
    if (!strcmp(mount.type, "cgroup2"))
        reader->local_events = list_has(mount.options, "pids_localevents");
    if (!strcmp(mount.point, "/proc"))
        reader->hidepid = strstr(mount.options, "hidepid=") != NULL;
    if (!strcmp(mount.point, "/dev/termination-log") || !strcmp(mount.point, "/etc/hosts"))
        reader->kubelet_mounts |= strstr(mount.root, "/pods/") != NULL;
}

static void find_cgroups(struct limits_reader *reader, const char *membership)
{
    struct hierarchy *pids = &reader->pids, *memory = &reader->memory;
    *pids = *memory = (struct hierarchy){0};
    pids->version = parse_cgroup(membership, "pids", pids->path, sizeof pids->path);
    memory->version = parse_cgroup(membership, "memory", memory->path, sizeof memory->path);
    bool has_pids = pids->version != 0;
    procfs_each_line(&reader->procfs, "/proc/self", "mountinfo", visit_mount, reader);
    if (!*pids->mount_point || strstr(pids->path, "/.."))
        pids->version = 0;
    if (!*memory->mount_point || strstr(memory->path, "/.."))
        memory->version = 0;
    /* Only the true root of a hierarchy lacks these files. */
    const char *below_root = pids->version == 2 ? "cgroup.events" : "pids.max";
    reader->cgroups_hidden =
        pids->version ? procfs_has(&reader->procfs, pids->mount_point, below_root) : has_pids;
    char folder[PATH_MAX] = "";
    if (pids->version == 2)
        hierarchy_folder(pids, pids->path, folder);
    reader->counts_at_limit = *folder && !reader->local_events &&
                              procfs_has(&reader->procfs, folder, "pids.events.local");
    reader->refusals = (struct recent){0};
}

static bool has_suffix(const char *text, size_t length, const char *suffix)
{
    return length >= strlen(suffix) &&
           !strncmp(text + length - strlen(suffix), suffix, strlen(suffix));
}

/* The innermost service in the path. A user's own manager, user@1000.service, is not one to set. */
static void find_unit(struct limits_reader *reader)
{
    reader->unit[0] = '\0';
    for (const char *name = reader->pids.path; *name == '/';) {
        size_t length = strcspn(++name, "/");
        if (has_suffix(name, length, ".service") && strncmp(name, "user@", strlen("user@")) != 0)
            snprintf(reader->unit, sizeof reader->unit, "%.*s", (int)length, name);
        name += length;
    }
    utf8_repair(reader->unit);
    reader->user_unit = strstr(reader->pids.path, "/user@") != NULL;
}

static Threadtrace__Limits__Manager find_manager(struct limits_reader *reader)
{
    struct procfs *procfs = &reader->procfs;
    if (reader->kubelet_mounts || strstr(reader->pids.path, "kubepods"))
        return MANAGER(KUBERNETES);
    if (strstr(reader->pids.path, "/ecs/") || strstr(reader->pids.path, "/ecstasks"))
        return MANAGER(ECS);
    if (*reader->unit)
        return MANAGER(SYSTEMD);
    if (strstr(reader->pids.path, "/libpod-") ||
        procfs_has(procfs, reader->process, "root/run/.containerenv"))
        return MANAGER(PODMAN);
    if (cgroup_is_a_containers(reader->pids.path) ||
        procfs_has(procfs, reader->process, "root/.dockerenv"))
        return MANAGER(DOCKER);
    return MANAGER(SHELL);
}

static void find_pid_namespace(struct limits_reader *reader)
{
    struct procfs *procfs = &reader->procfs;
    char name[32] = "";
    reader->in_pid_namespace =
        readlink(procfs_path(procfs, "/proc/self", "ns/pid"), name, sizeof name - 1) > 0 &&
        strcmp(name, HOST_PID_NAMESPACE) != 0;
    /* From Linux 6.14 each pid namespace has its own pid_max. */
    reader->own_pid_max =
        reader->in_pid_namespace &&
        strverscmp(procfs_read(procfs, "/proc/sys/kernel", "osrelease"), "6.14") >= 0;
    reader->pid = (uint32_t)parse_number(procfs_read(procfs, reader->process, "status"), "Pid:", 0);
}

static bool in_host_user_namespace(struct limits_reader *reader, const char *process)
{
    const char *map = procfs_read(&reader->procfs, process, "uid_map");
    return !*map || parse_outer_uid(map, UINT32_MAX - 1) == UINT32_MAX - 1;
}

/* A uid_map leads only one level up, where 0 may be the root of another namespace. But the kernel's
 * own files belong to the host's root, and show which uid that has here. */
static bool is_hosts_root(struct limits_reader *reader)
{
    uint32_t uid = reader->status.uid;
    if (in_host_user_namespace(reader, "/proc/self"))
        return uid == 0;
    struct stat file;
    return parse_outer_uid(procfs_read(&reader->procfs, "/proc/self", "uid_map"), uid) == 0 &&
           stat(procfs_path(&reader->procfs, "/proc", "version"), &file) == 0 && file.st_uid == uid;
}

/* The kernel spares the host's root, and these capabilities in the host's user namespace. */
static bool is_exempt_from_nproc(struct limits_reader *reader)
{
    const uint64_t exempting = 1ULL << CAP_SYS_RESOURCE | 1ULL << CAP_SYS_ADMIN;
    return is_hosts_root(reader) ||
           (!reader->user_namespace && (reader->status.capabilities & exempting));
}

void survey_surroundings(struct limits_reader *reader)
{
    const char *membership = procfs_read(&reader->procfs, reader->process, "cgroup");
    /* A server may give up root once it has its ports. */
    uint64_t seed = reader->status.uid ^ reader->status.capabilities << 16;
    uint64_t hash = XXH3_64bits_withSeed(membership, strlen(membership), seed);
    if (!reader->surveyed || (*membership && hash != reader->membership_hash)) {
        reader->surveyed = true;
        reader->membership_hash = hash;
        find_cgroups(reader, membership);
        find_unit(reader);
        reader->manager = find_manager(reader);
        find_pid_namespace(reader);
        reader->user_namespace = !in_host_user_namespace(reader, reader->process);
        reader->nproc_exempt = is_exempt_from_nproc(reader);
    }
    reader->limits.threads = reader->status.threads;
    reader->limits.resident_bytes = reader->status.unreclaimable_bytes;
    reader->limits.seccomp = reader->status.seccomp;
    reader->limits.manager = reader->manager;
    reader->limits.unit = reader->unit;
    reader->limits.user_unit = reader->user_unit;
    reader->limits.user_namespace = reader->user_namespace;
    reader->limits.own_pid_max = reader->own_pid_max;
    reader->limits.processes_hidden = reader->in_pid_namespace || reader->hidepid;
    reader->limits.cgroups_hidden = reader->cgroups_hidden;
}
