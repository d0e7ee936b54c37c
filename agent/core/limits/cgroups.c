/* The pids and memory limits of the process's cgroup and of each ancestor, on v1 and v2. */
#include "core/base/text.h"
#include "core/limits/reader.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* The agent reads the limits well within this time of a failure. */
#define REFUSAL_WINDOW_US 1000000U

/* One cgroup on the way from the process's own to the top of the mount. */
struct level {
    struct hierarchy *hierarchy;
    char cgroup[CGROUP_PATH_BYTES], folder[PATH_MAX];
    struct recent *recent;
    size_t limits; /* found so far */
};

static void set_cgroup(struct entry *entry, const char *cgroup)
{
    snprintf(entry->cgroup, sizeof entry->cgroup, "%s", cgroup);
    utf8_repair(entry->cgroup);
    entry->is.cgroup = entry->cgroup;
}

static struct entry *add_limit(struct limits_reader *reader, struct level *level, uint32_t type,
                               const char *file, uint64_t used, uint64_t max)
{
    /* One place is always left for a limit that matters. */
    if (level->limits >= MAX_CGROUP_LIMITS - 1 && used < max / 2)
        return NULL;
    struct entry *entry = reader_add(reader, type, used, max);
    if (!entry)
        return NULL;
    level->limits++;
    set_cgroup(entry, level->cgroup);
    if (reader->full) {
        struct text path = text_over(entry->file, sizeof entry->file);
        text_add(&path, "%s/%s", level->folder, file);
        utf8_repair(entry->file);
        entry->is.file = entry->file;
    }
    return entry;
}

static pb_refused read_refusals(struct limits_reader *reader, const char *folder, const char *file,
                                struct recent *recent)
{
    uint64_t count = parse_number(procfs_read(&reader->procfs, folder, file), "max", NO_LIMIT);
    if (count == NO_LIMIT)
        return REFUSED(CANNOT_TELL);
    reader->limits.cgroup_refusals = MAX(reader->limits.cgroup_refusals, count);
    if (recent_rise(recent, count, reader->now_us, REFUSAL_WINDOW_US))
        return REFUSED(JUST_NOW);
    return count ? REFUSED(EARLIER) : REFUSED(NEVER);
}

/* Where pids.events.local exists, a refusal is counted at the cgroup whose limit made it. Elsewhere
 * it is counted in the cgroup of the task that asked, whichever ancestor refused. */
static void read_pids(struct limits_reader *reader, struct level *level)
{
    struct procfs *procfs = &reader->procfs;
    uint64_t max = procfs_number(procfs, level->folder, "pids.max", NO_LIMIT);
    if (max == NO_LIMIT)
        return;
    uint64_t used = procfs_number(procfs, level->folder, "pids.current", 0);
    struct entry *entry = add_limit(reader, level, BUDGET(CGROUP_PIDS), "pids.max", used, max);
    if (!entry)
        return;
    if (reader->counts_at_limit)
        entry->is.refused =
            read_refusals(reader, level->folder, "pids.events.local", level->recent);
    uint64_t peak = reader->full ? procfs_number(procfs, level->folder, "pids.peak", 0) : 0;
    entry->is.has_been_full = peak && peak >= max;
    if (peak && peak < max)
        entry->is.refused = REFUSED(NEVER);
}

static const struct memory_files {
    const char *max, *used, *swap_max, *swap_used, *reclaimable[3];
} memory_files[] = {
    [1] = {"memory.limit_in_bytes",
           "memory.usage_in_bytes",
           "memory.memsw.limit_in_bytes",
           "memory.memsw.usage_in_bytes",
           {"total_inactive_file", "total_active_file"}},
    [2] = {"memory.max",
           "memory.current",
           "memory.swap.max",
           "memory.swap.current",
           {"inactive_file", "active_file", "slab_reclaimable"}},
};

/* v1 limits memory and swap together. */
static uint64_t swap_left(struct limits_reader *reader, const struct level *level,
                          uint64_t memory_left)
{
    const struct memory_files *files = &memory_files[level->hierarchy->version];
    uint64_t left =
        saturating_sub(procfs_number(&reader->procfs, level->folder, files->swap_max, NO_LIMIT),
                       procfs_number(&reader->procfs, level->folder, files->swap_used, 0));
    if (level->hierarchy->version == 1)
        left = saturating_sub(left, memory_left);
    return MIN(left, reader->free_swap_bytes);
}

