/* Parsers for the text of /proc and cgroup files. Each takes a terminated buffer that may hold
 * anything. Those that take a `char *` cut it up, and point into it. Any thread may call. */
#pragma once

#include "core/limits/tasks.h"

#include <stddef.h>

#define NO_LIMIT UINT64_MAX

/* The number after `key` at the start of a line, or `otherwise`. "max" and "unlimited" give
 * NO_LIMIT, and "kB" is turned into bytes. An empty key takes the first line. */
uint64_t parse_number(const char *text, const char *key, uint64_t otherwise);

/* The hard limit in a line of /proc/PID/limits, or 0. */
uint64_t parse_hard_limit(const char *text, const char *key);

/* /proc/PID/status */
struct process_status {
    char name[TASK_NAME_BYTES];
    uint32_t parent, uid, threads;
    uint64_t size_bytes, data_bytes;
    uint64_t unreclaimable_bytes; /* resident, without mapped files */
    uint64_t capabilities;
    bool zombie, seccomp;
};

bool parse_status(const char *text, struct process_status *status);

/* The count of tasks in /proc/loadavg, or 0. */
uint32_t parse_loadavg_tasks(const char *text);

/* What /proc/PID/uid_map makes of `uid` outside its namespace; NO_LIMIT if nothing. */
uint64_t parse_outer_uid(const char *text, uint32_t uid);

/* A line of /proc/PID/maps. */
struct mapping {
    uint64_t start, end;
    bool readable, writable, shared, anonymous;
    const char *path; /* in the line */
};

bool parse_mapping(const char *line, struct mapping *mapping);
/* Whether two neighbours look like a thread's guard and its stack. */
bool mappings_are_a_stack(const struct mapping *low, const struct mapping *high);

/* A line of /proc/PID/mountinfo. */
struct mount {
    const char *root, *point, *type, *options;
};

bool parse_mount(char *line, struct mount *mount);

/* Whether `word` is in a list that commas separate. */
bool list_has(const char *list, const char *word);

/* Finds a controller's cgroup in /proc/PID/cgroup. Returns its version, 1 or 2, or else 0. */
int parse_cgroup(const char *text, const char *controller, char *path, size_t path_bytes);

/* What follows `folder` in `path`: "" or "/a/b". NULL if the path is not in that folder. */
const char *path_below(const char *path, const char *folder);
