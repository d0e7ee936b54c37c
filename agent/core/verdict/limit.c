/* From the evidence to one limit, or to a list of candidates. docs/troubleshooting.md has the rules
 * in words. */
#include "core/verdict/limit.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

/* Those that are read. The value of one outside the container is only assumed. */
#define TASK_LIMITS (limits_counting(RESOURCE_TASKS) & ~limit_bit(LIMIT_OUTSIDE))
#define MAPPING_LIMITS                                                                             \
    (limits_counting(RESOURCE_MAPPINGS) | limits_counting(RESOURCE_ADDRESS_SPACE) |                \
     limits_counting(RESOURCE_PRIVATE_MEMORY))
#define MEMORY_LIMITS limits_counting(RESOURCE_RESIDENT_MEMORY)
#define ALL_LIMITS (limit_bit(LIMIT_NONE) - 1)

#define DEFAULT_STACK_BYTES (1U << 20)
/* A process has less address space than this to give to one stack. */
#define ADDRESS_SPACE_BYTES (1ULL << 46)
/* What may come and go between a refusal and the reading. glibc maps twice an arena's size for a
 * moment, to align it. */
#define PASSING_THREADS 8U
#define PASSING_BYTES (128ULL << 20)
/* With fewer tasks on the machine, the host's pid_max has not refused: it is twice this at least,
 * unless someone has lowered it. */
#define FEW_MACHINE_TASKS 16384U

static uint64_t latest_stack_bytes(const struct model *model)
{
    uint64_t bytes = DEFAULT_STACK_BYTES;
    model_for_each_thread (model, thread)
        if (thread->is.kind == KIND(JAVA) && thread->is.stack_bytes)
            bytes = thread->is.stack_bytes;
    return bytes;
}

/* The model has the threads as they were at the refusal; the limits were read a little apart. */
static uint64_t threads_not_in_limits(const struct limit_verdict *verdict)
{
    uint64_t live = 0;
    model_for_each_thread (verdict->model, thread)
        live += thread->is.live_at_failure != 0;
    return verdict->model->loss.dropped ? 0 : saturating_sub(live, verdict->limits->threads);
}

static struct stack_totals total_stacks(const struct limit_verdict *verdict)
{
    struct stack_totals totals = {0};
    model_for_each_thread (verdict->model, thread) {
        const pb_thread *is = &thread->is;
        bool held = verdict->failure ? is->live_at_failure || is->unjoined_at_failure
                                     : !is->ended || is->unjoined;
        if (!held || is->kind == KIND(PRIMORDIAL)) /* whose stack is mapped only as it grows */
            continue;
        totals.reserved_bytes += is->stack_bytes;
        totals.resident_bytes +=
            model_origin(verdict->model, is->origin)->totals.resident_each_bytes;
        if (is->kind == KIND(NATIVE) || is->kind == KIND(ATTACHED))
            totals.native_bytes += is->stack_bytes;
    }
    return totals;
}

static int fuller_first(const void *left, const void *right)
{
    const pb_budget *a = *(const pb_budget *const *)left, *b = *(const pb_budget *const *)right;
    double by = budget_fullness(b) - budget_fullness(a);
    return by != 0 ? (by > 0) - (by < 0) : (int)(limit_row(a->type) - limit_row(b->type));
}

static void gather(struct limit_verdict *verdict, bool at_failure)
{
    static const pb_limits nothing = PB_INIT(LIMITS);
    const struct model *model = verdict->model;
    verdict->failure = at_failure ? model->failure : NULL;
    verdict->limits =
        verdict->failure && verdict->failure->limits ? verdict->failure->limits : model->limits;
    if (!verdict->limits)
        verdict->limits = &nothing;
    verdict->stack_bytes = verdict->failure && verdict->failure->asked_bytes
                               ? verdict->failure->asked_bytes + verdict->failure->guard_bytes
                               : latest_stack_bytes(model);
    verdict->ended =
        verdict->failure && verdict->limits->threads ? threads_not_in_limits(verdict) : 0;
    verdict->stacks = total_stacks(verdict);
    model_for_each_thread (model, thread)
        verdict->came_up |= thread->is.kind == KIND(JAVA) || thread->is.java_id;

    for (size_t i = 0; i < verdict->limits->n_budget && verdict->budget_count < MAX_BUDGETS; i++)
        if (budget_resource(verdict->limits->budget[i]) != RESOURCE_NONE)
            verdict->budgets[verdict->budget_count++] = verdict->limits->budget[i];
    qsort(verdict->budgets, verdict->budget_count, sizeof *verdict->budgets, fuller_first);
}

