#include "incident/hs_err_limits.h"

#include "cli/message.h"
#include "incident/parse.h"

#include <sys/param.h>

#define DEFAULT_MAX_MAP_COUNT 65530U
#define MAP_COUNT_SLACK 16U

static const struct {
    const char *start;
    enum hs_err_number number;
} labelled[] = {
    {"/proc/sys/kernel/threads-max", HS_ERR_THREADS_MAX},
    {"/proc/sys/kernel/pid_max", HS_ERR_PID_MAX},
    {"/proc/sys/vm/max_map_count", HS_ERR_MAX_MAP_COUNT},
    {"maximum number of tasks", HS_ERR_TASKS_MAX},
    {"current number of tasks", HS_ERR_TASKS},
    {"memory_limit_in_bytes:", HS_ERR_MEMORY_MAX},
    {"memory_limit:", HS_ERR_MEMORY_MAX},
    {"rss_usage", HS_ERR_CGROUP_RESIDENT},
    {"Resident Set Size:", HS_ERR_RESIDENT},
    {"CommitLimit:", HS_ERR_COMMIT_LIMIT},
    {"Committed_AS:", HS_ERR_COMMITTED},
};

static const Threadtrace__Budget__Type mapping_types[MAPPING_BUDGETS] = {
    BUDGET(MAX_MAP_COUNT), BUDGET(RLIMIT_AS), BUDGET(RLIMIT_DATA)};

void hs_err_limits_begin(struct hs_err_limits *limits)
{
    for (size_t i = 0; i < MAPPING_BUDGETS; i++) {
        limits->mapping_budgets[i] = (pb_budget)PB_INIT(BUDGET);
        limits->mapping_budgets[i].type = mapping_types[i];
        limits->mappings.budgets[i] = &limits->mapping_budgets[i];
        limits->mappings.tallies[i] = &limits->tallies[i];
    }
    limits->mappings.budget_count = MAPPING_BUDGETS;
}

bool hs_err_limits_mapping(struct hs_err_limits *limits, const char *line)
{
    uint64_t before = limits->mappings.count;
    mapping_tally_line(&limits->mappings, line);
    return limits->mappings.count > before;
}

static uint64_t limit_at(const char *text)
{
    text = text ? skip_blanks(text) : "";
    return after_start(text, "infinity") ? NO_LIMIT : bytes_at(text);
}

/* Up to JDK 11, the content of a file of /proc is on the line after its name. Of an rlimit's two
 * values the soft one comes first. */
bool hs_err_limits_line(struct hs_err_limits *limits, const char *line)
{
    uint64_t *awaited = limits->on_next_line;
    limits->on_next_line = NULL;
    if (awaited && is_digit(*line)) {
        *awaited = number_at(line);
        return true;
    }
    if (after_start(line, "rlimit")) {
        limits->numbers[HS_ERR_NPROC] = limit_at(after(line, " NPROC "));
        limits->numbers[HS_ERR_AS] = limit_at(after(line, " AS "));
        limits->numbers[HS_ERR_DATA] = limit_at(after(line, " DATA "));
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(labelled); i++) {
        const char *value = after_start(line, labelled[i].start) ? after(line, ":") : NULL;
        if (value) {
            limits->numbers[labelled[i].number] = limit_at(value);
            limits->on_next_line = *value ? NULL : &limits->numbers[labelled[i].number];
            return true;
        }
    }
    return false;
}

struct draft {
    pb_limits limits;
    pb_budget budgets[MAX_BUDGETS], *list[MAX_BUDGETS];
    Threadtrace__Budget__Type unsure[MAX_BUDGETS];
};

static void add_unsure(struct draft *draft, Threadtrace__Budget__Type type)
{
    draft->unsure[draft->limits.n_unsure++] = type;
}

/* Returns the budget, which is listed only if there is such a limit and its use is known. */
static pb_budget *add_budget(struct draft *draft, Threadtrace__Budget__Type type, uint64_t used,
                             uint64_t max)
{
    pb_budget *budget = &draft->budgets[draft->limits.n_budget];
    *budget = (pb_budget)PB_INIT(BUDGET);
    budget->type = type;
    budget->used = used;
    budget->max = max;
    if (used && max && max != NO_LIMIT)
        draft->list[draft->limits.n_budget++] = budget;
    return budget;
}

/* The report counts no task of another process, but for the cgroup's, and sees no cgroup above its
 * own. So a task limit can be shown to be full, and never to have had room. */
