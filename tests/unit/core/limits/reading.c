/* Which limits apply, and how much of each is used. */
#include "machine.h"

#include "core/limits/oom_kills.h"

#include <stdio.h>
#include <unistd.h>

TestSuite(limits, .init = machine_create);

static const pb_limits *read_once(enum limits_detail detail)
{
    return limits_read(machine_reader(), detail);
}

static void assert_budget(const pb_budget *budget, uint64_t used, uint64_t max, const char *cgroup)
{
    cr_assert(budget);
    cr_assert_eq(budget->used, used, "%lu are used", budget->used);
    cr_assert_eq(budget->max, max, "the maximum is %lu", budget->max);
    cr_assert_str_eq(budget->cgroup, cgroup);
}

static void enter_cgroup(const char *text)
{
    machine_put_jvm((struct fake_process){.uid = JVM_UID, .cgroup = text});
}

static void enter_pid_namespace(void)
{
    machine_write("/proc/self/ns/net", "");
    cr_assert_eq(symlink("pid:[4026532201]", scratch_path("proc/self/ns/pid")), 0);
}

Test(limits, nothing_is_set_when_there_is_no_proc)
{
    const pb_limits *limits =
        limits_read(limits_open(arena_create(MIB), scratch_path("nowhere"), 0), LIMITS_FULL);
    cr_assert_eq(limits->n_budget, 0);
    cr_assert_eq(limits_fullest_percent(limits), 0);
    cr_assert_eq(limits_room_for_threads(limits, MIB), UINT64_MAX);
}

Test(limits, a_quick_reading_is_small_and_leaves_out_what_does_not_apply)
{
    const pb_limits *limits = read_once(LIMITS_QUICK);
    assert_budget(budget_of(limits, BUDGET(THREADS_MAX), 0), 500, 100000, "");
    assert_budget(budget_of(limits, BUDGET(PID_MAX), 0), 500, 32768, "");
    assert_budget(budget_of(limits, BUDGET(MAX_MAP_COUNT), 0), 1, 65530, "");
    cr_assert_eq(limits->n_budget, 3); /* not CommitLimit, which is passed but not enforced */
    cr_assert_eq(limits_fullest_percent(limits), 1);
    cr_assert_lt(protobuf_c_message_get_packed_size(&limits->base), 64);
}

Test(limits, strict_overcommit_counts_what_the_kernel_keeps_back)
{
    machine_write("/proc/sys/vm/overcommit_memory", "2\n");
    machine_write("/proc/sys/vm/admin_reserve_kbytes", "8192\n");
    machine_write("/proc/sys/vm/user_reserve_kbytes", "131072\n");
    machine_write("/proc/meminfo", "CommitLimit: 1048576 kB\nCommitted_AS: 921600 kB\n");
    machine_put_jvm((struct fake_process){.uid = JVM_UID, .size_kib = 32 * 16384});
    cr_assert_eq(limits_room_for_threads(read_once(LIMITS_QUICK), MIB), 1024 - 900 - 8 - 16);
}

static bool nproc_applies(unsigned uid, const char *capabilities, const char *uid_map)
{
    machine_set_rlimits("60", "unlimited");
    machine_write("/proc/self/uid_map", uid_map);
    machine_put_jvm((struct fake_process){.uid = uid, .capabilities = capabilities});
    return budget_of(read_once(LIMITS_QUICK), BUDGET(RLIMIT_NPROC), 0);
}

Test(limits, rlimit_nproc_spares_only_the_hosts_root_and_its_capabilities)
{
    const char *host = "         0          0 4294967295\n";
    cr_assert(nproc_applies(1000, "0", host));
    cr_assert_not(nproc_applies(0, "0", host));
    cr_assert_not(nproc_applies(1000, "0000000001000000", host));
    cr_assert(nproc_applies(0, "000001ffffffffff", "0 1000 1\n1 100000 65536\n"));
    machine_write("/proc/version", "its owner is the host's root\n");
    cr_assert(nproc_applies(getuid() + 1, "0", format("%u 0 1\n", getuid() + 1)));
    cr_assert_not(nproc_applies(getuid(), "0", format("%u 0 1\n", getuid())));
}

