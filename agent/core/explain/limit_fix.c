/* The setting to change and a value for it, in the terms of whatever set the limit. */
#include "core/explain/limit_text.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define MIB (1ULL << 20)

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
    return round_up((uint64_t)MIN(MAX(needed, least), 0x1p62));
}

static uint64_t in_mib(uint64_t bytes)
{
    return (bytes + MIB - 1) / MIB;
}

static void fix_rlimit(const struct limit_verdict *verdict, const pb_budget *budget, uint64_t value,
                       struct text *out)
{
    const struct limit *limit = limit_row(budget->type);

    uint32_t manager = verdict->limits->manager;
    if (manager == MANAGER(SYSTEMD)) {
        text_add(out, "Set %s=%" PRIu64 " under [Service] with `systemctl edit %s`, and restart.",
                 limit->rlimit.systemd, value, verdict->limits->unit);
        return;
    }
    uint64_t shell_value = budget_in_bytes(budget) ? in_mib(value) << 10 : value;
    text_add(out, "Run `ulimit %s %" PRIu64 "` before java starts", limit->rlimit.ulimit,
             shell_value);
    if (manager == MANAGER(KUBERNETES))
        text_add(out, ", in the container's entry point: a pod has no setting for it.");
    else if (manager == MANAGER(DOCKER) && budget->type != BUDGET(RLIMIT_AS)) /* it has no `as` */
        text_add(out, ", or give `docker run` `--ulimit %s=%" PRIu64 "`.", limit->rlimit.name,
                 value);
    else if (manager == MANAGER(DOCKER))
        text_add(out, ", in the container's entry point.");
    else
        text_add(out, ", or set %s to %" PRIu64 " in /etc/security/limits.conf.",
                 limit->rlimit.name, shell_value);
}

static void fix_sysctl(const struct limit_verdict *verdict, const pb_budget *budget, uint64_t value,
                       struct text *out)
{
    const struct limit *limit = limit_row(budget->type);
    text_add(out, "Run `sysctl -w %s=%" PRIu64 "`%s, and keep it in /etc/sysctl.d.", limit->title,
             limit->highest ? MIN(value, limit->highest) : value,
             verdict->limits->manager == MANAGER(KUBERNETES) ? " on the node"
             : verdict->limits->manager == MANAGER(DOCKER)   ? " on the host"
                                                             : "");
}

static void fix_overcommit(const struct limit_verdict *verdict, const pb_budget *budget,
                           uint64_t value, struct text *out)
{
    (void)verdict, (void)budget;
    text_add(out,
             "Run `sysctl -w vm.overcommit_memory=0`, or stay strict with "
             "`sysctl -w vm.overcommit_kbytes=%" PRIu64 "`.",
             in_mib(value) << 10);
}

static bool is_systemd_unit(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix &&
           (!strcmp(suffix, ".service") || !strcmp(suffix, ".slice") || !strcmp(suffix, ".scope"));
}

/* The process may be in a container and its limit on a systemd slice above, or the other way
 * round, so it is the cgroup's own path that tells. */
static uint32_t manager_of(const struct limit_verdict *verdict, const char *cgroup)
{
    const char *slash = strrchr(cgroup, '/');
    if (!strcmp(cgroup, "/") || cgroup_is_a_containers(cgroup))
        return verdict->limits->manager == MANAGER(KUBERNETES) ? MANAGER(KUBERNETES)
                                                               : MANAGER(DOCKER);
    return slash && is_systemd_unit(slash) ? MANAGER(SYSTEMD) : MANAGER(SHELL);
}

static void set_property(const pb_budget *budget, const char *property, uint64_t value,
                         const char *unit, struct text *out)
{
    text_add(out, "Run `systemctl %sset-property %s %s=%" PRIu64 "%s`.",
             strstr(budget->cgroup, "/user@") && !strstr(strrchr(budget->cgroup, '/'), "/user@")
                 ? "--user "
                 : "",
             strrchr(budget->cgroup, '/') + 1, property, value, unit);
}

static void write_cgroup_file(const pb_budget *budget, uint64_t value, struct text *out)
{
    if (*budget->file)
        text_add(out, "Run `echo %" PRIu64 " > %s`", value, budget->file);
    else
        text_add(out, "Raise the limit of cgroup %s to %" PRIu64, budget->cgroup, value);
    text_add(out, ", and change whatever made that cgroup.");
}

