#include "core/explain/limit_text.h"

#include <errno.h>
#include <sys/param.h>

struct words budget_words(const pb_budget *budget, uint64_t amount)
{
    return budget_in_bytes(budget) ? bytes_words(amount) : count_words(amount);
}

static void describe_budget(const struct limit_verdict *verdict, const pb_budget *budget,
                            uint64_t used, struct text *out)
{
    const struct limit *limit = limit_row(budget->type);
    text_add(out, "%s: %s of %s", limit->title, budget_words(budget, used).text,
             budget_words(budget, budget->max).text);
    if (limit->scope == SCOPE_USER && verdict->limits->n_unsure)
        text_add(out, ", counting this JVM's threads and not the user's other tasks");
    else if (limit->scope == SCOPE_USER)
        text_add(out, ", counting all tasks of uid %u", verdict->model->process->uid);
    else if (limit->id == LIMIT_OUTSIDE)
        text_add(out, ", known %s", budget_where(budget));
    else if (limit->id == BUDGET(PID_MAX) && verdict->limits->own_pid_max)
        text_add(out, ", set on the JVM's own pid namespace");
    else if (!strcmp(budget->cgroup, "/"))
        text_add(out, ", set on the container's own cgroup");
    else if (*budget->cgroup)
        text_add(out, ", set on %s", budget->cgroup);
    else if (limit->resource == RESOURCE_RESIDENT_MEMORY)
        text_add(out, ", all that the machine has");
    if (budget->swap_bytes)
        text_add(out, ", with %s of swap to spare", bytes_words(budget->swap_bytes).text);
    if (budget->withheld)
        text_add(out, ", of which the kernel keeps back %s",
                 budget_words(budget, budget->withheld).text);
}

/* The limit that someone inside would have looked at, when it is an ancestor's that refused. */
static const pb_budget *innermost_like(const struct limit_verdict *verdict, const pb_budget *budget)
{
    for (size_t i = 0; *budget->cgroup && i < verdict->limits->n_budget; i++)
        if (verdict->limits->budget[i]->type == budget->type && *verdict->limits->budget[i]->cgroup)
            return verdict->limits->budget[i];
    return budget;
}

static void summarize_budget(const struct limit_verdict *verdict, struct text *out)
{
    const pb_budget *budget = verdict->budget, *inner = innermost_like(verdict, budget);
    describe_budget(verdict, budget, verdict->used, out);
    if (inner != budget)
        text_add(out, " (the limit below it, on %s, is %s)", inner->cgroup,
                 budget_words(inner, inner->max).text);
    if (verdict->failure && budget_in_bytes(budget))
        text_add(out, "; the next stack needed %s", bytes_words(verdict->stack_bytes).text);
    else if (verdict->failure && budget_left(budget) > verdict->used - budget->used &&
             budget_counts_tasks(budget))
        text_add(out, "; some tasks ended before it was read");
    if (verdict->death == DEATH_AT_START_UP)
        text_add(out, "; the JVM could not start, as its heap and other areas need %s",
                 bytes_words(budget_start_up_bytes(budget, verdict->model->process)).text);
    else if (verdict->death == DEATH_FATAL)
        text_add(out, "; the JVM died of it, with no Java error");
    else if (verdict->death == DEATH_OOM_COUNTED)
        text_add(out, " at the last sample; the kernel then counted an OOM kill");
    else if (verdict->death == DEATH_OOM_FORESEEN)
        text_add(out, "; the trace stops as new threads take the last of it, and at this limit the "
                      "kernel kills the JVM, with no Java error");
}

static void summarize_stack_size(const struct limit_verdict *verdict, struct text *out)
{
    const pb_failure *failure = verdict->failure;
    struct words asked = bytes_words(failure->asked_bytes);
    if (verdict->tls_too_large)
        text_add(out, "stack size: a stack of %s cannot hold the %s of static TLS in %s",
                 asked.text, bytes_words(verdict->used).text, verdict->where);
    else if (!failure->asked_bytes)
        text_add(out, "stack size: the JVM rejected the size that the thread asked for");
    else if (failure->error == EINVAL || !failure->error)
        text_add(out, "stack size: %s was rejected as invalid", asked.text);
    else
        text_add(out, "stack size: %s is more than the machine can grant", asked.text);
}