static uint64_t room(const struct limit_verdict *verdict, const pb_budget *budget)
{
    return budget_room(budget, verdict->stack_bytes);
}

static void blame(struct limit_verdict *verdict, const pb_budget *budget)
{
    verdict->budget = budget;
    verdict->id = budget->type;
}

/* What pids.events says about this limit. A sample from before the failure says nothing. */
static pb_refused refusals_by(const struct limit_verdict *verdict, const pb_budget *budget)
{
    if (budget->type != BUDGET(CGROUP_PIDS) || !verdict->failure || !verdict->failure->limits)
        return REFUSED(CANNOT_TELL);
    return budget->refused ? budget->refused : verdict->limits->cgroup_refused;
}

static bool was_full(const struct limit_verdict *verdict, const pb_budget *budget)
{
    return room(verdict, budget) <= verdict->ended &&
           refusals_by(verdict, budget) != REFUSED(NEVER);
}

static bool was_near(const struct limit_verdict *verdict, const pb_budget *budget)
{
    pb_refused refused = refusals_by(verdict, budget);
    if (refused == REFUSED(NEVER) || refused == REFUSED(EARLIER))
        return false;
    if (budget_fullness(budget) >= 0.9)
        return true;
    if (budget_in_bytes(budget))
        return saturating_sub(budget_left(budget), PASSING_BYTES) / MAX(verdict->stack_bytes, 1) <=
               verdict->ended;
    return room(verdict, budget) <= verdict->ended + PASSING_THREADS;
}

/* Threads that end leave room in every limit alike, so the tightest is still the one that refused.
 * Of two that are level, the kernel's counter decides, or else the order of its checks. */
static bool comes_before(const struct limit_verdict *verdict, const pb_budget *a,
                         const pb_budget *b)
{
    if (room(verdict, a) != room(verdict, b))
        return room(verdict, a) < room(verdict, b);
    bool a_counted = refusals_by(verdict, a) == REFUSED(JUST_NOW);
    bool b_counted = refusals_by(verdict, b) == REFUSED(JUST_NOW);
    return a_counted != b_counted ? a_counted : limit_row(a->type) < limit_row(b->type);
}

typedef bool budget_test(const struct limit_verdict *verdict, const pb_budget *budget);

/* The tightest of these limits that passes the test, or NULL. `passed` gains all that do. */
static const pb_budget *tightest(const struct limit_verdict *verdict, limit_set among,
                                 budget_test *test, limit_set *passed)
{
    const pb_budget *best = NULL;
    for (size_t i = 0; i < verdict->limits->n_budget; i++) {
        const pb_budget *budget = verdict->limits->budget[i];
        if (!(among & limit_bit(budget->type)) || !test(verdict, budget))
            continue;
        if (passed)
            *passed |= limit_bit(budget->type);
        if (!best || comes_before(verdict, budget, best))
            best = budget;
    }
    return best;
}

static bool is_half_full(const struct limit_verdict *verdict, const pb_budget *budget)
{
    return budget_fullness(budget) >= 0.5 && refusals_by(verdict, budget) != REFUSED(NEVER);
}

/* The cgroup's own counter names it. The shared one says only that some cgroup refused. */
static bool was_counted(const struct limit_verdict *verdict, const pb_budget *budget)
{
    if (refusals_by(verdict, budget) != REFUSED(JUST_NOW))
        return false;
    if (budget->refused == REFUSED(JUST_NOW))
        return true;
    if (!verdict->limits->cgroups_hidden)
        return is_half_full(verdict, budget);
    return room(verdict, budget) <= verdict->ended + 1 ||
           (budget->has_been_full && was_near(verdict, budget));
}

static bool unseen_tasks_could_fill(const struct limit_verdict *verdict, const pb_budget *budget)
{
    uint64_t tasks = verdict->limits->machine_tasks;
    return verdict->limits->processes_hidden &&
           (!tasks || tasks + verdict->ended + PASSING_THREADS >= budget->max);
}

static bool hidden_cgroup_could_refuse(const struct limit_verdict *verdict)
{
    pb_refused refused =
        verdict->failure->limits ? verdict->limits->cgroup_refused : REFUSED(CANNOT_TELL);
    return verdict->limits->cgroups_hidden &&
           (refused == REFUSED(CANNOT_TELL) || refused == REFUSED(JUST_NOW));
}