static void add_task_budgets(struct draft *draft, const uint64_t *numbers)
{
    uint64_t threads = draft->limits.threads, tasks = MAX(threads, numbers[HS_ERR_TASKS]);
    /* Root is exempt. A thread that could not be started may be in the list. */
    bool exempt = numbers[HS_ERR_NPROC] && saturating_sub(threads, 2) > numbers[HS_ERR_NPROC];
    if (!exempt && numbers[HS_ERR_NPROC] != NO_LIMIT) {
        add_budget(draft, BUDGET(RLIMIT_NPROC), threads, numbers[HS_ERR_NPROC]);
        add_unsure(draft, BUDGET(RLIMIT_NPROC));
    }
    add_budget(draft, BUDGET(THREADS_MAX), tasks, numbers[HS_ERR_THREADS_MAX]);
    add_budget(draft, BUDGET(PID_MAX), tasks, numbers[HS_ERR_PID_MAX]);
    add_budget(draft, BUDGET(CGROUP_PIDS), tasks, numbers[HS_ERR_TASKS_MAX])->cgroup = "/";
    add_unsure(draft, BUDGET(THREADS_MAX));
    add_unsure(draft, BUDGET(PID_MAX));
    add_unsure(draft, BUDGET(CGROUP_PIDS));
    add_unsure(draft, BUDGET(OUTSIDE));
}

/* JDK 8 prints no vm.max_map_count, but a count that has stopped at the default gives it away. */
static void add_mapping_budgets(struct draft *draft, struct hs_err_limits *limits)
{
    const uint64_t *numbers = limits->numbers;
    uint64_t maxima[MAPPING_BUDGETS] = {numbers[HS_ERR_MAX_MAP_COUNT], numbers[HS_ERR_AS],
                                        numbers[HS_ERR_DATA]};
    if (!maxima[0] && distance(limits->mappings.count, DEFAULT_MAX_MAP_COUNT) <= MAP_COUNT_SLACK)
        maxima[0] = DEFAULT_MAX_MAP_COUNT;
    for (size_t i = 0; i < MAPPING_BUDGETS; i++) {
        uint64_t used = 0;
        for (size_t type = 0; type < HOLDER_TYPES; type++)
            used += limits->tallies[i].totals[type].amount;
        tally_publish(&limits->tallies[i], add_budget(draft, mapping_types[i], used, maxima[i]));
        if (!maxima[i] || (!used && maxima[i] != NO_LIMIT))
            add_unsure(draft, mapping_types[i]);
    }
}

/* The report does not say whether overcommit is strict. It is not if more is committed than that
 * would allow, and it does not matter if there is room. */
static void add_memory_budgets(struct draft *draft, const uint64_t *numbers, uint64_t asked_bytes)
{
    uint64_t max = numbers[HS_ERR_COMMIT_LIMIT], used = numbers[HS_ERR_COMMITTED];
    if (used <= max && used + asked_bytes >= max / 10 * 9)
        add_unsure(draft, BUDGET(OVERCOMMIT));
    draft->limits.resident_bytes = numbers[HS_ERR_RESIDENT];
    add_budget(draft, BUDGET(MEMORY), numbers[HS_ERR_CGROUP_RESIDENT], numbers[HS_ERR_MEMORY_MAX])
        ->cgroup = "/";
    if (asked_bytes)
        add_unsure(draft, BUDGET(MEMORY));
}

const pb_limits *hs_err_limits_end(struct hs_err_limits *limits, size_t listed,
                                   uint64_t asked_bytes, struct arena *arena)
{
    struct draft draft = {.limits = PB_INIT(LIMITS)};
    draft.limits.budget = draft.list;
    draft.limits.unsure = draft.unsure;
    mapping_tally_end(&limits->mappings);
    /* The list lacks the launcher's thread. With no list, the stacks among the mappings tell. */
    uint64_t stacks = limits->tallies[0].totals[HOLDER(STACKS)].amount / MAPPINGS_PER_THREAD;
    uint64_t threads = listed ? listed : stacks;
    draft.limits.threads = (uint32_t)(threads + (threads > 0));
    add_task_budgets(&draft, limits->numbers);
    add_mapping_budgets(&draft, limits);
    add_memory_budgets(&draft, limits->numbers, asked_bytes);
    return allocated(arena_copy_message(arena, &draft.limits));
}