static void summarize_outside(const struct limit_verdict *verdict, struct text *out)
{
    text_add(out, "a task limit that cannot be seen from inside the container refused at %s tasks",
             count_words(verdict->used).text);
    if (verdict->max)
        text_add(out, ", where tasklimit is %s", count_words(verdict->max).text);
    if (verdict->limits->cgroups_hidden && verdict->limits->cgroup_refused == REFUSED(JUST_NOW))
        text_add(out, ": pids.max of a cgroup above it, such as the pod's");
    else if (verdict->candidates)
        text_add(out, ": pids.max of a cgroup above it, or RLIMIT_NPROC, which also counts the "
                      "user's tasks in other containers");
    else
        text_add(out, "; every limit inside has room");
}

static void summarize_unknown(const struct limit_verdict *verdict, struct text *out)
{
    text_add(out, "unknown: ");
    bool partly_read = verdict->limits->n_unsure;
    if (!verdict->limits->threads && model_is_from_files(verdict->model))
        text_add(out, "the limits are not on record");
    else if (partly_read)
        text_add(out, "none that the hs_err file shows was full, but it does not show all");
    else if (!verdict->failure)
        text_add(out, "the JVM died with no Java error, and no limit was quite full");
    else if (!verdict->limits->threads)
        text_add(out, "the limits could not be read");
    else
        text_add(out, "no limit was full when they were read");
    const char *separator = "; it may have been ";
    for (limit_set rest = verdict->candidates; rest; separator = " or ")
        text_add(out, "%s%s", separator, limit_set_take(&rest)->name);
    if (partly_read && verdict->failure && verdict->failure->asked_bytes)
        text_add(out, ". The thread asked for a stack of %s",
                 bytes_words(verdict->failure->asked_bytes).text);
}

static void summarize_outer_nproc(const struct limit_verdict *verdict, struct text *out)
{
    text_add(out,
             "%s: refused at %s threads. No cgroup did. In a user namespace, the limit of whoever "
             "made it also holds, for all of that user's tasks; it cannot be read from inside",
             limit_row(verdict->id)->title, count_words(verdict->used).text);
}

static void summarize_none(const struct limit_verdict *verdict, struct text *out)
{
    text_add(out, verdict->budget_count ? "none is full; the fullest is " : "none was read");
    if (verdict->budget_count)
        describe_budget(verdict, verdict->budgets[0], verdict->budgets[0]->used, out);
    if (verdict->candidates & limit_bit(BUDGET(MEMORY)))
        text_add(out, ". If the JVM was killed, it may have been for memory: look for OOMKilled in "
                      "the container's status, or in `dmesg`");
}

void limit_add_time_left(const struct limit_verdict *verdict, double seconds, struct text *out)
{
    text_add(out, "%sabout %s", verdict->has_hidden_limit ? "at most " : "",
             duration_words(seconds).text);
}

void limit_add_forecast(const struct limit_verdict *verdict, double seconds, struct text *out)
{
    limit_add_time_left(verdict, seconds, out);
    text_add(out, " until the nearest limit, at this rate");
    if (verdict->has_hidden_limit)
        text_add(out, ". That is an upper bound: a task limit above the container, such as the "
                      "pod's, cannot be seen. Give it to the agent as tasklimit=N");
}

void limit_add_refusals(const struct limit_verdict *verdict, struct text *out)
{
    uint64_t count = verdict->limits->cgroup_refusals;
    text_add(out, "The JVM's cgroup has refused a new thread or process %s time%s (pids.events)%s",
             count_words(count).text, plural(count),
             verdict->id == LIMIT_NONE ? ", though no limit is full now." : ".");
}

