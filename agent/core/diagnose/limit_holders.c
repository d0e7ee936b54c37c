/* Who holds a budget, and whether that is something other than this process's threads. */
#include "core/diagnose/limit_case.h"

#include <stdlib.h>
#include <sys/param.h>

#define MAX_HOLDERS 24U
#define MANY_THREADS 64U

/* The holders of one budget, and how its use divides. */
struct split {
    struct limit_case *c;
    const pb_budget *budget;
    struct limit_verdict *verdict;
    uint64_t used, listed;
    uint64_t threads, zombies, others; /* the rest is this process's other memory */
    uint64_t unseen;                   /* a part of `others` */
};

uint64_t budget_held_by(const pb_budget *budget, uint32_t holder_type)
{
    uint64_t amount = 0;
    for (size_t i = 0; i < budget->n_holder; i++)
        if (budget->holder[i]->type == holder_type)
            amount += budget->holder[i]->amount;
    return amount;
}

static void add_holder(struct split *split, const char *label, uint64_t amount)
{
    struct limit_verdict *verdict = split->verdict;
    split->listed += amount;
    if (amount && verdict->holder_count < MAX_HOLDERS)
        verdict->holders[verdict->holder_count++] =
            (struct holder){case_keep(split->c, label), amount};
}

static void label_processes(const pb_holder *holder, struct text *out)
{
    if (!*holder->name)
        text_add(out, "%s more process%s", count_words(holder->count).text,
                 holder->count == 1 ? "" : "es");
    else if (holder->count == 1)
        text_add(out, "%s (pid %u)", holder->name, holder->pid);
    else
        text_add(out, "%s processes named %s", count_words(holder->count).text, holder->name);
}

static void label_zombies(const struct limit_case *c, const pb_holder *holder, struct text *out)
{
    text_add(out, "%s ", count_words(holder->count).text);
    if (!*holder->name)
        text_add(out, "more zombie%s", plural(holder->count));
    else
        text_add(out, "zombie%s named %s, under %s (pid %u%s)", plural(holder->count), holder->name,
                 holder->parent_name, holder->pid,
                 holder->pid == c->model->process->pid ? ", this JVM" : "");
}

static void label_holder(const struct limit_case *c, const pb_holder *holder, struct text *out)
{
    switch (holder->type) {
    case HOLDER(THIS_PROCESS):
        text_add(out, "this JVM");
        break;
    case HOLDER(PROCESSES):
        label_processes(holder, out);
        break;
    case HOLDER(ZOMBIES):
        label_zombies(c, holder, out);
        break;
    case HOLDER(STACKS):
        text_add(out, "%s thread stacks", count_words(holder->count / MAPPINGS_PER_THREAD).text);
        break;
    case HOLDER(MALLOC_ARENAS):
        text_add(out, "malloc arenas");
        break;
    case HOLDER(FILES):
        if (*holder->name)
            text_add(out, "mapped file %s%s", holder->name, holder->mixed ? " and its like" : "");
        else
            text_add(out, "other mapped files");
        break;
    default:
        text_add(out, "the Java heap and other anonymous memory");
    }
}

/* /proc does not say which mapping is the heap, but the JVM says how much it reserves. */
static void add_address_space(struct split *split, uint64_t bytes)
{
    uint64_t heap_bytes = case_flag(split->c, "MaxHeapSize");
    if (!heap_bytes || heap_bytes > bytes) {
        add_holder(split, "the Java heap, class space and other reserved memory", bytes);
        return;
    }
    add_holder(split, "the Java heap", heap_bytes);
    add_holder(split, "class space, code cache and other reserved memory", bytes - heap_bytes);
}

static void add_recorded_holders(struct split *split)
{
    const pb_budget *budget = split->budget;
    for (size_t i = 0; i < budget->n_holder; i++) {
        const pb_holder *holder = budget->holder[i];
        char buffer[256];
        struct text label = text_over(buffer, sizeof buffer);
        label_holder(split->c, holder, &label);
        if (holder->type == HOLDER(ANONYMOUS) && budget->type == BUDGET(RLIMIT_AS))
            add_address_space(split, holder->amount);
        else if (holder->type != HOLDER(THIS_PROCESS))
            add_holder(split, buffer, holder->amount);
    }
    split->threads = budget_held_by(budget, HOLDER(STACKS));
    split->zombies = budget_held_by(budget, HOLDER(ZOMBIES));
    split->others = budget_held_by(budget, HOLDER(PROCESSES));
}

static void add_tasks(struct split *split)
{
    const struct limit_case *c = split->c;
    split->threads = c->limits->threads + c->ended;
    split->used += c->ended + c->unseen;
    add_holder(split, "this JVM", split->threads);
    uint64_t rest = saturating_sub(split->used, split->listed);
    if (!split->budget->n_holder) {
        add_holder(split, "other processes", rest);
        split->others += rest;
    } else if (c->unseen || rest > split->used / 50 + 2) { /* less is only the time between reads */
        add_holder(split, "tasks that cannot be seen from here", rest);
        split->others += split->unseen = rest;
    }
}

