/* What the files of this folder share: the reader's state, and each one's part of a reading. */
#pragma once

#include "core/limits/limits.h"
#include "core/limits/parse.h"
#include "core/limits/procfs.h"
#include "core/limits/tally.h"

#define MAX_CGROUP_LIMITS 4 /* of each controller */
#define CGROUP_PATH_BYTES 512

/* A budget, with the memory that its message points to. */
struct entry {
    pb_budget is;
    char cgroup[CGROUP_PATH_BYTES], file[CGROUP_PATH_BYTES + 128];
    struct tally *tally;
};

/* Two earlier values of a counter, to tell how much it has risen lately. */
struct recent {
    uint64_t older, newer, newer_us;
};

/* When a count that takes long was last made, and what it cost. */
struct pace {
    uint64_t last_us, cost_us;
};

/* Where one controller's files are. */
struct hierarchy {
    int version; /* 0 if the process's cgroup cannot be reached */
    char path[CGROUP_PATH_BYTES];
    char mount_root[CGROUP_PATH_BYTES], mount_point[CGROUP_PATH_BYTES];
    struct recent recents[16]; /* by height above the process's cgroup */
};

struct limits_reader {
    struct procfs procfs;
    char process[32]; /* "/proc/self" */

    /* This reading. */
    bool full;
    uint64_t now_us;
    struct process_status status;
    uint64_t ram_bytes, free_swap_bytes;
    pb_limits limits;
    struct entry entries[MAX_BUDGETS];
    size_t entry_count;
    pb_budget *list[MAX_BUDGETS];

    /* Found at the first reading, and again when the process has changed cgroup. */
    bool surveyed;
    uint64_t membership_hash;
    struct hierarchy pids, memory;
    uint32_t pid; /* as this /proc numbers it */
    Threadtrace__Limits__Manager manager;
    char unit[256];
    bool in_pid_namespace, hidepid, cgroups_hidden, own_pid_max, kubelet_mounts;
    bool user_unit, user_namespace, nproc_exempt;
    bool counts_at_limit; /* pids.events.local exists, and means what it says */
    bool local_events;    /* the mount option that turns that off */

    /* Carried from one reading to the next. */
    struct recent refusals, machine_memory;
    struct {
        uint32_t max_tasks;
        bool learnt;
    } assumed;
    struct {
        struct pace pace;
        uint32_t user_others, visible_others; /* tasks of other processes */
        uint32_t machine_others;              /* the same from loadavg, at that time */
    } census;
    struct {
        struct pace pace;
        uint64_t count, threads, size_bytes;
    } mappings;
    struct {
        uint64_t threads, bytes, each_bytes;
    } resident;
};

/* Adds a budget to this reading. Returns NULL if `max` is NO_LIMIT. */
struct entry *reader_add(struct limits_reader *reader, uint32_t type, uint64_t used, uint64_t max);
/* The first budget of this type, or NULL. */
struct entry *reader_find(struct limits_reader *reader, uint32_t type);

/* How much the value has risen in between one and two windows, or since the reading before. */
uint64_t recent_rise(struct recent *recent, uint64_t value, uint64_t now_us, uint64_t window_us);
/* Fills in how a MEMORY budget is growing. */
void reader_note_growth(struct limits_reader *reader, struct entry *entry, struct recent *recent);
/* Whether enough time has passed to spend that cost again. */
bool pace_allows(const struct pace *pace, uint64_t now_us, bool changed);

/* In the order in which they run. */
void survey_surroundings(struct limits_reader *reader);
void read_process_limits(struct limits_reader *reader);
void read_machine_limits(struct limits_reader *reader);
void read_cgroup_limits(struct limits_reader *reader);
void count_processes(struct limits_reader *reader);
void count_mappings(struct limits_reader *reader);

/* The folder of a cgroup that lies below the hierarchy's mount. */
void hierarchy_folder(const struct hierarchy *hierarchy, const char *cgroup, char folder[PATH_MAX]);