Test(limits, rlimit_nproc_counts_the_users_other_processes)
{
    machine_set_rlimits("100", "unlimited");
    machine_put_process((struct fake_process){200, 1, JVM_UID, 30, .name = "node"});
    machine_put_process((struct fake_process){201, 1, JVM_UID + 1, 99, .name = "postgres"});
    const pb_limits *limits = read_once(LIMITS_QUICK);
    assert_budget(budget_of(limits, BUDGET(RLIMIT_NPROC), 0), 80, 100, "");
    cr_assert_eq(limits_fullest_percent(limits), 80);
    cr_assert_eq(limits_room_for_threads(limits, MIB), 20);
}

Test(limits, every_limited_ancestor_is_listed_innermost_first)
{
    enter_cgroup("0::/kubepods/pod7/shop\n");
    machine_set_pids("/cg/kubepods", "max", 400);
    machine_set_pids("/cg/kubepods/pod7", "100", 90);
    machine_set_pids("/cg/kubepods/pod7/shop", "4096", 50);
    const pb_limits *limits = read_once(LIMITS_QUICK);
    assert_budget(budget_of(limits, BUDGET(CGROUP_PIDS), 0), 50, 4096, "/kubepods/pod7/shop");
    assert_budget(budget_of(limits, BUDGET(CGROUP_PIDS), 1), 90, 100, "/kubepods/pod7");
    cr_assert_null(budget_of(limits, BUDGET(CGROUP_PIDS), 2));
    cr_assert_not(limits->cgroups_hidden);
    cr_assert_eq(limits->manager, MANAGER(KUBERNETES));
}

Test(limits, v1_wins_over_v2_and_is_found_through_a_containers_mount)
{
    enter_cgroup("5:cpu,pids:/docker/ab c\n0::/other\n");
    machine_write("/proc/self/mountinfo",
                  "30 1 0:26 / /cg rw - cgroup2 none rw\n"
                  "31 1 0:27 /docker/ab\\040c /v1 ro master:3 - cgroup cgroup rw,cpu,pids\n");
    machine_set_pids("/v1", "64", 50);
    const pb_limits *limits = read_once(LIMITS_FULL);
    assert_budget(budget_of(limits, BUDGET(CGROUP_PIDS), 0), 50, 64, "/docker/ab c");
    cr_assert_str_eq(budget_of(limits, BUDGET(CGROUP_PIDS), 0)->file, "/v1/pids.max");
    cr_assert(limits->cgroups_hidden);
    cr_assert_eq(limits->manager, MANAGER(DOCKER));
}

Test(limits, a_cgroup_outside_the_namespace_is_hidden_and_not_guessed)
{
    enter_cgroup("0::/../other\n");
    machine_set_pids("/other", "64", 50);
    const pb_limits *limits = read_once(LIMITS_FULL);
    cr_assert_null(budget_of(limits, BUDGET(CGROUP_PIDS), 0));
    cr_assert(limits->cgroups_hidden);
}

Test(limits, a_move_to_another_cgroup_and_a_raised_limit_are_followed)
{
    struct limits_reader *reader = machine_reader();
    cr_assert_eq(limits_read(reader, LIMITS_QUICK)->manager, MANAGER(SHELL));
    enter_cgroup("0::/system.slice/shop.service\n");
    machine_set_pids("/cg/system.slice/shop.service", "50", 50);
    cr_assert_eq(limits_fullest_percent(limits_read(reader, LIMITS_QUICK)), 100);
    machine_set_pids("/cg/system.slice/shop.service", "200", 50);
    const pb_limits *limits = limits_read(reader, LIMITS_QUICK);
    cr_assert_eq(limits_fullest_percent(limits), 25);
    cr_assert_str_eq(limits->unit, "shop.service");
}

Test(limits, newer_kernels_count_a_refusal_at_the_limit_that_made_it)
{
    enter_cgroup("0::/pod/shop\n");
    machine_set_pids("/cg/pod", "60", 50);
    machine_write("/cg/pod/pids.events.local", "max 3\n");
    machine_set_pids("/cg/pod/shop", "55", 50);
    machine_write("/cg/pod/shop/pids.events", "max 0\n");
    machine_write("/cg/pod/shop/pids.events.local", "max 0\n");
    const pb_limits *limits = read_once(LIMITS_FULL);
    cr_assert_eq(budget_of(limits, BUDGET(CGROUP_PIDS), 0)->refused, REFUSED(NEVER));
    cr_assert_eq(budget_of(limits, BUDGET(CGROUP_PIDS), 1)->refused, REFUSED(JUST_NOW));
    cr_assert_eq(limits->cgroup_refused, REFUSED(CANNOT_TELL));
}

