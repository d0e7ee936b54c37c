/* From the evidence to one limit, or to a list of candidates. docs/troubleshooting.md has the rules
 * in words. */
#include "core/diagnose/limit_case.h"

#include <errno.h>
#include <sys/param.h>

#define TASK_LIMITS (LIMIT_BIT(BUDGET(CGROUP_PIDS) + 1) - 1)
#define MAPPING_LIMITS (LIMIT_BIT(BUDGET(MEMORY)) - 1 - TASK_LIMITS)
#define ALL_LIMITS (LIMIT_BIT(LIMIT_UNKNOWN) - 1)

/* A process has less address space than this to give to one stack. */
#define ADDRESS_SPACE_BYTES (1ULL << 46)
/* What may come and go between a refusal and the reading. glibc maps twice an arena's size for a
 * moment, to align it. */
#define PASSING_THREADS 8U
#define PASSING_BYTES (128ULL << 20)

static uint64_t room(const struct limit_case *c, const pb_budget *budget)
{
    return budget_left(budget) / budget_thread_cost(budget, c->stack_bytes);
}

static void blame(struct limit_case *c, const pb_budget *budget)
{
    c->budget = budget;
    c->limit = budget->type;
}

/* What pids.events says about this limit. A sample from before the failure says nothing. */
static pb_refused refusals_by(const struct limit_case *c, const pb_budget *budget)
{
    if (budget->type != BUDGET(CGROUP_PIDS) || !c->failure || !c->failure->limits)
        return REFUSED(CANNOT_TELL);
    return budget->refused ? budget->refused : c->limits->cgroup_refused;
}

static bool was_full(const struct limit_case *c, const pb_budget *budget)
{
    return room(c, budget) <= c->ended && refusals_by(c, budget) != REFUSED(NEVER);
}

static bool was_near(const struct limit_case *c, const pb_budget *budget)
{
    pb_refused refused = refusals_by(c, budget);
    if (refused == REFUSED(NEVER) || refused == REFUSED(EARLIER))
        return false;
    if (budget_fullness(budget) >= 0.9)
        return true;
    if (budget_in_bytes(budget))
        return saturating_sub(budget_left(budget), PASSING_BYTES) / MAX(c->stack_bytes, 1) <=
               c->ended;
    return room(c, budget) <= c->ended + PASSING_THREADS;
}

/* Threads that end leave room in every limit alike, so the tightest is still the one that refused.
 * Of two that are level, the kernel's counter decides, or else the order of its checks. */
static bool comes_before(const struct limit_case *c, const pb_budget *a, const pb_budget *b)
{
    if (room(c, a) != room(c, b))
        return room(c, a) < room(c, b);
    bool a_counted = refusals_by(c, a) == REFUSED(JUST_NOW);
    bool b_counted = refusals_by(c, b) == REFUSED(JUST_NOW);
    return a_counted != b_counted ? a_counted : a->type < b->type;
}

typedef bool budget_test(const struct limit_case *c, const pb_budget *budget);

/* The tightest of these limits that passes the test, or NULL. `passed` gains all that do. */
static const pb_budget *tightest(const struct limit_case *c, uint32_t among, budget_test *test,
                                 uint32_t *passed)
{
    const pb_budget *best = NULL;
    for (size_t i = 0; i < c->limits->n_budget; i++) {
        const pb_budget *budget = c->limits->budget[i];
        if (!budget_is_known(budget) || !(among & LIMIT_BIT(budget->type)) || !test(c, budget))
            continue;
        if (passed)
            *passed |= LIMIT_BIT(budget->type);
        if (!best || comes_before(c, budget, best))
            best = budget;
    }
    return best;
}

static bool is_half_full(const struct limit_case *c, const pb_budget *budget)
{
    return budget_fullness(budget) >= 0.5 && refusals_by(c, budget) != REFUSED(NEVER);
}

/* The cgroup's own counter names it. The shared one says only that some cgroup refused. */
static bool was_counted(const struct limit_case *c, const pb_budget *budget)
{
    if (refusals_by(c, budget) != REFUSED(JUST_NOW))
        return false;
    if (budget->refused == REFUSED(JUST_NOW))
        return true;
    if (!c->limits->cgroups_hidden)
        return is_half_full(c, budget);
    return room(c, budget) <= c->ended + 1 || (budget->has_been_full && was_near(c, budget));
}

static bool unseen_tasks_could_fill(const struct limit_case *c, const pb_budget *budget)
{
    uint64_t tasks = c->limits->machine_tasks;
    return c->limits->processes_hidden &&
           (!tasks || tasks + c->ended + PASSING_THREADS >= budget->max);
}

