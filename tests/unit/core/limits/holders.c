/* Who holds each budget. */
#include "machine.h"

TestSuite(holders, .init = machine_create);

static const pb_budget *read_budget(uint32_t type)
{
    return budget_of(limits_read(machine_reader(), LIMITS_FULL), type, 0);
}

static uint64_t total_of(const pb_budget *budget, uint32_t type)
{
    uint64_t total = 0;
    for (size_t i = 0; i < budget->n_holder; i++)
        total += budget->holder[i]->type == type ? budget->holder[i]->amount : 0;
    return total;
}

Test(holders, zombies_are_grouped_by_parent_and_placed_in_its_v1_cgroup)
{
    const char *inside = "3:pids:/shop\n", *root = "3:pids:/\n";
    machine_write("/proc/self/mountinfo", "31 1 0:27 / /v1 rw - cgroup cgroup rw,pids\n");
    machine_set_pids("/v1/shop", "100", 61);
    machine_put_jvm((struct fake_process){.cgroup = inside});
    machine_put_process((struct fake_process){7, .name = "cron", .cgroup = root});
    machine_put_process((struct fake_process){8, .name = "shop2", .cgroup = "3:pids:/shop2\n"});
    machine_put_process((struct fake_process){9, .name = "sh", .cgroup = "3:pids:/shop/job\n"});
    for (unsigned pid = 200; pid < 230; pid++)
        machine_put_process((struct fake_process){pid, pid < 210 ? JVM_PID : 7, .name = "curl",
                                                  .cgroup = root, .zombie = true});
    const pb_budget *budget = read_budget(BUDGET(CGROUP_PIDS));
    cr_assert_eq(budget->holder[0]->type, HOLDER(ZOMBIES));
    cr_assert_str_eq(budget->holder[0]->name, "curl");
    cr_assert_str_eq(budget->holder[0]->parent_name, "java");
    cr_assert_eq(total_of(budget, HOLDER(ZOMBIES)), 10);
    cr_assert_eq(total_of(budget, HOLDER(PROCESSES)), 1);
    cr_assert_eq(total_of(budget, HOLDER(THIS_PROCESS)), 50);
}

Test(holders, a_large_group_is_found_among_many_small_ones_and_totals_stay_exact)
{
    for (unsigned pid = 200; pid < 800; pid++)
        machine_put_process((struct fake_process){pid, .threads = pid % 2 ? 1 : 2,
                                                  .name = pid % 2 ? "sleep" : "daemon"});
    const pb_budget *budget = read_budget(BUDGET(THREADS_MAX));
    cr_assert_str_eq(budget->holder[0]->name, "sleep");
    cr_assert_geq(budget->holder[0]->amount, 250);
    cr_assert_eq(total_of(budget, HOLDER(PROCESSES)), 900);
}

Test(holders, a_name_that_is_not_utf8_is_repaired)
{
    machine_put_process((struct fake_process){200, .name = "caf\xe9"});
    cr_assert_str_eq(read_budget(BUDGET(THREADS_MAX))->holder[0]->name, "caf?");
}

Test(holders, mappings_are_told_by_kind_and_files_by_family)
{
    machine_set_rlimits("unlimited", "9000000000");
    machine_write("/proc/self/maps",
                  format("10000000-20000000 rw-p 00000000 00:00 0 \n"
                         "20000000-20001000 r--s 00000000 08:01 5   /logs/orders-1/00.index\n"
                         "20001000-20002000 r--s 00000000 08:01 6   /logs/orders-22/47.index\n"
                         "20002000-20003000 r--s 00000000 08:01 7   /%020000d\n"
                         "20003000-20004000 r--s 00000000 08:01 8   /my files/a.jar\n"
                         "7f0004000000-7f0004021000 rw-p 00000000 00:00 0 \n"
                         "7f0004021000-7f0008000000 ---p 00000000 00:00 0 \n"
                         "7f0010000000-7f0010004000 ---p 00000000 00:00 0 \n"
                         "7f0010004000-7f0010100000 rw-p 00000000 00:00 0 \n"
                         "7ffc00000000-7ffc00001000 rw-p 00000000 00:00 0   [stack]\n"
                         "ffffffffff600000-ffffffffff601000 --xp 00000000 00:00 0 [vsyscall]\n",
                         0));
    const pb_budget *bytes = read_budget(BUDGET(RLIMIT_AS));
    cr_assert_eq(total_of(bytes, HOLDER(STACKS)), MIB);
    cr_assert_eq(total_of(bytes, HOLDER(MALLOC_ARENAS)), 64 * MIB);
    cr_assert_eq(total_of(bytes, HOLDER(ANONYMOUS)), 256 * MIB + 4096);

    const pb_budget *count = read_budget(BUDGET(MAX_MAP_COUNT));
    cr_assert_eq(count->used, 9); /* a line that is longer than any path is skipped */
    cr_assert_eq(count->holder[0]->amount, 2);
    cr_assert(count->holder[0]->mixed);
    assert_contains(count->holder[0]->name, "/logs/orders-");
    cr_assert_str_eq(count->holder[1]->name, "/my files/a.jar");
}

Test(holders, an_arena_is_found_when_the_kernel_has_joined_it_to_a_neighbour)
{
    machine_set_rlimits("unlimited", "9000000000");
    machine_write("/proc/self/maps", "c0000000-fe000000 rw-p 00000000 00:00 0 \n" /* a Java heap */
                                     "fe000000-100000000 ---p 00000000 00:00 0 \n"
                                     "7f0003f00000-7f0004021000 rw-p 00000000 00:00 0 \n"
                                     "7f0004021000-7f0008000000 ---p 00000000 00:00 0 \n"
                                     "7f000be00000-7f000be04000 ---p 00000000 00:00 0 \n"
                                     "7f000be04000-7f000c021000 rw-p 00000000 00:00 0 \n"
                                     "7f000c021000-7f0010000000 ---p 00000000 00:00 0 \n");
    const pb_budget *bytes = read_budget(BUDGET(RLIMIT_AS));
    cr_assert_eq(total_of(bytes, HOLDER(MALLOC_ARENAS)), 128 * MIB);
    cr_assert_eq(total_of(bytes, HOLDER(STACKS)), 2 * MIB);
    cr_assert_eq(total_of(bytes, HOLDER(ANONYMOUS)), 1025 * MIB);
}