static void fix_pids(const struct limit_verdict *verdict, const pb_budget *budget, uint64_t value,
                     struct text *out)
{
    uint32_t manager = manager_of(verdict, budget->cgroup);
    const char *name = strrchr(budget->cgroup, '/');
    if (manager == MANAGER(KUBERNETES) && name &&
        (!strcmp(name, "/kubepods") || !strcmp(name, "/kubepods.slice")))
        text_add(out,
                 "All pods of the node share it: raise kernel.pid_max there, or lower `pid` in "
                 "the kubelet's systemReserved and kubeReserved.");
    else if (manager == MANAGER(KUBERNETES))
        text_add(out,
                 "Set `podPidsLimit: %" PRIu64 "` in the kubelet's configuration; a limit on one "
                 "container is its runtime's (pids_limit in CRI-O).",
                 value);
    else if (manager == MANAGER(DOCKER))
        text_add(out,
                 "Run `docker update --pids-limit %" PRIu64
                 " CONTAINER`, and give `docker run` the "
                 "same (pids_limit in Compose).",
                 value);
    else if (manager == MANAGER(SYSTEMD))
        set_property(budget, "TasksMax", value, "", out);
    else
        write_cgroup_file(budget, value, out);
}

static void fix_memory(const struct limit_verdict *verdict, const pb_budget *budget, uint64_t value,
                       struct text *out)
{
    uint32_t manager = manager_of(verdict, budget->cgroup);
    if (!*budget->cgroup)
        text_add(out, "Lower -Xmx, or give the machine %s.", bytes_words(value).text);
    else if (manager == MANAGER(KUBERNETES))
        text_add(out, "Set the container's `resources.limits.memory: %" PRIu64 "Mi`.",
                 in_mib(value));
    else if (manager == MANAGER(DOCKER))
        text_add(out, "Give `docker run` `--memory %" PRIu64 "m`.", in_mib(value));
    else if (manager == MANAGER(SYSTEMD))
        set_property(budget, "MemoryMax", in_mib(value), "M", out);
    else
        write_cgroup_file(budget, in_mib(value) * MIB, out);
}

static void (*const fixes[])(const struct limit_verdict *, const pb_budget *, uint64_t,
                             struct text *) = {
    [SETTING_RLIMIT] = fix_rlimit,         [SETTING_SYSCTL] = fix_sysctl,
    [SETTING_OVERCOMMIT] = fix_overcommit, [SETTING_PIDS_MAX] = fix_pids,
    [SETTING_MEMORY_MAX] = fix_memory,
};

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
        fixes[limit_row(next->type)->setting](verdict, next, value_for(verdict, next, more_threads),
                                              out);
        return;
    }
}

/* What the process can give up instead, under a limit on memory that is only reserved. */
static void suggest_savings(const struct limit_verdict *verdict, const pb_budget *budget,
                            struct text *out)
{
    uint64_t stacks_bytes = budget_held_by(budget, HOLDER(STACKS));
    if (verdict->death == DEATH_AT_START_UP)
        text_add(out, " Or lower -Xmx, -Xms and -XX:CompressedClassSpaceSize.");
    if (budget_held_by(budget, HOLDER(MALLOC_ARENAS)) > MAX(budget->max / 8, 128 * MIB))
        text_add(out, " MALLOC_ARENA_MAX=2 in the environment frees most of the malloc arenas.");
    if (verdict->stack_bytes > 3 * MIB && stacks_bytes + verdict->stack_bytes > budget->max / 8)
        text_add(out, " Or keep the limit: with the default -Xss1m, about %s threads fit.",
                 count_words((stacks_bytes + budget_left(budget)) / MIB).text);
}

static void fix_budget(const struct limit_verdict *verdict, const pb_budget *budget,
                       uint64_t more_threads, struct text *out)
{
    uint64_t value = value_for(verdict, budget, more_threads);
    fixes[limit_row(budget->type)->setting](verdict, budget, value, out);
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
        text_add(out, "Pid 1 has to reap orphans: give `docker run` `--init`, or start java under "
                      "tini.");
}

static void fix_stack_size(const struct limit_verdict *verdict, struct text *out)
{
    if (verdict->tls_too_large)
        text_add(
            out,
            "Stop preloading %s, or start with -XX:+AdjustStackSizeForTLS (JDK 14 and later). "
            "For the process reaper, -Djdk.lang.processReaperUseDefaultStackSize=true will do.",
            verdict->model->process->tls_library);
    else
        text_add(out,
                 "Ask for a usual size: -Xss1m, and 0 for the Thread constructor's stackSize.");
}

static void fix_seccomp(const struct limit_verdict *verdict, struct text *out)
{
    if (verdict->limits->manager == MANAGER(SYSTEMD))
        text_add(out, "Add @process to SystemCallFilter= with `systemctl edit %s`.",
                 verdict->limits->unit);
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
    uint64_t used =
        verdict->limits->container ? verdict->limits->container->used : verdict->limits->threads;
    text_add(out,
             "Run `threadtrace inspect` on the host, which sees it. It is most often podPidsLimit "
             "in the kubelet's configuration, or TasksMax of a systemd slice: make it %" PRIu64
             " or more.",
             round_up(MIN(used + MAX(more_threads, used), limit_row(BUDGET(PID_MAX))->highest)));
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
}
