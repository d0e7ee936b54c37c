/* The judge, on evidence that real limits give only by chance. */
#include "core/explain/limit_text.h"
#include "support/harness.h"

#include <errno.h>

#define MIB (1ULL << 20)

static struct model *model;
static pb_limits limits = PB_INIT(LIMITS);
static pb_budget budgets[8], *budget_list[8];

static void start_threads(uint32_t count)
{
    for (uint32_t tid = 1; tid <= count; tid++)
        model_step(model, &(struct step){.type = STEP(START), .tid = tid, .kind = KIND(JAVA)});
}

static void begin(void)
{
    model = model_create(16 * MIB);
    start_threads(1);
    limits.threads = 50;
    limits.machine_tasks = 500;
    limits.budget = budget_list;
}

TestSuite(limit, .init = begin);

static pb_budget *add(uint32_t type, uint64_t used, uint64_t max, const char *cgroup)
{
    pb_budget *budget = budget_list[limits.n_budget] = &budgets[limits.n_budget];
    limits.n_budget++;
    *budget = (pb_budget)PB_INIT(BUDGET);
    budget->type = type;
    budget->used = used;
    budget->max = max;
    budget->cgroup = (char *)cgroup;
    return budget;
}

static void apply(const void *message)
{
    pb_event event = event_of(message, 1000);
    model_apply(model, &event);
}

static struct limit_verdict judge(void)
{
    struct limit_verdict verdict;
    limit_judge(model, true, &verdict);
    return verdict;
}

static const char *fix_of(struct limit_verdict verdict, uint64_t more_threads)
{
    char buffer[2048];
    struct text fix = text_over(buffer, sizeof buffer);
    limit_add_fix(&verdict, more_threads, &fix);
    return format("%s", buffer);
}

static struct limit_verdict judge_failure(int error, int errno_left)
{
    pb_failure failure = PB_INIT(FAILURE);
    failure.error = error;
    failure.errno_left = errno_left;
    failure.asked_bytes = MIB;
    failure.limits = &limits;
    apply(&failure);
    return judge();
}

static struct limit_verdict judge_sample(void)
{
    apply(&limits);
    return judge();
}

static const char *joined(limit_set set)
{
    const char *text = "";
    while (set)
        text = format("%s%s%s", text, *text ? " " : "", limit_set_take(&set)->name);
    return text;
}

static struct limit_verdict assert_verdict(struct limit_verdict verdict, const char *limit,
                                           const char *candidates)
{
    cr_assert_str_eq(limit_row(verdict.id)->name, limit);
    cr_assert_str_eq(joined(verdict.candidates), candidates);
    return verdict;
}

static void die(void)
{
    pb_exit exit = PB_INIT(EXIT);
    exit.how = EXIT_HOW(FATAL);
    apply(&exit);
}

Test(limit, errno_tells_a_full_task_limit_from_full_address_space)
{
    add(BUDGET(CGROUP_PIDS), 50, 50, "/shop");
    add(BUDGET(RLIMIT_AS), 4095 * MIB + 4096, 4096 * MIB, "");
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "cgroup-pids", "");
    assert_verdict(judge_failure(EAGAIN, ENOMEM), "rlimit-as", "");
}

Test(limit, threads_that_ended_before_the_reading_are_counted_back)
{
    start_threads(100);
    limits.cgroups_hidden = true;
    add(BUDGET(RLIMIT_NPROC), 50, 101, "");
    add(BUDGET(CGROUP_PIDS), 50, 100, "/");
    cr_assert_eq(assert_verdict(judge_failure(EAGAIN, EAGAIN), "cgroup-pids", "").used, 100);
}

Test(limit, two_limits_that_are_near_and_no_counter_give_candidates)
{
    add(BUDGET(RLIMIT_NPROC), 97, 100, "");
    add(BUDGET(CGROUP_PIDS), 98, 100, "/shop");
    add(BUDGET(THREADS_MAX), 500, 100000, "");
    struct limit_verdict verdict =
        assert_verdict(judge_failure(EAGAIN, EAGAIN), "unknown", "rlimit-nproc cgroup-pids");
    const char *ruled_out = joined(verdict.ruled_out);
    assert_contains(ruled_out, "threads-max");
    assert_lacks(ruled_out, "rlimit-nproc");
    cr_assert_str_empty(fix_of(verdict, 0));
}

