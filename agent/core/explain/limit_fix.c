/* Chooses the limit to raise and a value for it, or what to change instead. */
#include "core/explain/limit_settings.h"

#include <string.h>
#include <sys/param.h>

/* A JVM that could not start has yet to make these, and its GC and compiler threads for each core.
 */
#define JVM_THREADS 48U

/* Rounds up to a number with no more than two leading binary digits: 512, 768, 1024, 1536. */
static uint64_t round_up(uint64_t value)
{
    uint64_t step = 1;
    while (value / step >= 4)
        step *= 2;
    return (value + step - 1) / step * step;
}

/* Room for the threads to come, and still short of the level at which the agent warns. */
static uint64_t value_for(const struct limit_verdict *verdict, const pb_budget *budget,
                          uint64_t more_threads)
{
    double cost = (double)budget_thread_cost(budget, verdict->stack_bytes);
    double used = (double)MAX(budget->used, verdict->failure ? budget->max : 0);
    uint64_t own_threads =
        verdict->came_up ? 0 : JVM_THREADS + 3ULL * verdict->model->process->cpus;
    double needed = (used + cost * (double)MAX(more_threads, own_threads + 1)) * 1.3;
    if (verdict->death ==
        DEATH_AT_START_UP) /* its libraries, stacks and malloc arenas come on top */
        needed = (double)budget_start_up_bytes(budget, verdict->model->process) * 1.3 + 2048 * MIB;
    double least = (double)budget->max * (budget_in_bytes(budget) ? 1.5 : 2);
    uint64_t value = round_up((uint64_t)MIN(MAX(needed, least), 0x1p62));
    /* Up to the hard limit, no root is needed. */
    return needed <= (double)budget->hard_max && budget->hard_max > budget->max
               ? MIN(value, budget->hard_max)
               : value;
}

/* Raising one limit is no help if another is right behind it. */
static void fix_next_limit(const struct limit_verdict *verdict, const pb_budget *budget,
                           uint64_t value, uint64_t more_threads, struct text *out)
{
    for (size_t i = 0; budget_counts_tasks(budget) && i < verdict->budget_count; i++) {
        const pb_budget *next = verdict->budgets[i];
        if (next == budget || !budget_counts_tasks(next) ||
            budget_left(next) >= saturating_sub(value, budget->used))
            continue;
        text_add(out, " %s%s%s is next, with room for %s more. ", limit_row(next->type)->title,
                 *next->cgroup ? " of " : "", next->cgroup, count_words(budget_left(next)).text);
        limit_add_setting(verdict, next, value_for(verdict, next, more_threads), out);
        return;
    }
}

/* musl, unlike glibc, takes no stack size from `ulimit -s`. */
static bool on_musl(const struct limit_verdict *verdict)
{
    return !strcmp(verdict->model->process->libc, "musl");
}

static const char *smaller_stacks(const struct limit_verdict *verdict)
{
    if (verdict->stacks.native_bytes <= verdict->stacks.reserved_bytes / 2)
        return "the default -Xss1m";
    return on_musl(verdict)
               ? "the native library set to ask for stacks of 1 MiB"
               : "`ulimit -S -s 1024`, from which native threads take their stack size "
                 "unless their library sets one";
}

/* What the process can give up instead, under a limit on memory that is only reserved. */
static void suggest_savings(const struct limit_verdict *verdict, const pb_budget *budget,
                            struct text *out)
{
    uint64_t stacks_bytes = budget == verdict->shares.budget ? verdict->shares.threads : 0;
    if (verdict->death == DEATH_AT_START_UP)
        text_add(out, " Or lower -Xmx, -Xms and -XX:CompressedClassSpaceSize.");
    if (budget_held_by(budget, HOLDER(MALLOC_ARENAS)) > MAX(budget->max / 8, 128 * MIB))
        text_add(out, " MALLOC_ARENA_MAX=2 in the environment frees most of the malloc arenas.");
    if (verdict->stack_bytes > 3 * MIB && stacks_bytes + verdict->stack_bytes > budget->max / 8)
        text_add(out, " Or keep the limit: with %s, about %s threads fit.", smaller_stacks(verdict),
                 count_words((stacks_bytes + budget_left(budget)) / MIB).text);
}

