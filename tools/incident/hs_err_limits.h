/* The limits and their use, from the mappings and the system section of an hs_err file. */
#pragma once

#include "core/limits/mapping_tally.h"
#include "incident/snapshot.h"

/* The numbers that the system section may have. */
enum hs_err_number {
    HS_ERR_NPROC,
    HS_ERR_AS,
    HS_ERR_DATA,
    HS_ERR_THREADS_MAX,
    HS_ERR_PID_MAX,
    HS_ERR_MAX_MAP_COUNT,
    HS_ERR_TASKS_MAX,
    HS_ERR_TASKS,
    HS_ERR_MEMORY_MAX,
    HS_ERR_CGROUP_RESIDENT,
    HS_ERR_RESIDENT,
    HS_ERR_COMMIT_LIMIT,
    HS_ERR_COMMITTED,
    HS_ERR_NUMBERS
};

#define MAPPING_BUDGETS 3

struct hs_err_limits {
    uint64_t numbers[HS_ERR_NUMBERS]; /* 0 if not read, or NO_LIMIT */
    uint64_t *on_next_line;
    struct mapping_tally mappings;
    pb_budget mapping_budgets[MAPPING_BUDGETS];
    struct tally tallies[MAPPING_BUDGETS];
};

/* `limits` is zeroed. */
void hs_err_limits_begin(struct hs_err_limits *limits);
/* Each gives false if the line is none that it knows. */
bool hs_err_limits_mapping(struct hs_err_limits *limits, const char *line);
bool hs_err_limits_line(struct hs_err_limits *limits, const char *line);

/* `listed` is the length of the report's list of threads, or 0. `asked_bytes` is the size of the
 * allocation that failed, or 0. The result lives in the arena. */
const pb_limits *hs_err_limits_end(struct hs_err_limits *limits, size_t listed,
                                   uint64_t asked_bytes, struct arena *arena);