Test(limit, the_cgroups_counter_decides_between_two_that_are_near)
{
    add(BUDGET(RLIMIT_NPROC), 99, 100, "");
    add(BUDGET(CGROUP_PIDS), 95, 100, "/shop");
    limits.cgroup_refused = REFUSED(JUST_NOW);
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "cgroup-pids", "");
    limits.cgroup_refused = REFUSED(NEVER);
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "rlimit-nproc", "");
}

Test(limit, a_cgroups_own_counter_names_it_though_others_have_left)
{
    add(BUDGET(CGROUP_PIDS), 50, 55, "/pod/shop")->refused = REFUSED(NEVER);
    add(BUDGET(CGROUP_PIDS), 50, 400, "/pod")->refused = REFUSED(JUST_NOW);
    cr_assert_str_eq(judge_failure(EAGAIN, EAGAIN).where, "/pod");
}

Test(limit, room_everywhere_is_unknown_on_a_host_and_outside_in_a_container)
{
    add(BUDGET(CGROUP_PIDS), 50, 4096, "/");
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "unknown", "");
    limits.cgroups_hidden = limits.processes_hidden = true;
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "outside-container", "");
    assert_verdict(judge_failure(EAGAIN, ENOMEM), "unknown", "");
}

Test(limit, unseen_tasks_are_blamed_only_if_the_machine_has_enough_and_no_cgroup_refused)
{
    limits.cgroups_hidden = limits.processes_hidden = true;
    pb_budget *nproc = add(BUDGET(RLIMIT_NPROC), 50, 400, "");
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "outside-container", "rlimit-nproc cgroup-pids");
    limits.cgroup_refused = REFUSED(NEVER);
    cr_assert_eq(judge_failure(EAGAIN, EAGAIN).outside_cause, CAUSE_OTHER_PROCESSES);
    nproc->max = 4000;
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "outside-container", "");
}

Test(limit, eperm_is_seccomp_only_under_a_filter)
{
    assert_verdict(judge_failure(EPERM, EPERM), "unknown", "");
    limits.seccomp = true;
    assert_verdict(judge_failure(EPERM, EPERM), "seccomp", "");
}

Test(limit, a_failure_without_limits_is_unknown_and_rules_nothing_out)
{
    limits = (pb_limits)PB_INIT(LIMITS);
    cr_assert_eq(assert_verdict(judge_failure(EAGAIN, EAGAIN), "unknown", "").ruled_out, 0);
}

Test(limit, a_fatal_exit_is_blamed_on_mappings_only_when_they_are_gone)
{
    start_threads(50);
    die();
    pb_budget *mappings = add(BUDGET(MAX_MAP_COUNT), 30000, 65530, "");
    assert_verdict(judge_sample(), "none", "");
    mappings->used = 62000;
    assert_verdict(judge_sample(), "unknown", "max-map-count");
    mappings->used = 65524;
    assert_verdict(judge_sample(), "max-map-count", "");
}

/* 50 threads that hold a quarter of 1000 MiB. */
static pb_budget *memory_of_deep_stacks(uint64_t used)
{
    start_threads(50);
    pb_stack_use use = PB_INIT(STACK_USE);
    use.resident_each_bytes = 5 * MIB;
    apply(&use);
    limits.resident_bytes = used;
    return add(BUDGET(MEMORY), used, 1000 * MIB, "/shop");
}

Test(limit, a_trace_that_just_stops_ends_at_memory_only_if_threads_were_taking_the_last_of_it)
{
    pb_budget *memory = memory_of_deep_stacks(900 * MIB);
    assert_verdict(judge_sample(), "none", "");
    memory->rise = 80 * MIB;
    assert_verdict(judge_sample(), "memory", "");
    memory->used = 750 * MIB;
    assert_verdict(judge_sample(), "none", "");
    memory->rise = 260 * MIB;
    assert_verdict(judge_sample(), "memory", "");
    memory->swap_bytes = 1000 * MIB;
    assert_verdict(judge_sample(), "none", "");
    memory->swap_bytes = memory->rise = 0;
    memory->used = 970 * MIB;
    assert_verdict(judge_sample(), "none", "memory");
    apply(&(pb_exit)PB_INIT(EXIT));
    assert_verdict(judge_sample(), "none", "");
}