static bool is_single(limit_set set)
{
    return set && !(set & (set - 1));
}

static bool is_given(const struct limit_verdict *verdict, const pb_budget *budget)
{
    (void)verdict;
    return !budget->learnt;
}

/* No limit in sight is full or near, and a task was refused. In a user namespace RLIMIT_NPROC is
 * also checked at each level above, against the limit that the level's creator had. */
static void look_outside(struct limit_verdict *verdict)
{
    const pb_limits *limits = verdict->limits;
    const pb_budget *user =
        tightest(verdict, limit_bit(BUDGET(RLIMIT_NPROC)), unseen_tasks_could_fill, NULL);
    bool cgroup = hidden_cgroup_could_refuse(verdict);
    if (!cgroup && limits->user_namespace && limits->machine_tasks &&
        limits->machine_tasks < FEW_MACHINE_TASKS) {
        verdict->id = BUDGET(RLIMIT_NPROC);
    } else if (!cgroup && user) {
        blame(verdict, user);
        verdict->unseen = saturating_sub(budget_left(user), verdict->ended);
    } else if (cgroup || limits->processes_hidden ||
               tightest(verdict, limit_bit(LIMIT_OUTSIDE), was_near, NULL)) {
        verdict->id = LIMIT_OUTSIDE;
        if (cgroup && (user || limits->user_namespace) &&
            limits->cgroup_refused != REFUSED(JUST_NOW))
            verdict->candidates = limit_bit(BUDGET(CGROUP_PIDS)) | limit_bit(BUDGET(RLIMIT_NPROC));
    }
}

/* `among` holds the limits that can give the error that was seen. */
static void decide_shortage(struct limit_verdict *verdict, limit_set among)
{
    const pb_budget *budget = tightest(verdict, among, was_full, NULL);
    if (!budget)
        budget = tightest(verdict, among, was_counted, NULL);
    if (budget) {
        blame(verdict, budget);
        return;
    }
    limit_set near = 0;
    budget = tightest(verdict, among, was_near, &near);
    if (near && (among & TASK_LIMITS) && hidden_cgroup_could_refuse(verdict))
        near |= limit_bit(LIMIT_OUTSIDE);
    if (is_single(near))
        blame(verdict, budget);
    else if (near)
        verdict->candidates = near;
    else if (among == TASK_LIMITS)
        look_outside(verdict);
    if (verdict->id == LIMIT_UNKNOWN && !near)
        tightest(verdict, among == TASK_LIMITS ? among : among | MEMORY_LIMITS, is_half_full,
                 &verdict->candidates);
}

static bool stack_is_impossible(const struct limit_verdict *verdict)
{
    uint64_t largest_bytes = verdict->limits->largest_stack_bytes;
    return verdict->failure->asked_bytes > (largest_bytes ? largest_bytes : ADDRESS_SPACE_BYTES);
}

/* glibc returns EAGAIN for every shortage, but leaves errno as the kernel set it. */
static limit_set limits_that_give(const pb_failure *failure)
{
    if (failure->errno_left == EAGAIN)
        return TASK_LIMITS;
    if (failure->errno_left == ENOMEM || failure->error == ENOMEM)
        return MAPPING_LIMITS;
    return TASK_LIMITS | MAPPING_LIMITS;
}

/* Without calling pthread_create the JVM refuses a size, or finds no memory for its records. */
static void decide_refusal_by_jvm(struct limit_verdict *verdict)
{
    const pb_budget *full = tightest(verdict, MAPPING_LIMITS, was_full, NULL);
    if (full && budget_fullness(full) >= 0.99)
        blame(verdict, full);
    else
        verdict->id = LIMIT_STACK_SIZE;
}

/* The limits that a source other than a trace did not show, or showed only in part. */
static limit_set unsure_limits(const struct limit_verdict *verdict)
{
    limit_set unsure = 0;
    for (size_t i = 0; i < verdict->limits->n_unsure; i++)
        unsure |= limit_bit(verdict->limits->unsure[i]);
    return unsure & ALL_LIMITS;
}

