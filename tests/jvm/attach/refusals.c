/* What `attach` must not touch, and what it says of it. */
#include "jvm/attach/tenant.h"

#include <signal.h>
#include <unistd.h>

static void assert_refused_when_full(args_t confinement, const char *limit)
{
    struct process *jvm = tenant_start((struct java){.prefix = confinement});
    tenant_ask(jvm, "fill");
    const struct process *tool = tool_run(ARGS("attach", pid_of(jvm)));
    assert_tool_refused(tool, limit);
    assert_contains(tool->err, format("threadtrace inspect %d", jvm->pid));
    json_t *report = tool_json(ARGS("inspect", "--json", pid_of(jvm)));
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), limit);
    assert_undisturbed(jvm);
}

Test(attach, a_jvm_at_rlimit_nproc_is_refused_and_lives)
{
    assert_refused_when_full(as_user_with_nproc(own_user(), 50), "rlimit-nproc");
}

Test(attach, a_jvm_at_the_limit_of_its_cgroups_parent_is_refused_and_lives)
{
    assert_refused_when_full(in_cgroup(own_cgroup(own_cgroup(NULL, 50), 500)), "cgroup-pids");
}

Test(attach, a_jvm_with_no_address_space_for_one_more_large_stack_is_refused_and_lives)
{
    struct process *jvm = tenant_start(
        (struct java){.prefix = ARGS("prlimit", "--as=8000000000"), .flags = ARGS("-Xss600m")});
    tenant_ask(jvm, "fill");
    assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm))), "rlimit-as");
    assert_undisturbed(jvm);
}

Test(attach, a_jvm_whose_last_address_space_the_agent_would_take_is_refused)
{
    struct process *jvm = tenant_start((struct java){0});
    run_ok(ARGS("prlimit", "--pid", pid_of(jvm),
                format("--as=%ld", (status_kib(jvm, "VmSize:") + 100000) << 10)));
    assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm))), "rlimit-as");
    assert_undisturbed(jvm);
}

Test(attach, a_limit_that_a_container_cannot_see_is_found_by_trying)
{
    const char *pod = own_cgroup(NULL, 50);
    const char *container = own_cgroup(pod, 0);
    struct process *jvm = tenant_start((struct java){.prefix = in_cgroup(container)});
    tenant_ask(jvm, "fill");
    file_write(format("%s/pids.max", pod), "53"); /* as if a few threads had ended */
    assert_tool_refused(
        run(JOIN(in_cgroup(container), ARGS("unshare", "--mount", "sh", "-c",
                                            "mount -t tmpfs none /sys/fs/cgroup && exec \"$@\"",
                                            "-", tool_path(), "attach", pid_of(jvm)))),
        "cannot be seen from here");
    assert_undisturbed(jvm);
}

Test(attach, a_full_jvm_with_a_listener_can_be_detached_and_needs_room_for_two_threads)
{
    const char *cgroup = own_cgroup(NULL, 50);
    struct process *jvm = tenant_start((struct java){.prefix = in_cgroup(cgroup)});
    const char *trace = attach(pid_of(jvm), "file=full.ttrace");
    tenant_ask(jvm, "fill");
    tool_text(ARGS("detach", pid_of(jvm)));
    cr_assert_str_eq(json_text_at(report_of(trace), "verdict.limit"), "cgroup-pids");
    cr_assert_not(has_thread(jvm, "threadtrace"));
    tenant_ask(jvm, "fill");
    assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm))), "room for 0 more threads");
    file_write(format("%s/pids.max", cgroup), "51");
    assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm))), "attaching needs 2");
    file_write(format("%s/pids.max", cgroup), "52");
    attach(pid_of(jvm), "file=full.ttrace");
    process_succeed(jvm);
}

Test(attach, what_is_no_running_jvm_is_named_and_never_signalled)
{
    struct process *other =
        process_start(ARGS("sh", "-c", "trap 'echo signalled' QUIT; echo up; read x; echo done"));
    process_wait_line(other, "up");
    const char *gone = pid_of(run(ARGS("true")));
    for (args_t verb = ARGS("attach", "detach"); *verb; verb++) {
        assert_tool_refused(tool_run(ARGS(*verb, pid_of(other))), "(sh) is not a JVM");
        assert_tool_refused(tool_run(ARGS(*verb, gone)), "no such process");
        for (args_t word = ARGS("0", "12x", "", "4294967297"); *word; word++)
            assert_tool_refused(tool_run(ARGS(*verb, *word)), "is not a process id");
    }
    cr_assert_str_eq(process_finish(other)->out, "up\ndone\n");
}