Test(limits, memory_on_v2_leaves_out_cache)
{
    enter_cgroup("0::/shop\n");
    machine_write("/cg/shop/memory.max", "1000000\n");
    machine_write("/cg/shop/memory.current", "999000\n");
    machine_write("/cg/shop/memory.stat", "anon 250000\nfile 750000\nshmem 50000\n"
                                          "inactive_file 400000\nactive_file 290000\n"
                                          "slab_reclaimable 9000\n");
    assert_budget(budget_of(read_once(LIMITS_QUICK), BUDGET(MEMORY), 0), 300000, 1000000, "/shop");
}

Test(limits, swap_that_a_cgroup_may_use_is_room)
{
    enter_cgroup("0::/shop\n");
    machine_write("/proc/meminfo", "MemTotal: 8000000 kB\nSwapTotal: 4000 kB\nSwapFree: 2000 kB\n");
    machine_write("/cg/shop/memory.max", "1000000\n");
    machine_write("/cg/shop/memory.current", "970000\n");
    machine_write("/cg/shop/memory.stat", "anon 970000\n");
    machine_write("/cg/shop/memory.swap.current", "60000\n");
    machine_write("/cg/shop/memory.swap.max", "1000000\n");
    cr_assert_eq(limits_fullest_percent(read_once(LIMITS_QUICK)), 50);
    machine_write("/cg/shop/memory.swap.max", "max\n");
    cr_assert_eq(budget_of(read_once(LIMITS_QUICK), BUDGET(MEMORY), 0)->swap_bytes, 2000 << 10);
    machine_write("/cg/shop/memory.swap.max", "0\n");
    cr_assert_eq(limits_fullest_percent(read_once(LIMITS_QUICK)), 97);
}

static struct oom_counts counts_after(unsigned machine_kills, unsigned cgroup_kills)
{
    machine_write("/proc/vmstat", format("pgfault 9\noom_kill %u\n", machine_kills));
    machine_write("/cg/shop/memory.events",
                  format("oom 9\noom_kill %u\noom_group_kill 0\n", cgroup_kills));
    struct limits_reader *reader = machine_reader();
    return oom_counts_read(reader, limits_fullest_memory(limits_read(reader, LIMITS_QUICK)));
}

static enum fate fate_by(struct oom_counts then, struct oom_counts now, bool prompt)
{
    return oom_counts_judge(&then, &now, prompt);
}

Test(limits, an_oom_kill_is_told_by_the_cgroups_count_or_by_the_machines_at_a_prompt_restart)
{
    enter_cgroup("0::/shop\n");
    machine_write("/proc/sys/kernel/random/boot_id", "one\n");
    machine_write("/cg/shop/memory.max", "1000000\n");
    machine_write("/cg/shop/memory.current", "970000\n");
    machine_write("/cg/shop/memory.stat", "anon 970000\n");
    struct oom_counts then = counts_after(5, 1);
    cr_assert_eq(fate_by(then, counts_after(5, 1), true), FATE_OTHER_DEATH);
    cr_assert_eq(fate_by(then, counts_after(6, 2), false), FATE_OOM_KILLED);
    cr_assert_eq(fate_by(then, counts_after(6, 1), true), FATE_UNKNOWN);

    then.cgroup_id++; /* the restart has made a new cgroup */
    cr_assert_eq(fate_by(then, counts_after(6, 0), true), FATE_OOM_KILLED);
    cr_assert_eq(fate_by(then, counts_after(6, 0), false), FATE_UNKNOWN);
    machine_write("/proc/sys/kernel/random/boot_id", "two\n");
    cr_assert_eq(fate_by(then, counts_after(5, 0), true), FATE_UNKNOWN);
}

Test(limits, a_learnt_limit_is_forgotten_once_passed_and_a_given_one_is_not)
{
    machine_write("/cg/cgroup.events", "");
    machine_set_pids("/cg", "max", 190);
    struct limits_reader *reader = machine_reader();
    limits_assume(reader, 200, true);
    assert_budget(budget_of(limits_read(reader, LIMITS_QUICK), BUDGET(OUTSIDE), 0), 190, 200, "/");
    machine_set_pids("/cg", "max", 220);
    cr_assert_null(budget_of(limits_read(reader, LIMITS_QUICK), BUDGET(OUTSIDE), 0));
    machine_set_pids("/cg", "max", 190);
    cr_assert_null(budget_of(limits_read(reader, LIMITS_QUICK), BUDGET(OUTSIDE), 0));

    limits_assume(reader, 100, false);
    limits_assume(reader, 200, true);
    assert_budget(budget_of(limits_read(reader, LIMITS_QUICK), BUDGET(OUTSIDE), 0), 190, 100, "/");
}