static void fix_budget(const struct limit_verdict *verdict, const pb_budget *budget,
                       uint64_t more_threads, struct text *out)
{
    uint64_t value = value_for(verdict, budget, more_threads);
    limit_add_setting(verdict, budget, value, out);
    fix_next_limit(verdict, budget, value, more_threads, out);
    if (budget_in_bytes(budget) && budget_resource(budget) != RESOURCE_RESIDENT_MEMORY)
        suggest_savings(verdict, budget, out);
}

static void fix_zombies(const struct limit_verdict *verdict, struct text *out)
{
    const pb_holder *zombies = verdict->shares.largest.recorded;
    if (zombies->pid != 1)
        text_add(out, "Make %s (pid %u) wait for its children, or restart it.",
                 zombies->parent_name, zombies->pid);
    else if (verdict->limits->manager == MANAGER(KUBERNETES))
        text_add(out, "Pid 1 has to reap orphans: set `shareProcessNamespace: true` in the pod, or "
                      "start java under tini.");
    else
        text_add(out,
                 "Pid 1 has to reap orphans: give `%s run` `--init`, or start java under tini.",
                 limit_runtime_name(verdict->limits));
}

static void fix_stack_size(const struct limit_verdict *verdict, struct text *out)
{
    if (verdict->tls_too_large)
        text_add(
            out,
            "Stop preloading %s, or start with -XX:+AdjustStackSizeForTLS (JDK 14 and later). "
            "For the process reaper, -Djdk.lang.processReaperUseDefaultStackSize=true will do.",
            verdict->model->process->tls_library);
    else if (model_origin(verdict->model, verdict->failure->origin)->is.kind == KIND(NATIVE) &&
             verdict->failure->origin)
        text_add(
            out,
            on_musl(verdict)
                ? "Have the native library ask for a usual stack size."
                : "Run `ulimit -S -s 8192` before java starts: a native thread takes its stack "
                  "size from that, unless its library sets one.");
    else
        text_add(out,
                 "Ask for a usual size: -Xss1m, and 0 for the Thread constructor's stackSize.");
}

static void fix_seccomp(const struct limit_verdict *verdict, struct text *out)
{
    if (verdict->limits->manager == MANAGER(SYSTEMD))
        text_add(out, "Add @process to SystemCallFilter= with `systemctl %sedit %s`.",
                 verdict->limits->user_unit ? "--user " : "", verdict->limits->unit);
    else
        text_add(out,
                 "Make the filter allow clone3 or answer it with ENOSYS, as Docker 20.10.10 and "
                 "later do. To confirm, try once with `%s`.",
                 verdict->limits->manager == MANAGER(KUBERNETES)
                     ? "seccompProfile: {type: Unconfined}"
                     : "--security-opt seccomp=unconfined");
}

static void fix_outside(const struct limit_verdict *verdict, uint64_t more_threads,
                        struct text *out)
{
    uint64_t used = MAX(verdict->used, verdict->max);
    uint64_t value = MIN(used + MAX(more_threads, used), limit_row(BUDGET(PID_MAX))->highest);
    limit_add_outside_setting(verdict, round_up(value), out);
}

void limit_add_fix(const struct limit_verdict *verdict, uint64_t more_threads, struct text *out)
{
    const pb_budget *budget = verdict->budget;
    for (size_t i = 0; verdict->id == LIMIT_NONE && !budget && i < verdict->budget_count; i++)
        if (budget_room(verdict->budgets[i], verdict->stack_bytes) < more_threads)
            budget = verdict->budgets[i];
    if (verdict->outside_cause == CAUSE_ZOMBIES && verdict->shares.largest.recorded)
        fix_zombies(verdict, out);
    else if (budget)
        fix_budget(verdict, budget, more_threads, out);
    else if (verdict->id == LIMIT_STACK_SIZE)
        fix_stack_size(verdict, out);
    else if (verdict->id == LIMIT_SECCOMP)
        fix_seccomp(verdict, out);
    else if (verdict->id == LIMIT_OUTSIDE)
        fix_outside(verdict, more_threads, out);
    else if (verdict->id == BUDGET(RLIMIT_NPROC))
        limit_add_outer_nproc_setting(verdict, out);
}