Test(attach, mistakes_are_named_before_the_jvm_is_touched)
{
    struct process *jvm = tenant_start((struct java){0});
    const char *pid = pid_of(jvm);
    assert_tool_refused(tool_run(ARGS("attach", pid, "dept=3")), "unknown option 'dept'");
    assert_tool_refused(tool_run(ARGS("attach", pid, format("file=/%01100d", 0))),
                        "at most 1023 bytes");
    assert_tool_refused(tool_run(ARGS("detach", pid)), "is not being traced");
    assert_tool_refused(run(ARGS("env", "PATH=/nowhere", tool_path(), "attach", pid)),
                        "jattach is not on PATH");
    kill(jvm->pid, SIGSTOP);
    wait_until(strstr(file_read(format("/proc/%s/status", pid), NULL), "(stopped)"));
    assert_tool_refused(tool_run(ARGS("attach", pid)), "it is stopped");
    kill(jvm->pid, SIGCONT);
    assert_tool_refused(run(JOIN(as_user(own_user()), ARGS(tool_path(), "attach", pid))),
                        "is not ours to read");
    assert_undisturbed(jvm);
}

Test(attach, a_jvm_with_attach_disabled_is_not_signalled)
{
    file_write(scratch_path("flags"), "-XX:+DisableAttachMechanism");
    const struct java ways[] = {
        {.flags = ARGS("@flags")},
        {.jdk = 8, .flags = ARGS("-XX:+DisableAttachMechanism", "-Xrs")},
        {.prefix = ARGS("env", "JAVA_TOOL_OPTIONS=-XX:-UsePerfData -XX:+DisableAttachMechanism")},
    };
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        struct process *jvm = tenant_start(ways[i]);
        assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm))), "attach is disabled");
        assert_undisturbed(jvm);
    }
}

Test(attach, a_jvm_with_xrs_is_reached_by_its_socket_and_never_by_a_signal)
{
    struct process *jvm = tenant_start((struct java){.flags = ARGS("-Xrs")});
    const char *socket = format("/tmp/.java_pid%d", jvm->pid);
    wait_until(file_exists(socket));
    assert_leak_is_traced(jvm, attach(pid_of(jvm), "file=t"), 1);
    unlink(socket); /* as a cleaner of /tmp would */
    assert_tool_refused(tool_run(ARGS("detach", pid_of(jvm))), "-Xrs");
    process_succeed(jvm);
}

Test(attach, a_jvm_that_is_still_starting_is_not_signalled)
{
    const char *pause = scratch_path("pause");
    struct process *jvm = java_start(
        (struct java){.main = ARGS("Tenant"),
                      .no_agent = true,
                      .flags = ARGS("-XX:+UnlockDiagnosticVMOptions", "-XX:+PauseAtStartup",
                                    format("-XX:PauseAtStartupFile=%s", pause))});
    wait_until(file_exists(pause));
    assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm))), "still starting");
    unlink(pause);
    assert_undisturbed(jvm);
}

TestOnEachJdk(attach, a_jvm_that_takes_no_dynamic_agents_says_so)
{
    const char *flag = jdk == 8 ? "-XX:+DisableAttachMechanism" : "-XX:-EnableDynamicAgentLoading";
    struct process *jvm = tenant_start((struct java){.jdk = jdk, .flags = ARGS(flag)});
    assert_tool_refused(tool_run(ARGS("attach", pid_of(jvm))), format("disabled by %s", flag));
    process_succeed(jvm);
}

/* Ends an `attach` that is waiting for the JVM's listener, which a folder in the place of its
 * socket keeps from coming up. */
static const struct process *cut_attach_short(bool by_ending_the_jvm, int signal_number)
{
    struct process *jvm = tenant_start((struct java){0});
    const char *socket = format("/tmp/.java_pid%d", jvm->pid);
    const char *trigger = format(".attach_pid%d", jvm->pid);
    run_ok(ARGS("mkdir", socket));
    struct process *tool = process_start(ARGS(tool_path(), "attach", pid_of(jvm)));
    wait_until(file_exists(scratch_path(trigger)));
    process_kill(by_ending_the_jvm ? jvm : tool, signal_number);
    process_finish(tool);
    rmdir(socket);
    cr_assert_not(file_exists(scratch_path(trigger)));
    cr_assert_not(file_exists(format("/tmp/%s", trigger)));
    return tool;
}

Test(attach, no_file_is_left_when_the_jvm_ends_meanwhile)
{
    assert_tool_refused(cut_attach_short(true, SIGKILL), "it has ended");
}

Test(attach, no_file_is_left_when_it_is_interrupted)
{
    cr_assert_eq(cut_attach_short(false, SIGTERM)->status, 128 + SIGTERM);
}
