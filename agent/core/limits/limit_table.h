/* Every limit that can refuse a thread, a row each. The rest of the code asks a limit's row what it
 * is like, and names one limit only where the kernel treats it specially. Any thread may call. */
#pragma once

#include "core/format/schema.h"

/* A limit's id is its Budget.Type in the schema, or one of these, which have no budget. */
enum {
    LIMIT_OUTSIDE = BUDGET(OUTSIDE), /* it has one only if its value is known by other means */
    LIMIT_STACK_SIZE = 1000,
    LIMIT_SECCOMP,
    LIMIT_UNKNOWN,
    LIMIT_NONE,
};

/* What a limit counts. Its unit, the cost of a thread and the errno of a refusal follow from it. */
enum resource {
    RESOURCE_NONE,
    RESOURCE_TASKS,
    RESOURCE_MAPPINGS,
    RESOURCE_ADDRESS_SPACE,
    RESOURCE_PRIVATE_MEMORY, /* mapped private and writable, whether touched or not */
    RESOURCE_RESIDENT_MEMORY,
};

/* Whose use counts against it. A cgroup's budget that names no cgroup is the machine's. */
enum scope {
    SCOPE_PROCESS,
    SCOPE_USER,
    SCOPE_CGROUP,
    SCOPE_MACHINE,
};

/* How it is raised. */
enum setting {
    SETTING_RLIMIT,
    SETTING_SYSCTL, /* the title is the sysctl's name */
    SETTING_OVERCOMMIT,
    SETTING_PIDS_MAX,
    SETTING_MEMORY_MAX,
    SETTING_OUTSIDE,
};

struct limit {
    uint32_t id;
    const char *name;  /* in JSON and metrics: "cgroup-pids" */
    const char *where; /* it is set, unless its budget names a cgroup */
    const char *title; /* in sentences: "cgroup pids.max" */
    enum resource resource;
    enum scope scope;
    enum setting setting;
    uint64_t highest; /* value that the kernel accepts; 0 for any */
    struct {
        const char *systemd, *name;
    } rlimit;
};

/* The row of LIMIT_UNKNOWN if no other has this id. Rows compare in the order in which the kernel
 * checks their limits. */
const struct limit *limit_row(uint32_t id);

/* A set of limits has a bit for each row. */
typedef uint32_t limit_set;

limit_set limit_bit(uint32_t id);
limit_set limits_counting(enum resource resource);
/* Takes the first limit out of the set; NULL if it is empty. */
const struct limit *limit_set_take(limit_set *set);