void limit_add_summary(const struct limit_verdict *verdict, struct text *out)
{
    if (verdict->budget)
        summarize_budget(verdict, out);
    else if (verdict->id == LIMIT_STACK_SIZE)
        summarize_stack_size(verdict, out);
    else if (verdict->id == LIMIT_SECCOMP)
        text_add(out, "seccomp: a filter refuses clone3 or clone; memory is not short");
    else if (verdict->id == LIMIT_OUTSIDE)
        summarize_outside(verdict, out);
    else if (verdict->id == LIMIT_UNKNOWN)
        summarize_unknown(verdict, out);
    else if (verdict->id == BUDGET(RLIMIT_NPROC))
        summarize_outer_nproc(verdict, out);
    else
        summarize_none(verdict, out);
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

static void label_zombies(const struct limit_verdict *verdict, const pb_holder *holder,
                          struct text *out)
{
    text_add(out, "%s ", count_words(holder->count).text);
    if (!*holder->name)
        text_add(out, "more zombie%s", plural(holder->count));
    else
        text_add(out, "zombie%s named %s, under %s (pid %u%s)", plural(holder->count), holder->name,
                 holder->parent_name, holder->pid,
                 holder->pid == verdict->model->process->pid ? ", this JVM" : "");
}

static void label_holder(const struct limit_verdict *verdict, const pb_holder *holder,
                         struct text *out)
{
    if (holder->type == HOLDER(PROCESSES))
        label_processes(holder, out);
    else if (holder->type == HOLDER(ZOMBIES))
        label_zombies(verdict, holder, out);
    else if (holder->type == HOLDER(STACKS))
        text_add(out, "%s thread stacks", count_words(holder->count / MAPPINGS_PER_THREAD).text);
    else if (holder->type == HOLDER(MALLOC_ARENAS))
        text_add(out, "malloc arenas");
    else if (holder->type == HOLDER(FILES) && *holder->name)
        text_add(out, "mapped file %s%s", holder->name, holder->mixed ? " and its like" : "");
    else
        text_add(out, holder->type == HOLDER(FILES) ? "other mapped files"
                                                    : "the Java heap and other anonymous memory");
}

void limit_add_holder(const struct limit_verdict *verdict, const struct holder *holder,
                      struct text *out)
{
    static const char *const labels[] = {
        [HOLDER_THIS_JVM] = "this JVM",
        [HOLDER_OTHER_PROCESSES] = "other processes",
        [HOLDER_UNSEEN_TASKS] = "tasks that cannot be seen from here",
        [HOLDER_HEAP] = "the Java heap",
        [HOLDER_RESERVED] = "class space, code cache and other reserved memory",
        [HOLDER_HEAP_AND_RESERVED] = "the Java heap, class space and other reserved memory",
        [HOLDER_STACKS] = "thread stacks",
        [HOLDER_THREADS_IN_KERNEL] = "the kernel's memory for the threads, roughly",
        [HOLDER_REST_OF_JVM] = "the Java heap and the rest of this JVM",
        [HOLDER_KERNEL] = "tmpfs and the kernel",
        [HOLDER_OTHERS_AND_KERNEL] = "other processes, tmpfs and the kernel",
    };
    if (holder->sort == HOLDER_RECORDED)
        label_holder(verdict, holder->recorded, out);
    else
        text_add(out, "%s", labels[holder->sort]);
}

static void describe_rival(const struct limit_verdict *verdict, struct text *out)
{
    const struct shares *shares = &verdict->shares;
    const pb_budget *budget = shares->budget;
    text_add(out, "%s hold %s of %s, and this JVM's threads %s",
             shares->rival == CAUSE_ZOMBIES    ? "zombie processes"
             : shares->rival == CAUSE_MAPPINGS ? "things other than thread stacks"
                                               : "other processes",
             budget_words(budget, MIN(shares->rival_amount, shares->used)).text,
             budget_words(budget, shares->used).text, budget_words(budget, shares->threads).text);
    if (shares->largest.amount) {
        text_add(out, "; the largest share: ");
        limit_add_holder(verdict, &shares->largest, out);
    }
    if (shares->unseen)
        text_add(out, "; %s cannot be seen from here", count_words(shares->unseen).text);
}

void limit_add_rival(const struct limit_verdict *verdict, struct text *out)
{
    if (verdict->outside_cause == CAUSE_ENVIRONMENT)
        text_add(out, "no limit on threads is full; any number would have failed so");
    else if (verdict->shares.rival != CAUSE_NONE && verdict->death == DEATH_AT_START_UP)
        text_add(out, "the JVM's own memory does not fit, whatever its threads");
    else if (verdict->shares.rival != CAUSE_NONE)
        describe_rival(verdict, out);
}
