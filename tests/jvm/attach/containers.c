/* `attach` and `detach` across mount and pid namespaces. */
#include "jvm/attach/tenant.h"

static const char *pid_of_child(const struct process *parent)
{
    return format("%ld", strtol(run_ok(ARGS("pgrep", "-P", pid_of(parent))), NULL, 10));
}

/* Pid 1 of a container whose /tmp and /var/tmp are its own, and hide the agent. */
static struct process *contained_tenant(const char *tmp_options, const char **pid)
{
    const char *script = format("mount -t tmpfs none /dev/shm && cp -r '%s' /dev/shm/classes && "
                                "mount -t tmpfs none /var/tmp && mount "
                                "-t tmpfs -o %s none /tmp && "
                                "cd / && exec \"$@\"",
                                class_path(), tmp_options);
    args_t prefix =
        JOIN(ARGS("unshare", "--fork", "--pid", "--mount", "--mount-proc", "sh", "-c", script, "-"),
             as_user(own_user()));
    struct process *outer =
        tenant_start((struct java){.prefix = prefix, .flags = ARGS("-cp", "/dev/shm/classes")});
    *pid = pid_of_child(outer);
    return outer;
}

Test(attach, a_jvm_in_a_container_is_traced_though_its_tmp_is_noexec)
{
    const char *pid;
    struct process *jvm = contained_tenant("noexec", &pid);
    const char *trace = attach(pid, NULL);
    assert_contains(trace, format("/proc/%s/root/tmp/threadtrace-1-", pid));
    assert_leak_is_traced(jvm, trace, 2);
    cr_assert_str_eq(trace_named_in(tool_text(ARGS("detach", pid))), trace);
    assert_contains(file_read(format("/proc/%s/maps", pid), NULL), " /var/tmp/libthreadtrace-");
    cr_assert_eq(matches_of(format("/proc/%s/root/var/tmp/*", pid)), 0, "the copy was left behind");
}

Test(attach, a_jvm_in_a_chroot_within_its_namespaces_is_traced)
{
    const char *script = "mount --rbind / /mnt && mount -t proc none /mnt/proc && "
                         "mount -t tmpfs none /mnt/dev/shm && cp -r \"$0\" /mnt/dev/shm/classes && "
                         "mount -t tmpfs none /mnt/tmp && exec chroot /mnt \"$@\"";
    args_t prefix =
        JOIN(ARGS("unshare", "--fork", "--pid", "--mount", "sh", "-c", script, class_path()),
             as_user(own_user()));
    struct process *jvm =
        tenant_start((struct java){.prefix = prefix, .flags = ARGS("-cp", "/dev/shm/classes")});
    const char *trace = attach(pid_of_child(jvm), NULL);
    assert_leak_is_traced(jvm, trace, 2);
    cr_assert_str_eq(trace_named_in(tool_text(ARGS("detach", pid_of_child(jvm)))), trace);
    assert_lacks(process_succeed(jvm)->out, "thread dump");
}

Test(attach, a_container_whose_tmp_is_read_only_is_refused)
{
    const char *pid;
    struct process *jvm = contained_tenant("ro", &pid);
    assert_tool_refused(tool_run(ARGS("attach", pid)), "/tmp is read-only");
    assert_undisturbed(jvm);
}