static void read_memory(struct limits_reader *reader, struct level *level)
{
    struct procfs *procfs = &reader->procfs;
    const struct memory_files *files = &memory_files[level->hierarchy->version];
    uint64_t max = procfs_number(procfs, level->folder, files->max, NO_LIMIT);
    if (max >= (reader->ram_bytes ? reader->ram_bytes : 1ULL << 62)) /* v1 has no word for none */
        return;
    uint64_t used = procfs_number(procfs, level->folder, files->used, 0);
    uint64_t swap_bytes =
        reader->free_swap_bytes ? swap_left(reader, level, saturating_sub(max, used)) : 0;
    const char *stat = procfs_read(procfs, level->folder, "memory.stat");
    if (!*stat)
        return;
    for (size_t i = 0; i < COUNT_OF(files->reclaimable) && files->reclaimable[i]; i++)
        used = saturating_sub(used, parse_number(stat, files->reclaimable[i], 0));
    /* v1's usage takes in kernel memory without telling how much of that is cache. */
    if (level->hierarchy->version == 1)
        used = saturating_sub(
            used,
            saturating_sub(procfs_number(procfs, level->folder, "memory.kmem.usage_in_bytes", 0),
                           reader->status.threads * KERNEL_BYTES_PER_THREAD));
    struct entry *entry = add_limit(reader, level, BUDGET(MEMORY), files->max, used, max);
    if (entry)
        entry->is.swap_bytes = swap_bytes;
    reader_note_growth(reader, entry, level->recent);
}

static void climb(struct limits_reader *reader, struct hierarchy *hierarchy,
                  void (*read)(struct limits_reader *, struct level *))
{
    if (!hierarchy->version)
        return;
    struct level level = {.hierarchy = hierarchy};
    memcpy(level.cgroup, hierarchy->path, sizeof level.cgroup);
    for (size_t height = 0; height < COUNT_OF(hierarchy->recents); height++) {
        level.recent = &hierarchy->recents[height];
        hierarchy_folder(hierarchy, level.cgroup, level.folder);
        read(reader, &level);
        if (!strcmp(level.cgroup, hierarchy->mount_root))
            return;
        char *slash = strrchr(level.cgroup, '/');
        slash[slash == level.cgroup] = '\0';
    }
}

/* The tasks of the outermost cgroup in sight, or else of the process. A `max` of 0 is for the
 * budget that only tells who holds them. */
static struct entry *add_container(struct limits_reader *reader, uint64_t max)
{
    struct entry *entry = reader_add(reader, max ? BUDGET(OUTSIDE) : BUDGET(CGROUP_PIDS),
                                     reader->status.threads, max);
    if (entry && reader->pids.version && reader->cgroups_hidden) {
        entry->is.used = procfs_number(&reader->procfs, reader->pids.mount_point, "pids.current",
                                       entry->is.used);
        set_cgroup(entry, reader->pids.mount_root);
    }
    if (entry && !max)
        reader->limits.container = &entry->is;
    return entry;
}

/* The pod's other containers share the limit, so it does not always refuse at the same count. */
static void add_assumed_limit(struct limits_reader *reader)
{
    uint64_t max = reader->assumed.max_tasks;
    struct entry *entry = add_container(reader, max);
    if (!entry || !reader->assumed.learnt)
        return;
    entry->is.learnt = true;
    if (!reader->cgroups_hidden || entry->is.used > max + max / 16) {
        reader->assumed.max_tasks = 0;
        reader->entry_count--;
    }
}

void read_cgroup_limits(struct limits_reader *reader)
{
    climb(reader, &reader->pids, read_pids);
    if (reader->pids.version && !reader->counts_at_limit) {
        char folder[PATH_MAX];
        hierarchy_folder(&reader->pids, reader->pids.path, folder);
        reader->limits.cgroup_refused =
            read_refusals(reader, folder, "pids.events", &reader->refusals);
    }
    if (reader->pids.version && reader->cgroups_hidden && reader->full)
        add_container(reader, 0);
    if (reader->assumed.max_tasks)
        add_assumed_limit(reader);
    climb(reader, &reader->memory, read_memory);
}