Test(limit, a_heap_that_fills_its_container_is_blamed_only_on_the_kernels_word)
{
    limits.resident_bytes = 970 * MIB;
    add(BUDGET(MEMORY), 970 * MIB, 1000 * MIB, "/shop")->rise = 20 * MIB;
    assert_verdict(judge_sample(), "none", "memory");
    model->fate = FATE_RUNNING;
    cr_assert_null(assert_verdict(judge_sample(), "none", "").nearest);
    model->fate = FATE_OTHER_DEATH;
    assert_verdict(judge_sample(), "none", "");
    model->fate = FATE_OOM_KILLED;
    cr_assert_eq(assert_verdict(judge_sample(), "memory", "").outside_cause, CAUSE_MAPPINGS);
}

Test(limit, threads_started_after_the_last_sample_count_toward_memory)
{
    memory_of_deep_stacks(600 * MIB)->thread_bytes = 2 * MIB;
    start_threads(100);
    assert_verdict(judge_sample(), "none", "");
    start_threads(245);
    assert_verdict(judge_sample(), "memory", "");
}

Test(limit, a_user_namespace_never_rules_out_the_nproc_of_its_creator)
{
    limits.cgroups_hidden = limits.processes_hidden = limits.user_namespace = true;
    limits.manager = MANAGER(PODMAN);
    add(BUDGET(RLIMIT_NPROC), 50, 30000, "");
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "outside-container", "rlimit-nproc cgroup-pids");
    limits.cgroup_refused = REFUSED(NEVER);
    struct limit_verdict verdict =
        assert_verdict(judge_failure(EAGAIN, EAGAIN), "rlimit-nproc", "");
    assert_contains(fix_of(verdict, 0), "podman system migrate");
}

Test(limit, a_given_limit_is_the_maximum_only_if_the_refusal_bears_it_out)
{
    limits.cgroups_hidden = true;
    cr_assert(judge_sample().has_hidden_limit);
    pb_budget *given = add(BUDGET(OUTSIDE), 50, 50, "/");
    cr_assert_not(assert_verdict(judge_sample(), "none", "").has_hidden_limit);
    cr_assert_eq(assert_verdict(judge_failure(EAGAIN, EAGAIN), "outside-container", "").max, 50);
    given->max = 20;
    cr_assert_eq(assert_verdict(judge_failure(EAGAIN, EAGAIN), "outside-container", "").max, 0);
    add(BUDGET(CGROUP_PIDS), 50, 50, "/");
    assert_verdict(judge_failure(EAGAIN, EAGAIN), "cgroup-pids", "");
}

static const char *fix_for(uint32_t manager, uint32_t type, uint64_t max, const char *cgroup)
{
    limits.n_budget = 0;
    limits.manager = manager;
    limits.unit = "shop.service";
    limits.resident_bytes = max;
    add(type, max, max, cgroup);
    return fix_of(judge_sample(), 0);
}

Test(limit, the_fix_is_in_the_terms_of_whatever_set_the_limit)
{
    const uint32_t pids = BUDGET(CGROUP_PIDS), nproc = BUDGET(RLIMIT_NPROC);
    assert_contains(fix_for(MANAGER(SHELL), nproc, 512, ""), "`prlimit --pid $$ --nproc=1024:`");
    assert_contains(fix_for(MANAGER(SYSTEMD), nproc, 512, ""), "LimitNPROC=1024");
    assert_contains(fix_for(MANAGER(DOCKER), nproc, 512, ""), "--ulimit nproc=1024");
    assert_contains(fix_for(MANAGER(DOCKER), pids, 512, "/"), "--pids-limit 1024");
    assert_contains(fix_for(MANAGER(DOCKER), pids, 512, "/system.slice/docker-ab12.scope"),
                    "--pids-limit 1024");
    assert_contains(fix_for(MANAGER(PODMAN), pids, 512, "/"), "`podman run` `--pids-limit 1024`");
    assert_contains(fix_for(MANAGER(ECS), pids, 512, "/ecs/7f3"), "ECS_TASK_PIDS_LIMIT=1024");
    assert_contains(fix_for(MANAGER(SHELL), pids, 512, "/user.slice/user-1000.slice"),
                    "systemctl set-property user-1000.slice TasksMax=1024");
    assert_contains(fix_for(MANAGER(SYSTEMD), pids, 512, "/system.slice/shop.service"),
                    "DefaultTasksMax");
    assert_contains(fix_for(MANAGER(SYSTEMD), pids, 512, "/user@1000.service/shop.service"),
                    "systemctl --user set-property shop.service");
    assert_contains(fix_for(MANAGER(SHELL), BUDGET(RLIMIT_AS), 4096 * MIB, ""), "--as=6442450944:");
    assert_contains(fix_for(MANAGER(KUBERNETES), BUDGET(MAX_MAP_COUNT), 65530, ""),
                    "vm.max_map_count=131072` on the node");
    model->fate = FATE_OOM_KILLED;
    assert_contains(fix_for(MANAGER(KUBERNETES), BUDGET(MEMORY), 1024 * MIB, "/"),
                    "resources.limits.memory: 1536Mi");
    limits.user_unit = true;
    assert_contains(fix_for(MANAGER(SYSTEMD), nproc, 512, ""), "systemctl --user edit");
}

