#include "core/explain/limit_settings.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* One limit, and the value that it is to have. */
struct change {
    const pb_limits *limits;
    const pb_budget *budget;
    const struct limit *limit;
    uint64_t value;
};

static uint64_t in_mib(uint64_t bytes)
{
    return (bytes + MIB - 1) / MIB;
}

static bool passes_hard_limit(const struct change *change)
{
    return change->budget->hard_max && change->value > change->budget->hard_max;
}

/* A single value sets the hard limit too, so one that is higher has to be repeated. */
static struct words soft_and_hard(const struct change *change, const char *unlimited)
{
    struct words words;
    struct text text = text_over(words.text, sizeof words.text);
    text_add(&text, "%" PRIu64, change->value);
    if (change->budget->hard_max == UINT64_MAX)
        text_add(&text, ":%s", unlimited);
    else if (change->budget->hard_max > change->value)
        text_add(&text, ":%" PRIu64, change->budget->hard_max);
    return words;
}

const char *limit_runtime_name(const pb_limits *limits)
{
    return limits->manager == MANAGER(PODMAN) ? "podman" : "docker";
}

static void set_rlimit_of_unit(const struct change *change, struct text *out)
{
    text_add(out, "Set `%s=%s` under [Service] with `systemctl %sedit %s`, and restart.",
             change->limit->rlimit.systemd, soft_and_hard(change, "infinity").text,
             change->limits->user_unit ? "--user " : "", change->limits->unit);
    if (change->limits->user_unit && passes_hard_limit(change))
        text_add(out, " A user's unit cannot pass the limit of user@.service, which root sets.");
}

/* dash has no `ulimit -u`, and a `ulimit` without -S would lower the hard limit. */
static void set_rlimit_of_shell(const struct change *change, struct text *out)
{
    const char *name = change->limit->rlimit.name;
    bool bytes = budget_in_bytes(change->budget);
    if (passes_hard_limit(change))
        text_add(out,
                 "Only root may pass the hard limit of %s: run `sudo prlimit --pid $$ --%s=%" PRIu64
                 "` in the shell that starts java.",
                 budget_words(change->budget, change->budget->hard_max).text, name, change->value);
    else
        text_add(out, "Run `prlimit --pid $$ --%s=%" PRIu64 ":` in the shell that starts java.",
                 name, change->value);
    if (change->limits->manager == MANAGER(SHELL))
        text_add(out, " To keep it, set %s to %" PRIu64 " in /etc/security/limits.conf.", name,
                 bytes ? in_mib(change->value) << 10 : change->value);
}

static void set_rlimit(const struct change *change, struct text *out)
{
    uint32_t manager = change->limits->manager;
    const char *name = change->limit->rlimit.name;
    if (manager == MANAGER(SYSTEMD)) {
        set_rlimit_of_unit(change, out);
    } else if (manager == MANAGER(SHELL)) {
        set_rlimit_of_shell(change, out);
    } else if (manager == MANAGER(KUBERNETES) || change->limit->id == BUDGET(RLIMIT_AS)) {
        /* Docker's --ulimit has no `as`. */
        text_add(out, "The container has no setting for it. ");
        if (passes_hard_limit(change))
            text_add(out,
                     "Raise it to %" PRIu64 " where it is set: in the entry point, or with %s= in "
                     "the container runtime's systemd unit.",
                     change->value, change->limit->rlimit.systemd);
        else
            set_rlimit_of_shell(change, out);
    } else if (manager == MANAGER(ECS)) {
        text_add(out, "Set %s to %" PRIu64 " under `ulimits` in the task definition.", name,
                 change->value);
    } else {
        text_add(out, "Give `%s run` `--ulimit %s=%s`.", limit_runtime_name(change->limits), name,
                 soft_and_hard(change, "-1").text);
        if (!passes_hard_limit(change))
            text_add(out,
                     " Or run `prlimit --pid $$ --%s=%" PRIu64 ":` in the shell that starts java.",
                     name, change->value);
        else if (change->limits->user_namespace)
            text_add(out, " Without root it cannot pass the hard limit of the user who runs it.");
    }
}