static bool hidden_cgroup_could_refuse(const struct limit_case *c)
{
    pb_refused refused = c->failure->limits ? c->limits->cgroup_refused : REFUSED(CANNOT_TELL);
    return c->limits->cgroups_hidden &&
           (refused == REFUSED(CANNOT_TELL) || refused == REFUSED(JUST_NOW));
}

static bool is_single(uint32_t set)
{
    return set && !(set & (set - 1));
}

/* No limit in sight is full or near, and a task was refused. */
static void look_outside(struct limit_case *c)
{
    const pb_limits *limits = c->limits;
    const pb_budget *user =
        tightest(c, LIMIT_BIT(BUDGET(RLIMIT_NPROC)), unseen_tasks_could_fill, NULL);
    if (user && !hidden_cgroup_could_refuse(c)) {
        blame(c, user);
        c->unseen = saturating_sub(budget_left(user), c->ended);
    } else if (hidden_cgroup_could_refuse(c) || limits->processes_hidden) {
        c->limit = LIMIT_OUTSIDE;
        if (user && limits->cgroup_refused != REFUSED(JUST_NOW))
            c->candidates = LIMIT_BIT(BUDGET(CGROUP_PIDS)) | LIMIT_BIT(BUDGET(RLIMIT_NPROC));
    }
}

/* `among` holds the limits that can give the error that was seen. */
static void decide_shortage(struct limit_case *c, uint32_t among)
{
    const pb_budget *budget = tightest(c, among, was_full, NULL);
    if (!budget)
        budget = tightest(c, among, was_counted, NULL);
    if (budget) {
        blame(c, budget);
        return;
    }
    uint32_t near = 0;
    budget = tightest(c, among, was_near, &near);
    if (near && (among & TASK_LIMITS) && hidden_cgroup_could_refuse(c))
        near |= LIMIT_BIT(LIMIT_OUTSIDE);
    if (is_single(near))
        blame(c, budget);
    else if (near)
        c->candidates = near;
    else if (among == TASK_LIMITS)
        look_outside(c);
    if (c->limit == LIMIT_UNKNOWN && !near)
        tightest(c, among == TASK_LIMITS ? among : among | LIMIT_BIT(BUDGET(MEMORY)), is_half_full,
                 &c->candidates);
}

static bool stack_is_impossible(const struct limit_case *c)
{
    uint64_t largest_bytes = c->limits->largest_stack_bytes;
    return c->failure->asked_bytes > (largest_bytes ? largest_bytes : ADDRESS_SPACE_BYTES);
}

/* glibc returns EAGAIN for every shortage, but leaves errno as the kernel set it. */
static uint32_t limits_that_give(const pb_failure *failure)
{
    if (failure->errno_left == EAGAIN)
        return TASK_LIMITS;
    if (failure->errno_left == ENOMEM || failure->error == ENOMEM)
        return MAPPING_LIMITS;
    return TASK_LIMITS | MAPPING_LIMITS;
}

/* Without calling pthread_create the JVM refuses a size, or finds no memory for its records. */
static void decide_refusal_by_jvm(struct limit_case *c)
{
    const pb_budget *full = tightest(c, MAPPING_LIMITS, was_full, NULL);
    if (full && budget_fullness(full) >= 0.99)
        blame(c, full);
    else
        c->limit = LIMIT_STACK_SIZE;
}

static void decide_failure(struct limit_case *c)
{
    int32_t error = c->failure->error;
    uint32_t among = limits_that_give(c->failure);
    c->limit = LIMIT_UNKNOWN;
    if (error == EPERM || error == ENOSYS || error == EACCES) {
        if (c->limits->seccomp)
            c->limit = LIMIT_SECCOMP;
        else if (!c->limits->threads)
            c->candidates = LIMIT_BIT(LIMIT_SECCOMP);
    } else if (error == EINVAL || (among != TASK_LIMITS && stack_is_impossible(c))) {
        c->limit = LIMIT_STACK_SIZE;
    } else if (!error) {
        decide_refusal_by_jvm(c);
    } else if (error == EAGAIN || error == ENOMEM) {
        decide_shortage(c, among);
    }
}

/* The JVM dies when it cannot map a guard page, grow its heap or malloc. */
static bool left_nothing_to_map(const struct limit_case *c, const pb_budget *budget)
{
    if (budget_in_bytes(budget))
        return room(c, budget) == 0 || budget_fullness(budget) >= 0.99;
    return room(c, budget) <= PASSING_THREADS;
}

uint64_t case_start_up_bytes(const struct limit_case *c, const pb_budget *budget)
{
    if (budget->type != BUDGET(RLIMIT_AS))
        return budget_in_bytes(budget) ? case_flag(c, "InitialHeapSize") : 0;
    return case_flag(c, "MaxHeapSize") + case_flag(c, "CompressedClassSpaceSize") +
           case_flag(c, "ReservedCodeCacheSize");
}

