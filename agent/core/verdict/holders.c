/* Who holds a budget, and whether that is something other than this process's threads. */
#include "core/verdict/limit.h"

#include <stdlib.h>
#include <sys/param.h>

#define MANY_THREADS 64U

static void add_holder(struct shares *shares, enum holder_sort sort, const pb_holder *recorded,
                       uint64_t amount)
{
    shares->listed += amount;
    if (amount && shares->count < MAX_HOLDERS)
        shares->holders[shares->count++] = (struct holder){sort, recorded, amount};
}

/* /proc does not say which mapping is the heap, but the JVM says how much it reserves. */
static void add_address_space(struct shares *shares, uint64_t heap_bytes, uint64_t bytes)
{
    if (!heap_bytes || heap_bytes > bytes) {
        add_holder(shares, HOLDER_HEAP_AND_RESERVED, NULL, bytes);
        return;
    }
    add_holder(shares, HOLDER_HEAP, NULL, heap_bytes);
    add_holder(shares, HOLDER_RESERVED, NULL, bytes - heap_bytes);
}

/* From glibc 2.42 a stack's guard is no mapping of its own, so /proc shows many stacks as one piece
 * of anonymous memory. The model knows their sizes. */
static uint64_t stacks_taken_for_anonymous(const struct limit_verdict *verdict,
                                           const pb_budget *budget)
{
    if (!budget_in_bytes(budget))
        return 0;
    uint64_t recognised = budget_held_by(budget, HOLDER(STACKS));
    uint64_t missed = saturating_sub(verdict->stacks.reserved_bytes, recognised);
    return missed > recognised / 8 ? MIN(missed, budget_held_by(budget, HOLDER(ANONYMOUS))) : 0;
}

static void add_recorded_holders(struct shares *shares, const struct limit_verdict *verdict)
{
    const pb_budget *budget = shares->budget;
    uint64_t missed = stacks_taken_for_anonymous(verdict, budget);
    shares->threads = budget_held_by(budget, HOLDER(STACKS)) + missed;
    shares->zombies = budget_held_by(budget, HOLDER(ZOMBIES));
    shares->others = budget_held_by(budget, HOLDER(PROCESSES));
    add_holder(shares, HOLDER_STACKS, NULL, missed ? shares->threads : 0);
    for (size_t i = 0; i < budget->n_holder; i++) {
        const pb_holder *holder = budget->holder[i];
        bool anonymous = holder->type == HOLDER(ANONYMOUS);
        uint64_t amount = saturating_sub(holder->amount, anonymous ? missed : 0);
        if (anonymous && budget_resource(budget) == RESOURCE_ADDRESS_SPACE)
            add_address_space(shares, process_flag(verdict->model->process, "MaxHeapSize"), amount);
        else if (holder->type != HOLDER(THIS_PROCESS) &&
                 (holder->type != HOLDER(STACKS) || !missed))
            add_holder(shares, HOLDER_RECORDED, holder, amount);
    }
}

static void add_tasks(struct shares *shares, const struct limit_verdict *verdict)
{
    shares->threads = verdict->limits->threads + verdict->ended;
    shares->used += verdict->ended + verdict->unseen;
    add_holder(shares, HOLDER_THIS_JVM, NULL, shares->threads);
    uint64_t rest = saturating_sub(shares->used, shares->listed);
    if (!shares->budget->n_holder) {
        add_holder(shares, HOLDER_OTHER_PROCESSES, NULL, rest);
        shares->others += rest;
    } else if (verdict->unseen || rest > shares->used / 50 + 2) {
        /* A smaller rest is only what changed between two reads. */
        add_holder(shares, HOLDER_UNSEEN_TASKS, NULL, rest);
        shares->others += shares->unseen = rest;
    }
}

static void add_memory(struct shares *shares, const struct limit_verdict *verdict)
{
    const pb_limits *limits = verdict->limits;
    shares->threads = limit_thread_memory(verdict);
    uint64_t kernel_bytes = limits->threads * KERNEL_BYTES_PER_THREAD;
    uint64_t stack_bytes = shares->threads - kernel_bytes;
    add_holder(shares, HOLDER_STACKS, NULL, stack_bytes);
    add_holder(shares, HOLDER_THREADS_IN_KERNEL, NULL, kernel_bytes);
    add_holder(shares, HOLDER_REST_OF_JVM, NULL, limits->resident_bytes - stack_bytes);
    uint64_t rest = saturating_sub(shares->used, shares->listed);
    bool itemised = shares->budget->n_holder;
    add_holder(shares, itemised ? HOLDER_KERNEL : HOLDER_OTHERS_AND_KERNEL, NULL, rest);
    shares->others += itemised ? 0 : rest;
}