Test(limit, pod_pids_limit_is_advised_only_for_a_pods_cgroup)
{
    const uint32_t pids = BUDGET(CGROUP_PIDS), kubernetes = MANAGER(KUBERNETES);
    assert_contains(fix_for(kubernetes, pids, 512, "/kubepods/burstable/pod7f3"),
                    "podPidsLimit: 1024");
    assert_contains(fix_for(kubernetes, pids, 512, "/kubepods.slice/kubepods-pod7f3.slice"),
                    "podPidsLimit: 1024");
    for (args_t own = ARGS("/", "/kubepods/pod7f3/ab12", "/kubepods-pod7f3.slice/crio-ab12.scope");
         *own; own++) {
        assert_contains(fix_for(kubernetes, pids, 512, *own), "pids_limit = 1024");
        assert_lacks(fix_for(kubernetes, pids, 512, *own), "podPidsLimit");
    }
}

Test(limit, an_rlimits_fix_respects_its_hard_limit_and_never_lowers_it)
{
    pb_budget *nproc = add(BUDGET(RLIMIT_NPROC), 512, 512, "");
    nproc->hard_max = 512;
    assert_contains(fix_of(judge_sample(), 0), "`sudo prlimit --pid $$ --nproc=1024`");
    nproc->hard_max = 1000;
    assert_contains(fix_of(judge_sample(), 0), "`prlimit --pid $$ --nproc=1000:`");
    nproc->hard_max = 5000;
    limits.manager = MANAGER(DOCKER);
    assert_contains(fix_of(judge_sample(), 0), "`--ulimit nproc=1024:5000`");
    nproc->hard_max = UINT64_MAX;
    limits.manager = MANAGER(SYSTEMD);
    assert_contains(fix_of(judge_sample(), 0), "`LimitNPROC=1024:infinity`");
}

Test(limit, pid_max_is_raised_where_it_is_set_and_only_if_it_can_be)
{
    assert_lacks(fix_for(MANAGER(DOCKER), BUDGET(PID_MAX), 4194304, ""), "sysctl");
    assert_contains(fix_for(MANAGER(DOCKER), BUDGET(PID_MAX), 512, ""), "=1024` on the host");
    limits.own_pid_max = true;
    assert_contains(fix_for(MANAGER(DOCKER), BUDGET(PID_MAX), 512, ""),
                    "=1024` as root inside the JVM's pid namespace");
}

Test(limit, the_fix_makes_room_for_the_threads_to_come)
{
    add(BUDGET(RLIMIT_NPROC), 100, 100, "");
    judge_failure(EAGAIN, EAGAIN);
    assert_contains(fix_of(judge(), 1000), "--nproc=1536");
}

Test(limit, absurd_values_and_later_types_are_survived)
{
    add(77, 1, 1, "");
    add(BUDGET(CGROUP_PIDS), UINT64_MAX, 0, "no slash")->withheld = UINT64_MAX;
    add(BUDGET(MEMORY), 0, UINT64_MAX, "/user@");
    struct limit_verdict verdict = assert_verdict(judge_failure(EAGAIN, 0), "cgroup-pids", "");
    cr_assert_eq(verdict.budget_count, 2);
    assert_contains(fix_of(judge(), UINT64_MAX), "no slash");
}

Test(limit, every_limit_in_the_schema_has_a_row)
{
    const ProtobufCEnumDescriptor *types = &threadtrace__budget__type__descriptor;
    for (unsigned i = 0; i < types->n_values; i++)
        cr_assert_neq(limit_row((uint32_t)types->values[i].value)->resource, RESOURCE_NONE,
                      "%s has no row", types->values[i].name);
}