static void set_sysctl(const struct change *change, struct text *out)
{
    const struct limit *limit = change->limit;
    uint64_t value = limit->highest ? MIN(change->value, limit->highest) : change->value;
    uint32_t manager = change->limits->manager;
    if (value <= change->budget->max)
        text_add(out, "%s is as high as the kernel allows.", limit->title);
    else if (limit->id == BUDGET(PID_MAX) && change->limits->own_pid_max)
        text_add(out,
                 "Run `sysctl -w %s=%" PRIu64
                 "` as root inside the JVM's pid namespace, and change "
                 "whatever set it there. On the host, that would lower the host's own value.",
                 limit->title, value);
    else
        text_add(out, "Run `sysctl -w %s=%" PRIu64 "`%s, and keep it in /etc/sysctl.d.",
                 limit->title, value,
                 manager == MANAGER(KUBERNETES)                             ? " on the node"
                 : manager == MANAGER(SHELL) || manager == MANAGER(SYSTEMD) ? ""
                                                                            : " on the host");
}

static void set_overcommit(const struct change *change, struct text *out)
{
    text_add(out,
             "Run `sysctl -w vm.overcommit_memory=0`, or stay strict with "
             "`sysctl -w vm.overcommit_kbytes=%" PRIu64 "`.",
             in_mib(change->value) << 10);
}

static const char *last_name(const char *cgroup)
{
    const char *slash = strrchr(cgroup, '/');
    return slash ? slash + 1 : "";
}

static bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot && !strcmp(dot, suffix);
}

/* The process may be in a container and its limit on a systemd slice above, or the other way
 * round, so it is the cgroup's own path that tells. */
static uint32_t manager_of(const struct change *change)
{
    const char *cgroup = change->budget->cgroup, *name = last_name(cgroup);
    uint32_t manager = change->limits->manager;
    if (!strcmp(cgroup, "/") || cgroup_is_a_containers(cgroup))
        return manager == MANAGER(SHELL) || manager == MANAGER(SYSTEMD) ? MANAGER(DOCKER) : manager;
    return has_suffix(name, ".service") || has_suffix(name, ".slice") || has_suffix(name, ".scope")
               ? MANAGER(SYSTEMD)
               : MANAGER(SHELL);
}

static void set_property(const char *cgroup, const char *property, uint64_t value, const char *unit,
                         struct text *out)
{
    const char *users_manager = strstr(cgroup, "/user@");
    text_add(out, "Run `systemctl %sset-property %s %s=%" PRIu64 "%s`.",
             users_manager && strchr(users_manager + 1, '/') ? "--user " : "", last_name(cgroup),
             property, value, unit);
}

static void write_cgroup_file(const pb_budget *budget, uint64_t value, struct text *out)
{
    if (*budget->file)
        text_add(out, "Run `echo %" PRIu64 " > %s`", value, budget->file);
    else
        text_add(out, "Raise the limit of cgroup %s to %" PRIu64, budget->cgroup, value);
    text_add(out, ", and change whatever made that cgroup.");
}

/* The kubelet names a pod's cgroup "pod<uid>", or "kubepods-<class>-pod<uid>.slice". */
static void set_pids_in_kubernetes(const struct change *change, struct text *out)
{
    const char *name = last_name(change->budget->cgroup);
    if (!strncmp(name, "pod", strlen("pod")) || strstr(name, "-pod"))
        text_add(out, "Set `podPidsLimit: %" PRIu64 "` in the kubelet's configuration.",
                 change->value);
    else if (!strncmp(name, "kubepods", strlen("kubepods")))
        text_add(out,
                 "All pods of the node share it: raise kernel.pid_max there, or lower `pid` in "
                 "the kubelet's systemReserved and kubeReserved.");
    else
        text_add(out,
                 "The node's container runtime sets this limit on each container. Set "
                 "`pids_limit = %" PRIu64 "` in CRI-O's configuration; with containerd, raise "
                 "systemd's DefaultTasksMax, or the limit in its base_runtime_spec.",
                 change->value);
}