static bool is_too_small_to_start(const struct limit_case *c, const pb_budget *budget)
{
    uint64_t taken = budget->n_holder ? budget_held_by(budget, HOLDER(ANONYMOUS)) : budget->used;
    return saturating_sub(case_start_up_bytes(c, budget), taken) > budget_left(budget);
}

static bool may_be_too_small_to_start(const struct limit_case *c, const pb_budget *budget)
{
    return case_start_up_bytes(c, budget) > budget_left(budget) || was_near(c, budget);
}

static void decide_death(struct limit_case *c)
{
    const pb_budget *budget =
        c->came_up ? NULL : tightest(c, MAPPING_LIMITS, is_too_small_to_start, NULL);
    c->death = budget ? DEATH_AT_START_UP : DEATH_FATAL;
    if (!budget)
        budget = tightest(c, MAPPING_LIMITS, left_nothing_to_map, NULL);
    if (budget) {
        blame(c, budget);
        return;
    }
    c->death = DEATH_NONE;
    budget_test *suspect = c->came_up ? was_near : may_be_too_small_to_start;
    if (tightest(c, MAPPING_LIMITS, suspect, &c->candidates))
        c->limit = LIMIT_UNKNOWN;
}

/* A kill leaves no record, so the last sample has to show memory full, or about to be, with the
 * threads that were started after it. */
static bool was_out_of_memory(const struct limit_case *c, const pb_budget *budget)
{
    uint64_t started = saturating_sub(c->model->live, c->limits->threads);
    uint64_t left = saturating_sub(budget_left(budget), started * budget_thread_cost(budget, 0));
    return left <= budget->max / 5 && saturating_sub(left, 2 * budget->rise) <= budget->max / 25;
}

/* The JVM's compiler and GC threads come and go, so a limit that it is pressing against may show a
 * place or two. */
static bool is_full_now(const struct limit_case *c, const pb_budget *budget)
{
    return room(c, budget) <= (budget_in_bytes(budget) ? 0 : 2) || budget_fullness(budget) >= 0.995;
}

/* With no agent to see a failure, the kernel's counter still shows one. */
static bool is_being_refused_from_outside(const struct limit_case *c)
{
    return c->limits->container && c->limits->cgroup_refused == REFUSED(JUST_NOW) &&
           !tightest(c, LIMIT_BIT(BUDGET(CGROUP_PIDS)), is_half_full, NULL);
}

static void decide_without_failure(struct limit_case *c)
{
    const pb_exit *exit = c->model->exit;
    c->limit = LIMIT_NONE;
    if (exit && !exit->vm_death && (exit->how == EXIT_HOW(FATAL) || exit->status))
        decide_death(c);
    if (c->limit != LIMIT_NONE)
        return;
    const pb_budget *budget = tightest(c, TASK_LIMITS | MAPPING_LIMITS, is_full_now, NULL);
    if (!budget && !exit) {
        budget = tightest(c, LIMIT_BIT(BUDGET(MEMORY)), was_out_of_memory, NULL);
        c->death = budget ? DEATH_KILLED : DEATH_NONE;
    }
    if (budget)
        blame(c, budget);
    else if (!exit && is_being_refused_from_outside(c))
        c->limit = LIMIT_OUTSIDE;
}

/* All the others, but for those that are as tight and those that could not be read. */
static void rule_out(struct limit_case *c)
{
    uint32_t open = c->candidates | LIMIT_BIT(c->limit);
    tightest(c, TASK_LIMITS | MAPPING_LIMITS, was_full, &open);
    if (c->limit == LIMIT_UNKNOWN || c->limit == LIMIT_OUTSIDE) {
        if (!c->limits->machine_tasks || c->limits->processes_hidden)
            open |= LIMIT_BIT(BUDGET(PID_MAX));
        if (!c->limits->machine_tasks)
            open |= LIMIT_BIT(BUDGET(THREADS_MAX));
        if (c->limits->cgroups_hidden)
            open |= LIMIT_BIT(BUDGET(CGROUP_PIDS)) | LIMIT_BIT(LIMIT_OUTSIDE);
        if (c->limit == LIMIT_UNKNOWN && c->limits->seccomp)
            open |= LIMIT_BIT(LIMIT_SECCOMP);
    }
    if (c->limit != LIMIT_NONE && c->limits->threads)
        c->ruled_out = ALL_LIMITS & ~open;
}

void limit_decide(struct limit_case *c)
{
    if (c->failure)
        decide_failure(c);
    else
        decide_without_failure(c);
    rule_out(c);
}