static void decide_failure(struct limit_verdict *verdict)
{
    int32_t error = verdict->failure->error;
    limit_set among = limits_that_give(verdict->failure);
    verdict->id = LIMIT_UNKNOWN;
    if (error == EPERM || error == ENOSYS || error == EACCES) {
        if (verdict->limits->seccomp || (error == EPERM && verdict->limits->n_unsure))
            verdict->id = LIMIT_SECCOMP;
        else if (!verdict->limits->threads)
            verdict->candidates = limit_bit(LIMIT_SECCOMP);
    } else if (error == EINVAL || (among != TASK_LIMITS && stack_is_impossible(verdict))) {
        verdict->id = LIMIT_STACK_SIZE;
    } else if (!error) {
        decide_refusal_by_jvm(verdict);
    } else if (error == EAGAIN || error == ENOMEM || error == ERROR_NOT_RECORDED) {
        decide_shortage(verdict, among);
        if (verdict->id == LIMIT_UNKNOWN)
            verdict->candidates |= unsure_limits(verdict) & among & ~limit_bit(LIMIT_OUTSIDE);
        /* A filter refuses every thread, so the JVM does not get far. */
        if (verdict->id == LIMIT_UNKNOWN && error == ERROR_NOT_RECORDED &&
            model_origin(verdict->model, verdict->failure->origin)->is.kind != KIND(JAVA))
            verdict->candidates |= limit_bit(LIMIT_SECCOMP);
    }
}

/* The JVM dies when it cannot map a guard page, grow its heap or malloc. */
static bool left_nothing_to_map(const struct limit_verdict *verdict, const pb_budget *budget)
{
    if (budget_in_bytes(budget))
        return room(verdict, budget) == 0 || budget_fullness(budget) >= 0.99 ||
               budget_left(budget) < verdict->model->source->crash_bytes;
    return room(verdict, budget) <= PASSING_THREADS;
}

static bool is_too_small_to_start(const struct limit_verdict *verdict, const pb_budget *budget)
{
    uint64_t taken = budget->n_holder ? budget_held_by(budget, HOLDER(ANONYMOUS)) : budget->used;
    return saturating_sub(budget_start_up_bytes(budget, verdict->model->process), taken) >
           budget_left(budget);
}

static bool may_be_too_small_to_start(const struct limit_verdict *verdict, const pb_budget *budget)
{
    return budget_start_up_bytes(budget, verdict->model->process) > budget_left(budget) ||
           was_near(verdict, budget);
}

static void decide_death(struct limit_verdict *verdict)
{
    const pb_budget *budget =
        verdict->came_up ? NULL : tightest(verdict, MAPPING_LIMITS, is_too_small_to_start, NULL);
    verdict->death = budget ? DEATH_AT_START_UP : DEATH_FATAL;
    if (!budget)
        budget = tightest(verdict, MAPPING_LIMITS, left_nothing_to_map, NULL);
    if (budget) {
        blame(verdict, budget);
        return;
    }
    verdict->death = DEATH_NONE;
    budget_test *suspect = verdict->came_up ? was_near : may_be_too_small_to_start;
    if (tightest(verdict, MAPPING_LIMITS, suspect, &verdict->candidates))
        verdict->id = LIMIT_UNKNOWN;
    if (verdict->model->source->crash == CRASH(NATIVE_MEMORY)) {
        verdict->id = LIMIT_UNKNOWN;
        verdict->candidates |= (verdict->limits->threads ? unsure_limits(verdict) : ALL_LIMITS) &
                               (MAPPING_LIMITS | MEMORY_LIMITS);
    }
}

static bool is_full_now(const struct limit_verdict *verdict, const pb_budget *budget)
{
    return room(verdict, budget) <= (budget_in_bytes(budget) ? 0 : FULL_WITH_ROOM) ||
           budget_fullness(budget) >= 0.995;
}

/* With no agent to see a failure, the kernel's counter still shows one. */
static bool is_being_refused_from_outside(const struct limit_verdict *verdict)
{
    return verdict->limits->container && verdict->limits->cgroup_refused == REFUSED(JUST_NOW) &&
           !tightest(verdict, limit_bit(BUDGET(CGROUP_PIDS)), is_half_full, NULL);
}

