/* Cgroup v2, the memory cgroup and the machine-wide limits, in a virtual machine. Emulation is
 * slow, so one boot runs all of guest/scenarios.sh and one test judges what they left. */
#include "verdict.h"

#include <stdlib.h>

static void make_initramfs(void)
{
    const char *script = "mkdir -p initramfs/bin && cd initramfs && cp \"$0\" init && "
                         "cp \"$1\" bin && cp -r \"$2\" . && "
                         "find . | cpio --quiet -o -H newc >../initramfs.cpio";
    run_ok(ARGS("sh", "-c", script, source_path("tests/jvm/limits/guest/init.sh"),
                require_program("busybox"), cache_path("guest/modules")));
}

static void write_scenarios(void)
{
    file_write(scratch_path("scenarios.sh"),
               file_read(source_path("tests/jvm/limits/guest/scenarios.sh"), NULL));
    args_t command = JOIN(ARGS(tool_path(), agent_path(), format("%s/bin/java", jdk_home(17))),
                          SMALL_JVM, ARGS("-Xint", "-XX:-UsePerfData", "-cp", class_path()));
    const char *lines = "";
    for (; *command; command++)
        lines = format("%s%s\n", lines, *command);
    file_write(scratch_path("command"), lines);
}

static void run_guest(void)
{
    require(file_exists(cache_path("guest/vmlinuz")), "the guest's kernel");
    make_initramfs();
    write_scenarios();
    struct process *guest = process_start(ARGS(
        require_program("qemu-system-x86_64"), "-accel", "tcg", "-m", "1024", "-nic", "none",
        "-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot", "-kernel",
        cache_path("guest/vmlinuz"), "-initrd", "initramfs.cpio", "-append",
        format("console=ttyS0 quiet panic=-1 mitigations=off threadtrace.guest folder=%s",
               scratch_folder()),
        "-virtfs", "local,mount_tag=host,path=/,security_model=none,readonly=on,multidevs=remap",
        "-virtfs",
        format("local,mount_tag=scratch,path=%s,security_model=none", scratch_folder())));
    /* Each wait has its own patience. */
    while (!strstr(process_wait_line(guest, "scenario"), "all scenarios ran"))
        continue;
    process_succeed(guest);
}

static const char *left_by(const char *scenario, const char *extension)
{
    return file_read(scratch_path(format("%s.%s", scenario, extension)), NULL);
}

static json_t *traced(const char *scenario, const char *limit)
{
    return assert_limit(report_of(scratch_path(format("%s.ttrace", scenario))), limit);
}

static json_t *logged(const char *scenario, const char *limit)
{
    json_t *report = traced(scenario, limit);
    assert_contains(left_by(scenario, "log"), json_text_at(report, "verdict.findings.0.text"));
    return report;
}

static json_t *inspected(const char *scenario, const char *limit)
{
    assert_contains(left_by(scenario, "attach"), "refusing to attach");
    cr_assert_str_eq(left_by(scenario, "status"), "0\n");
    return assert_limit(json_parse(left_by(scenario, "json")), limit);
}

static void check_cgroup_v2(void)
{
    json_t *pod = logged("pod", "cgroup-pids");
    assert_full(pod, 40);
    cr_assert_str_eq(json_text_at(pod, "verdict.where"), "/kubepods/pod7f3");
    assert_contains(verdict_of(pod), "podPidsLimit");
    assert_full(inspected("pod", "cgroup-pids"), 40);

    logged("hidden_pod", "outside-container");
    assert_contains(verdict_of(logged("service", "cgroup-pids")),
                    "systemctl set-property shop.service TasksMax=64");
}

static void check_machine_limits(void)
{
    assert_full(logged("threads_max", "threads-max"), 250);
    assert_full(inspected("threads_max", "threads-max"), 250);
    cr_assert_eq(json_int_at(logged("pid_max", "pid-max"), "verdict.max"), 450);
    inspected("pid_max", "pid-max");
    assert_contains(verdict_of(logged("overcommit", "overcommit")), "vm.overcommit_memory=0");
}

static void check_memory_cgroup(void)
{
    cr_assert_str_eq(left_by("oom_kill", "status"), "137\n");
    json_t *killed = traced("oom_kill", "memory");
    cr_assert_eq(json_int_at(killed, "verdict.max"), 64 << 20);
    cr_assert_eq(json_int_at(killed, "failures"), 0);
    assert_cause(killed, "leak");
    cr_assert_geq(json_int_at(killed, "sites.0.resident_bytes"), 16 << 20);

    cr_assert_geq(strtoll(left_by("cached", "bytes"), NULL, 10), 90 << 20);
    assert_cause(traced("cached", "none"), "none");
    cr_assert_str_empty(left_by("cached", "log"));
}

Test(guest, limits_of_the_whole_machine_and_of_cgroup_v2_are_named)
{
    run_guest();
    check_cgroup_v2();
    check_machine_limits();
    check_memory_cgroup();
}