static void add_memory(struct split *split)
{
    const struct limit_case *c = split->c;
    uint64_t stack_bytes = 0;
    model_for_each_thread (c->model, thread)
        if (!thread->is.ended || thread->is.unjoined)
            stack_bytes += model_origin(c->model, thread->is.origin)->totals.resident_each_bytes;
    stack_bytes = MIN(stack_bytes, c->limits->resident_bytes);
    uint64_t kernel_bytes = c->limits->threads * KERNEL_BYTES_PER_THREAD;
    split->threads = stack_bytes + kernel_bytes;
    add_holder(split, "thread stacks", stack_bytes);
    add_holder(split, "the kernel's memory for the threads, roughly", kernel_bytes);
    add_holder(split, "the Java heap and the rest of this JVM",
               c->limits->resident_bytes - stack_bytes);
    uint64_t rest = saturating_sub(split->used, split->listed);
    if (split->budget->n_holder) {
        add_holder(split, "tmpfs and the kernel", rest);
    } else {
        add_holder(split, "other processes, tmpfs and the kernel", rest);
        split->others += rest;
    }
}

/* The JVM reserves gigabytes however few threads it has, and malloc arenas come with threads. So a
 * leak of threads can fill a limit on memory while its stacks are far from half of it. */
static bool other_mappings_hold_most(const struct split *split)
{
    const pb_budget *budget = split->budget;
    if (budget_counts_tasks(budget) || (!budget->n_holder && budget->type != BUDGET(MEMORY)))
        return false;
    if (!budget_in_bytes(budget))
        return split->threads < split->used / 2;
    uint64_t rival_bytes = split->used;
    if (budget->type != BUDGET(MEMORY) && split->c->limits->threads >= MANY_THREADS)
        rival_bytes =
            saturating_sub(rival_bytes, case_start_up_bytes(split->c, budget) +
                                            budget_held_by(budget, HOLDER(MALLOC_ARENAS)));
    return split->threads < rival_bytes / 8 ||
           budget_held_by(budget, HOLDER(FILES)) > split->used / 2;
}

static void name_cause(struct split *split, const char *cause, const char *who, uint64_t amount,
                       const char *largest)
{
    char buffer[SENTENCE_BYTES];
    struct text out = text_over(buffer, sizeof buffer);
    text_add(&out, "%s hold ", who);
    text_add_amount(&out, split->budget, MIN(amount, split->used));
    text_add(&out, " of ");
    text_add_amount(&out, split->budget, split->used);
    text_add(&out, ", and this JVM's threads ");
    text_add_amount(&out, split->budget, split->threads);
    if (*largest)
        text_add(&out, "; the largest share: %s", largest);
    if (split->unseen)
        text_add(&out, "; %s cannot be seen from here", count_words(split->unseen).text);
    split->verdict->outside_cause = cause;
    split->verdict->outside_summary = case_keep(split->c, buffer);
}

const pb_holder *budget_largest_holder(const pb_budget *budget, uint32_t holder_type)
{
    for (size_t i = 0; i < budget->n_holder; i++)
        if (budget->holder[i]->type == holder_type && *budget->holder[i]->name)
            return budget->holder[i];
    return NULL;
}

static void find_outside_cause(struct split *split)
{
    bool zombies = split->zombies > split->others;
    if (split->c->death == DEATH_AT_START_UP) {
        split->verdict->outside_cause = "mappings";
        split->verdict->outside_summary = "the JVM's own memory does not fit, whatever its threads";
    } else if (split->zombies + split->others > split->used / 2) {
        const pb_holder *largest =
            budget_largest_holder(split->budget, zombies ? HOLDER(ZOMBIES) : HOLDER(PROCESSES));
        char buffer[256];
        struct text label = text_over(buffer, sizeof buffer);
        if (largest)
            label_holder(split->c, largest, &label);
        split->c->zombies = zombies ? largest : NULL;
        name_cause(split, zombies ? "zombies" : "other-processes",
                   zombies ? "zombie processes" : "other processes",
                   zombies ? split->zombies : split->others, buffer);
    } else if (other_mappings_hold_most(split)) {
        name_cause(split, "mappings", "things other than thread stacks",
                   saturating_sub(split->used, split->threads), split->verdict->holders[0].label);
    }
}

static int larger_first(const void *left, const void *right)
{
    const struct holder *a = left, *b = right;
    return (a->amount < b->amount) - (a->amount > b->amount);
}

static const pb_budget *budget_to_split(const struct limit_case *c)
{
    if (c->budget)
        return c->budget;
    if (c->limit == LIMIT_OUTSIDE)
        return c->limits->container && budget_counts_tasks(c->limits->container)
                   ? c->limits->container
                   : NULL;
    return c->budget_count ? c->budgets[0] : NULL;
}

void limit_find_holders(struct limit_case *c, struct limit_verdict *verdict)
{
    if (c->limit == LIMIT_SECCOMP || c->limit == LIMIT_STACK_SIZE) {
        verdict->outside_cause = "environment";
        verdict->outside_summary = "no limit on threads is full; any number would have failed so";
        return;
    }
    const pb_budget *budget = budget_to_split(c);
    if (!budget || !(verdict->holders = case_alloc(c, MAX_HOLDERS * sizeof *verdict->holders)))
        return;
    struct split split = {.c = c, .budget = budget, .verdict = verdict, .used = budget->used};
    add_recorded_holders(&split);
    if (budget_counts_tasks(budget))
        add_tasks(&split);
    else if (budget->type == BUDGET(MEMORY))
        add_memory(&split);
    qsort(verdict->holders, verdict->holder_count, sizeof *verdict->holders, larger_first);
    verdict->holders_in_bytes = budget_in_bytes(budget);
    if (verdict->holder_count)
        find_outside_cause(&split);
    if (!c->budget && c->limit != LIMIT_OUTSIDE) { /* nothing was refused that it could explain */
        verdict->outside_cause = "";
        c->zombies = NULL;
    }
}