/* The JVM reserves gigabytes however few threads it has, and malloc arenas come with threads. So a
 * leak of threads can fill a limit on memory while its stacks are far from half of it. */
static bool other_mappings_hold_most(const struct shares *shares,
                                     const struct limit_verdict *verdict)
{
    const pb_budget *budget = shares->budget;
    bool resident = budget_resource(budget) == RESOURCE_RESIDENT_MEMORY;
    if (budget_counts_tasks(budget) || (!budget->n_holder && !resident))
        return false;
    if (!budget_in_bytes(budget))
        return shares->threads < shares->used / 2;
    uint64_t rival_bytes = shares->used;
    if (!resident && verdict->limits->threads >= MANY_THREADS)
        rival_bytes =
            saturating_sub(rival_bytes, budget_start_up_bytes(budget, verdict->model->process) +
                                            budget_held_by(budget, HOLDER(MALLOC_ARENAS)));
    return shares->threads < rival_bytes / 8 ||
           budget_held_by(budget, HOLDER(FILES)) > shares->used / 2;
}

static struct holder largest_named(const pb_budget *budget, uint32_t holder_type)
{
    for (size_t i = 0; i < budget->n_holder; i++)
        if (budget->holder[i]->type == holder_type && *budget->holder[i]->name)
            return (struct holder){HOLDER_RECORDED, budget->holder[i], budget->holder[i]->amount};
    return (struct holder){0};
}

static void find_rival(struct shares *shares, const struct limit_verdict *verdict)
{
    if (verdict->death == DEATH_AT_START_UP) {
        shares->rival = CAUSE_MAPPINGS;
    } else if (shares->zombies + shares->others > shares->used / 2) {
        bool zombies = shares->zombies > shares->others;
        shares->rival = zombies ? CAUSE_ZOMBIES : CAUSE_OTHER_PROCESSES;
        shares->rival_amount = MAX(shares->zombies, shares->others);
        shares->largest =
            largest_named(shares->budget, zombies ? HOLDER(ZOMBIES) : HOLDER(PROCESSES));
    } else if (other_mappings_hold_most(shares, verdict)) {
        shares->rival = CAUSE_MAPPINGS;
        shares->rival_amount = saturating_sub(shares->used, shares->threads);
        shares->largest = shares->holders[0];
    }
}

static int larger_first(const void *left, const void *right)
{
    const struct holder *a = left, *b = right;
    return (a->amount < b->amount) - (a->amount > b->amount);
}

static const pb_budget *budget_to_split(const struct limit_verdict *verdict)
{
    const pb_budget *container = verdict->limits->container;
    if (verdict->id == LIMIT_OUTSIDE)
        return container && budget_counts_tasks(container) ? container : NULL;
    return verdict->budget ? verdict->budget : verdict->nearest;
}

void limit_find_holders(struct limit_verdict *verdict)
{
    struct shares *shares = &verdict->shares;
    if (verdict->id == LIMIT_SECCOMP || verdict->id == LIMIT_STACK_SIZE)
        verdict->outside_cause = CAUSE_ENVIRONMENT;
    else
        shares->budget = budget_to_split(verdict);
    if (!shares->budget)
        return;
    shares->used = shares->budget->used;
    add_recorded_holders(shares, verdict);
    if (budget_counts_tasks(shares->budget))
        add_tasks(shares, verdict);
    else if (budget_resource(shares->budget) == RESOURCE_RESIDENT_MEMORY)
        add_memory(shares, verdict);
    qsort(shares->holders, shares->count, sizeof *shares->holders, larger_first);
    if (shares->count)
        find_rival(shares, verdict);
    if (verdict->budget || verdict->id == LIMIT_OUTSIDE) /* else it has no refusal to explain */
        verdict->outside_cause = shares->rival;
}