static void set_pids(const struct change *change, struct text *out)
{
    const char *cgroup = change->budget->cgroup;
    uint32_t manager = manager_of(change);
    if (manager == MANAGER(KUBERNETES)) {
        set_pids_in_kubernetes(change, out);
    } else if (manager == MANAGER(ECS)) {
        text_add(out,
                 "Set `ECS_TASK_PIDS_LIMIT=%" PRIu64 "` in /etc/ecs/ecs.config on the instance.",
                 change->value);
    } else if (manager == MANAGER(PODMAN)) {
        text_add(out,
                 "Give `podman run` `--pids-limit %" PRIu64 "` (pids_limit in containers.conf).",
                 change->value);
    } else if (manager == MANAGER(DOCKER)) {
        text_add(out,
                 "Run `docker update --pids-limit %" PRIu64
                 " CONTAINER`, and give `docker run` the "
                 "same (pids_limit in Compose).",
                 change->value);
    } else if (manager == MANAGER(SYSTEMD)) {
        set_property(cgroup, "TasksMax", change->value, "", out);
        if (!has_suffix(last_name(cgroup), ".slice"))
            text_add(out, " A unit that sets none has systemd's DefaultTasksMax.");
    } else {
        write_cgroup_file(change->budget, change->value, out);
    }
}

static void set_memory(const struct change *change, struct text *out)
{
    uint32_t manager = manager_of(change);
    uint64_t mib = in_mib(change->value);
    if (!*change->budget->cgroup)
        text_add(out, "Lower -Xmx, or give the machine %s.", bytes_words(change->value).text);
    else if (manager == MANAGER(KUBERNETES))
        text_add(out, "Set the container's `resources.limits.memory: %" PRIu64 "Mi`.", mib);
    else if (manager == MANAGER(ECS))
        text_add(out, "Set `memory` to %" PRIu64 " in the task definition.", mib);
    else if (manager == MANAGER(SYSTEMD))
        set_property(change->budget->cgroup, "MemoryMax", mib, "M", out);
    else if (manager == MANAGER(SHELL))
        write_cgroup_file(change->budget, mib * MIB, out);
    else
        text_add(out, "Give `%s run` `--memory %" PRIu64 "m`.", limit_runtime_name(change->limits),
                 mib);
}

void limit_add_outside_setting(const struct limit_verdict *verdict, uint64_t value,
                               struct text *out)
{
    uint32_t manager = verdict->limits->manager;
    text_add(out,
             "Run `threadtrace inspect` on the host, which sees it. It is most often %s: make it "
             "%" PRIu64 " or more.",
             manager == MANAGER(KUBERNETES) ? "podPidsLimit in the kubelet's configuration"
             : manager == MANAGER(PODMAN)   ? "TasksMax of the user's slice, or the pod's limit"
                                            : "podPidsLimit in the kubelet's configuration, "
                                              "ECS_TASK_PIDS_LIMIT on ECS, or TasksMax of a "
                                              "systemd slice",
             value);
}

void limit_add_outer_nproc_setting(const struct limit_verdict *verdict, struct text *out)
{
    text_add(out, "On the host, raise nproc in /etc/security/limits.conf for the user who starts "
                  "the container, and log in again.");
    if (verdict->limits->manager == MANAGER(PODMAN))
        text_add(out, " Then run `podman system migrate`, which stops that user's containers, as "
                      "Podman's namespace keeps the old value.");
}

void limit_add_setting(const struct limit_verdict *verdict, const pb_budget *budget, uint64_t value,
                       struct text *out)
{
    static void (*const setters[])(const struct change *, struct text *) = {
        [SETTING_RLIMIT] = set_rlimit,         [SETTING_SYSCTL] = set_sysctl,
        [SETTING_OVERCOMMIT] = set_overcommit, [SETTING_PIDS_MAX] = set_pids,
        [SETTING_MEMORY_MAX] = set_memory,
    };
    const struct change change = {verdict->limits, budget, limit_row(budget->type), value};
    if (change.limit->setting == SETTING_OUTSIDE)
        limit_add_outside_setting(verdict, value, out);
    else
        setters[change.limit->setting](&change, out);
}