static void decide_without_failure(struct limit_verdict *verdict)
{
    const pb_exit *exit = verdict->model->exit;
    verdict->id = LIMIT_NONE;
    if (exit && !exit->vm_death && (exit->how == EXIT_HOW(FATAL) || exit->status))
        decide_death(verdict);
    if (verdict->id != LIMIT_NONE)
        return;
    const pb_budget *budget = tightest(verdict, TASK_LIMITS | MAPPING_LIMITS, is_full_now, NULL);
    if (!exit && (!budget || verdict->model->fate == FATE_OOM_KILLED)) {
        const pb_budget *memory = limit_find_oom_kill(verdict);
        budget = memory ? memory : budget;
    }
    if (budget)
        blame(verdict, budget);
    else if (!exit && is_being_refused_from_outside(verdict))
        verdict->id = LIMIT_OUTSIDE;
}

/* All the others, but for those that are as tight and those that could not be read. */
static void rule_out(struct limit_verdict *verdict)
{
    limit_set open = verdict->candidates | limit_bit(verdict->id) | unsure_limits(verdict);
    tightest(verdict, TASK_LIMITS | MAPPING_LIMITS, was_full, &open);
    if (verdict->id == LIMIT_UNKNOWN || verdict->id == LIMIT_OUTSIDE) {
        if (!verdict->limits->machine_tasks || verdict->limits->processes_hidden)
            open |= limit_bit(BUDGET(PID_MAX));
        if (!verdict->limits->machine_tasks)
            open |= limit_bit(BUDGET(THREADS_MAX));
        if (verdict->limits->cgroups_hidden)
            open |= limit_bit(BUDGET(CGROUP_PIDS)) | limit_bit(LIMIT_OUTSIDE);
        if (verdict->limits->user_namespace)
            open |= limit_bit(BUDGET(RLIMIT_NPROC));
        if (verdict->id == LIMIT_UNKNOWN && verdict->limits->seccomp)
            open |= limit_bit(LIMIT_SECCOMP);
    }
    if (verdict->id != LIMIT_NONE && verdict->limits->threads)
        verdict->ruled_out = ALL_LIMITS & ~open;
}

static void look_ahead(struct limit_verdict *verdict)
{
    verdict->has_hidden_limit = verdict->limits->cgroups_hidden;
    for (size_t i = verdict->budget_count; i--;) {
        if (limit_is_a_concern(verdict, verdict->budgets[i]))
            verdict->nearest = verdict->budgets[i];
        verdict->has_hidden_limit &= verdict->budgets[i]->type != BUDGET(OUTSIDE);
    }
}

/* The use and the maximum as they were at the refusal. */
static void measure(struct limit_verdict *verdict)
{
    const pb_budget *budget = verdict->budget;
    const pb_limits *limits = verdict->limits;
    const pb_process *process = verdict->model->process;
    verdict->where = budget ? budget_where(budget) : limit_row(verdict->id)->where;
    if (budget) {
        uint64_t gone = budget_counts_tasks(budget) ? MIN(verdict->ended, budget_left(budget)) : 0;
        verdict->used = budget->used + gone + verdict->unseen;
        verdict->max = budget->max;
        verdict->in_bytes = budget_in_bytes(budget);
    } else if (verdict->id == LIMIT_OUTSIDE) {
        verdict->used =
            verdict->ended + (limits->container ? limits->container->used : limits->threads);
        const pb_budget *given = tightest(verdict, limit_bit(LIMIT_OUTSIDE), is_given, NULL);
        verdict->max = given && given->max >= verdict->used ? given->max : 0;
    } else if (verdict->id == BUDGET(RLIMIT_NPROC)) {
        verdict->where = "outside the user namespace";
        verdict->used = verdict->ended + limits->threads;
    } else if (verdict->id == LIMIT_STACK_SIZE) {
        const pb_failure *failure = verdict->failure;
        verdict->in_bytes = true;
        verdict->used = failure->asked_bytes;
        verdict->tls_too_large = failure->error == EINVAL && *process->tls_library &&
                                 process->tls_bytes >= failure->asked_bytes / 4;
        if (verdict->tls_too_large) {
            verdict->where = process->tls_library;
            verdict->used = process->tls_bytes;
            verdict->max = failure->asked_bytes;
        } else if (failure->asked_bytes && failure->error && failure->error != EINVAL) {
            verdict->max = limits->largest_stack_bytes;
        }
    }
}

void limit_judge(const struct model *model, bool at_failure, struct limit_verdict *verdict)
{
    *verdict = (struct limit_verdict){.model = model};
    gather(verdict, at_failure);
    if (verdict->failure)
        decide_failure(verdict);
    else
        decide_without_failure(verdict);
    rule_out(verdict);
    measure(verdict);
    look_ahead(verdict);
    limit_find_holders(verdict);
}
