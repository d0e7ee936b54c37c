/* A made-up /proc and cgroup tree in the test's scratch folder. */
#pragma once

#include "core/limits/limits.h"
#include "support/harness.h"

#define JVM_PID 100
#define JVM_UID 1000
#define MIB (1ULL << 20)

struct fake_process {
    unsigned pid, parent, uid, threads;
    const char *name;
    const char *cgroup;       /* the text of /proc/PID/cgroup; the v2 root if left out */
    const char *capabilities; /* in hex */
    bool zombie;
    unsigned long long size_kib, resident_kib;
};

/* A host on cgroup v2 with 500 tasks, no tight limit, and a JVM of 50 threads. */
void machine_create(void);
/* `path` is below the made-up root. */
void machine_write(const char *path, const char *text);
void machine_put_process(struct fake_process process);
void machine_put_jvm(struct fake_process process);
void machine_set_rlimits(const char *nproc, const char *address_space);
void machine_set_pids(const char *folder, const char *max, unsigned current);

struct limits_reader *machine_reader(void);
/* The nth budget of a type, or NULL. */
const pb_budget *budget_of(const pb_limits *limits, uint32_t type, size_t nth);