Test(limits, memory_on_v1_leaves_out_cache_and_its_number_for_no_limit)
{
    enter_cgroup("4:memory:/a/b\n");
    machine_write("/proc/self/mountinfo", "31 1 0:27 / /v1 rw - cgroup cgroup rw,memory\n");
    machine_write("/v1/a/b/memory.limit_in_bytes", "9223372036854771712\n");
    machine_write("/v1/a/memory.limit_in_bytes", "1000000\n");
    machine_write("/v1/a/memory.usage_in_bytes", "1000000\n");
    machine_write("/v1/a/memory.stat",
                  "inactive_file 1\ntotal_inactive_file 500000\ntotal_active_file 100000\n");
    assert_budget(budget_of(read_once(LIMITS_QUICK), BUDGET(MEMORY), 0), 400000, 1000000, "/a");
}

Test(limits, the_machines_memory_counts_only_for_the_process_that_fills_it)
{
    machine_write("/proc/meminfo", "MemTotal: 1000000 kB\nMemAvailable: 50000 kB\n");
    cr_assert_null(budget_of(read_once(LIMITS_QUICK), BUDGET(MEMORY), 0));
    machine_put_jvm((struct fake_process){.uid = JVM_UID, .resident_kib = 800000});
    cr_assert_eq(limits_fullest_percent(read_once(LIMITS_QUICK)), 95);
}

Test(limits, pid_max_is_the_namespaces_own_from_linux_6_14)
{
    enter_pid_namespace();
    machine_write("/proc/sys/kernel/pid_max", "1000\n");
    cr_assert_eq(budget_of(read_once(LIMITS_FULL), BUDGET(PID_MAX), 0)->used, 500);
    machine_write("/proc/sys/kernel/osrelease", "6.14.2-generic\n");
    const pb_limits *limits = read_once(LIMITS_FULL);
    cr_assert_eq(budget_of(limits, BUDGET(PID_MAX), 0)->used, 50);
    cr_assert(limits->processes_hidden);
}

static void write_mappings(unsigned count)
{
    char *maps = format("%*s", (int)count * 48, "");
    for (size_t i = 0, at = 0; i < count; i++)
        at += (size_t)snprintf(maps + at, 48, "%zx000-%zx000 r--s 0 08:01 7 /a\n", i + 1, i + 2);
    machine_write("/proc/self/maps", maps);
}

static uint64_t mappings_in(struct limits_reader *reader, enum limits_detail detail)
{
    return budget_of(limits_read(reader, detail), BUDGET(MAX_MAP_COUNT), 0)->used;
}

Test(limits, a_quick_count_of_mappings_follows_the_threads_without_reading_them)
{
    write_mappings(5000);
    struct limits_reader *reader = machine_reader();
    cr_assert_eq(mappings_in(reader, LIMITS_FULL), 5000);
    write_mappings(7);
    machine_put_jvm((struct fake_process){.uid = JVM_UID, .threads = 60});
    cr_assert_eq(mappings_in(reader, LIMITS_QUICK), 5020);
    cr_assert_eq(mappings_in(reader, LIMITS_FULL), 7);
}

Test(limits, a_quick_count_of_mappings_is_renewed_when_the_address_space_has_grown)
{
    struct limits_reader *reader = machine_reader();
    cr_assert_eq(mappings_in(reader, LIMITS_QUICK), 1);
    write_mappings(60000);
    machine_put_jvm((struct fake_process){.uid = JVM_UID, .size_kib = 240000});
    wait_until(mappings_in(reader, LIMITS_QUICK) == 60000);
}

Test(limits, the_memory_that_a_thread_takes_is_learnt_from_growth)
{
    machine_write("/proc/meminfo", "MemTotal: 1024000 kB\nMemAvailable: 204800 kB\n");
    machine_put_jvm((struct fake_process){.threads = 50, .resident_kib = 600000});
    struct limits_reader *reader = machine_reader();
    cr_assert_gt(limits_room_for_threads(limits_read(reader, LIMITS_QUICK), MIB), 1000);
    machine_put_jvm((struct fake_process){.threads = 100, .resident_kib = 600000 + 50 * 2048});
    cr_assert_eq(limits_room_for_threads(limits_read(reader, LIMITS_QUICK), MIB), 100);
}
