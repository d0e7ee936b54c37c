/* `attach` and `detach` on running JVMs, and their refusals. */
#include "support/harness.h"

#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define CYCLES 200

static long ask(struct process *jvm, const char *command)
{
    process_send_line(jvm, command);
    return strtol(strstr(process_wait_line(jvm, "done "), "done ") + strlen("done "), NULL, 10);
}

/* Its number of threads stays as it is, unless it is asked for more. */
static struct process *tenant(struct java java)
{
    java.main = ARGS("Tenant");
    java.no_agent = !java.options;
    java.flags = JOIN(ARGS("-Xint", "-XX:+UseSerialGC", "-Xmx16m"), java.flags);
    struct process *jvm = java_start(java);
    ask(jvm, "count");
    return jvm;
}

static const char *pid_of(const struct process *process)
{
    return format("%d", process->pid);
}

static const char *trace_named_in(const char *output)
{
    const char *path = strchr(output, '/');
    cr_assert(path, "no path in: %s", output);
    return format("%.*s", (int)strcspn(path, "\n"), path);
}

static const char *attach(const char *pid, const char *options)
{
    return trace_named_in(tool_text(ARGS("attach", pid, options)));
}

static size_t matches_of(const char *pattern)
{
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    size_t count = matches.gl_pathc;
    globfree(&matches);
    return count;
}

static bool has_thread(const struct process *jvm, const char *name)
{
    return strstr(run(ARGS("sh", "-c", "cat /proc/$0/task/*/comm", pid_of(jvm)))->out, name);
}

static void assert_refused(const struct process *tool, const char *cause)
{
    cr_assert_neq(tool->status, 0, "%s", process_describe(tool));
    assert_contains(tool->err, cause);
    cr_assert_eq(count_of(tool->err, "\n"), 1, "%s", tool->err);
}

/* A signal would have left a listener or a thread dump, if it left the JVM at all. */
static void assert_undisturbed(struct process *jvm)
{
    ask(jvm, "count");
    cr_assert_not(has_thread(jvm, "Attach Listener"));
    assert_lacks(process_succeed(jvm)->out, "thread dump");
}

static void assert_leak_is_traced(struct process *jvm, const char *trace, int threads)
{
    const char *line = format("Tenant.leak(Tenant.java:%ld)", ask(jvm, format("leak %d", threads)));
    wait_until(count_of(tool_text(ARGS("threads", "--json", trace)), line) == (size_t)threads);
}

TestOnEachJdk(attach, tracing_starts_stops_and_starts_again)
{
    struct process *jvm =
        tenant((struct java){.jdk = jdk, .flags = ARGS("-Xcheck:jni", "-Xss640k")});
    const char *pid = pid_of(jvm);
    ask(jvm, "leak 1");
    for (int round = 0; round < 2; round++) {
        const char *trace = attach(pid, format("file=%s/%d.ttrace", scratch_folder(), round));
        cr_assert_str_eq(trace, scratch_path(format("%d.ttrace", round)));
        assert_leak_is_traced(jvm, trace, 3);
        assert_refused(tool_run(ARGS("attach", pid)), format("already being traced, to %s", trace));
        size_t tasks = matches_of(format("/proc/%s/task/*", pid));

        cr_assert_str_eq(trace_named_in(tool_text(ARGS("detach", pid))), trace);
        assert_contains(tool_text(ARGS("dump", trace)), "how=\"DETACH\"");
        cr_assert_not(has_thread(jvm, "threadtrace"));
        assert_refused(tool_run(ARGS("detach", pid)), "is not being traced");

        json_t *threads = tool_json_lines(ARGS("threads", "--json", "--alive", trace));
        cr_assert_eq(json_array_size(threads), tasks, "%s", json_show(threads));
        json_t *older = json_find(threads, "name", "pool-1-thread-1");
        cr_assert(json_is_true(json_at(older, "older_than_trace")), "%s", json_show(threads));
        cr_assert(file_exists(format("/proc/%s/task/%lld", pid, json_int_at(older, "tid"))));
        cr_assert_gt(json_int_at(older, "java_id"), 1);
        cr_assert_leq(llabs(json_int_at(older, "stack_size") - (640 << 10)), 16 << 10);
        cr_assert_str_eq(json_text_at(older, "pool_class"),
                         "java.util.concurrent.ThreadPoolExecutor");
    }
    ask(jvm, "leak 1");
    assert_lacks(process_succeed(jvm)->out, "WARNING");
}

Test(attach, a_leak_that_began_earlier_is_attributed_to_its_line)
{
    struct process *jvm = tenant((struct java){0});
    long line = ask(jvm, "leak 150");
    const char *trace = attach(pid_of(jvm), "file=leak.ttrace");
    for (int i = 0; i < 30; i++)
        ask(jvm, "leak 1");
    tool_text(ARGS("detach", pid_of(jvm)));
    json_t *site = json_at(report_of(trace), "sites.0");
    assert_contains(json_show(json_at(site, "frames")),
                    format("Tenant.leak(Tenant.java:%ld)", line));
    cr_assert_eq(json_int_at(site, "live"), 180);
    cr_assert_eq(json_int_at(site, "pools"), 180);
}

static long status_kib(const struct process *jvm, const char *key)
{
    const char *status = file_read(format("/proc/%d/status", jvm->pid), NULL);
    return strtol(strstr(status, key) + strlen(key), NULL, 10);
}

struct use {
    long resident_kib, data_kib, descriptors;
};

/* The least, as the storm's own threads come and go. */
static struct use least_use_over_cycles(const struct process *jvm, int cycles)
{
    struct use least = {LONG_MAX, LONG_MAX, LONG_MAX};
    while (cycles--) {
        attach(pid_of(jvm), "file=storm.ttrace,keep=2");
        tool_text(ARGS("detach", pid_of(jvm)));
        const struct use now = {status_kib(jvm, "RssAnon:"), status_kib(jvm, "VmData:"),
                                (long)matches_of(format("/proc/%d/fd/*", jvm->pid))};
        least = (struct use){MIN(least.resident_kib, now.resident_kib),
                             MIN(least.data_kib, now.data_kib),
                             MIN(least.descriptors, now.descriptors)};
    }
    return least;
}

Test(attach, many_cycles_in_a_storm_of_starts_leave_the_jvm_healthy_and_its_memory_flat)
{
    /* A storm alone would swell glibc's caches for a while. */
    struct process *jvm = tenant((struct java){
        .prefix =
            ARGS("env", "GLIBC_TUNABLES=glibc.pthread.stack_cache_size=0:glibc.malloc.arena_max=1"),
        .flags = ARGS("-Xms16m", "-XX:+AlwaysPreTouch")});
    const char *pid = pid_of(jvm);
    ask(jvm, "storm");
    ask(jvm, "storm");
    least_use_over_cycles(jvm, CYCLES / 4);
    struct use early = least_use_over_cycles(jvm, CYCLES / 8);
    least_use_over_cycles(jvm, CYCLES / 2);
    struct use late = least_use_over_cycles(jvm, CYCLES / 8);
    cr_expect_lt(late.resident_kib, early.resident_kib + 1024, "%ld KiB became %ld",
                 early.resident_kib, late.resident_kib);
    cr_expect_lt(late.data_kib, early.data_kib + 8192, "%ld KiB became %ld", early.data_kib,
                 late.data_kib);
    cr_expect_eq(late.descriptors, early.descriptors);
    long stormed = ask(jvm, "count");
    const char *trace = attach(pid, "file=storm.ttrace");
    wait_until(ask(jvm, "count") > stormed + 100);
    assert_leak_is_traced(jvm, trace, 2);
    cr_assert_eq(json_int_at(report_of(trace), "lost_events"), 0);
    cr_assert_str_empty(process_succeed(jvm)->err);
}

Test(attach, a_jvm_that_started_with_the_agent_can_be_detached)
{
    struct process *jvm = tenant((struct java){.options = "depth=9"});
    cr_assert_str_eq(trace_named_in(tool_text(ARGS("detach", pid_of(jvm)))), trace_path());
    assert_leak_is_traced(jvm, attach(pid_of(jvm), "file=again.ttrace"), 2);
}

Test(attach, a_user_without_privileges_traces_their_own_jvm)
{
    args_t user = as_user(own_user());
    struct process *jvm = tenant((struct java){.prefix = user});
    const char *trace =
        trace_named_in(run_ok(JOIN(user, ARGS(tool_path(), "attach", pid_of(jvm), "file=t"))));
    assert_leak_is_traced(jvm, trace, 2);
    run_ok(JOIN(user, ARGS(tool_path(), "detach", pid_of(jvm))));
}

Test(attach, root_traces_another_users_jvm_with_an_agent_that_user_cannot_read)
{
    uid_t user = own_user();
    run_ok(ARGS("install", "-d", "-m", "700", "private"));
    run_ok(ARGS("cp", tool_path(), agent_path(), "private"));
    struct process *jvm = tenant((struct java){.prefix = as_user(user)});
    for (int round = 0; round < 2; round++) {
        const char *trace =
            trace_named_in(run_ok(ARGS("private/threadtrace", "attach", pid_of(jvm))));
        assert_leak_is_traced(jvm, trace, 2);
        run_ok(ARGS("private/threadtrace", "detach", pid_of(jvm)));
        struct stat status;
        cr_assert(stat(trace, &status) == 0 && unlink(trace) == 0);
        cr_assert_eq(status.st_uid, user);
    }
    const char *copies =
        run_ok(ARGS("sh", "-c", "grep -o '/.*libthreadtrace.*' /proc/$0/maps | uniq", pid_of(jvm)));
    cr_assert_eq(count_of(copies, "\n"), 1, "%s", copies);
    assert_contains(copies, "(deleted)");
    assert_refused(tool_run(ARGS("attach", pid_of(jvm), "file=private/t")), "cannot write");
}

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
        tenant((struct java){.prefix = prefix, .flags = ARGS("-cp", "/dev/shm/classes")});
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
        tenant((struct java){.prefix = prefix, .flags = ARGS("-cp", "/dev/shm/classes")});
    const char *trace = attach(pid_of_child(jvm), NULL);
    assert_leak_is_traced(jvm, trace, 2);
    cr_assert_str_eq(trace_named_in(tool_text(ARGS("detach", pid_of_child(jvm)))), trace);
    assert_lacks(process_succeed(jvm)->out, "thread dump");
}

Test(attach, a_container_whose_tmp_is_read_only_is_refused)
{
    const char *pid;
    struct process *jvm = contained_tenant("ro", &pid);
    assert_refused(tool_run(ARGS("attach", pid)), "/tmp is read-only");
    assert_undisturbed(jvm);
}

static void assert_refused_when_full(args_t confinement, const char *limit)
{
    struct process *jvm = tenant((struct java){.prefix = confinement});
    ask(jvm, "fill");
    const struct process *tool = tool_run(ARGS("attach", pid_of(jvm)));
    assert_refused(tool, limit);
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
    struct process *jvm = tenant(
        (struct java){.prefix = ARGS("prlimit", "--as=8000000000"), .flags = ARGS("-Xss600m")});
    ask(jvm, "fill");
    assert_refused(tool_run(ARGS("attach", pid_of(jvm))), "rlimit-as");
    assert_undisturbed(jvm);
}

Test(attach, a_jvm_whose_last_address_space_the_agent_would_take_is_refused)
{
    struct process *jvm = tenant((struct java){0});
    run_ok(ARGS("prlimit", "--pid", pid_of(jvm),
                format("--as=%ld", (status_kib(jvm, "VmSize:") + 100000) << 10)));
    assert_refused(tool_run(ARGS("attach", pid_of(jvm))), "rlimit-as");
    assert_undisturbed(jvm);
}

Test(attach, a_limit_that_a_container_cannot_see_is_found_by_trying)
{
    const char *pod = own_cgroup(NULL, 50);
    const char *container = own_cgroup(pod, 0);
    struct process *jvm = tenant((struct java){.prefix = in_cgroup(container)});
    ask(jvm, "fill");
    file_write(format("%s/pids.max", pod), "53"); /* as if a few threads had ended */
    assert_refused(
        run(JOIN(in_cgroup(container), ARGS("unshare", "--mount", "sh", "-c",
                                            "mount -t tmpfs none /sys/fs/cgroup && exec \"$@\"",
                                            "-", tool_path(), "attach", pid_of(jvm)))),
        "cannot be seen from here");
    assert_undisturbed(jvm);
}

Test(attach, a_full_jvm_with_a_listener_can_be_detached_and_needs_room_for_one_thread)
{
    const char *cgroup = own_cgroup(NULL, 50);
    struct process *jvm = tenant((struct java){.prefix = in_cgroup(cgroup)});
    const char *trace = attach(pid_of(jvm), "file=full.ttrace");
    ask(jvm, "fill");
    tool_text(ARGS("detach", pid_of(jvm)));
    cr_assert_str_eq(json_text_at(report_of(trace), "verdict.limit"), "cgroup-pids");
    cr_assert_not(has_thread(jvm, "threadtrace"));
    ask(jvm, "fill");
    assert_refused(tool_run(ARGS("attach", pid_of(jvm))), "room for 0 more threads");
    file_write(format("%s/pids.max", cgroup), "51");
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
        assert_refused(tool_run(ARGS(*verb, pid_of(other))), "(sh) is not a JVM");
        assert_refused(tool_run(ARGS(*verb, gone)), "no such process");
        for (args_t word = ARGS("0", "12x", "", "4294967297"); *word; word++)
            assert_refused(tool_run(ARGS(*verb, *word)), "is not a process id");
    }
    cr_assert_str_eq(process_finish(other)->out, "up\ndone\n");
}

Test(attach, mistakes_are_named_before_the_jvm_is_touched)
{
    struct process *jvm = tenant((struct java){0});
    const char *pid = pid_of(jvm);
    assert_refused(tool_run(ARGS("attach", pid, "dept=3")), "unknown option 'dept'");
    assert_refused(tool_run(ARGS("attach", pid, format("file=/%01100d", 0))), "at most 1023 bytes");
    assert_refused(tool_run(ARGS("detach", pid)), "is not being traced");
    assert_refused(run(ARGS("env", "PATH=/nowhere", tool_path(), "attach", pid)),
                   "jattach is not on PATH");
    kill(jvm->pid, SIGSTOP);
    wait_until(strstr(file_read(format("/proc/%s/status", pid), NULL), "(stopped)"));
    assert_refused(tool_run(ARGS("attach", pid)), "it is stopped");
    kill(jvm->pid, SIGCONT);
    assert_refused(run(JOIN(as_user(own_user()), ARGS(tool_path(), "attach", pid))),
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
        struct process *jvm = tenant(ways[i]);
        assert_refused(tool_run(ARGS("attach", pid_of(jvm))), "attach is disabled");
        assert_undisturbed(jvm);
    }
}

Test(attach, a_jvm_with_xrs_is_reached_by_its_socket_and_never_by_a_signal)
{
    struct process *jvm = tenant((struct java){.flags = ARGS("-Xrs")});
    const char *socket = format("/tmp/.java_pid%d", jvm->pid);
    wait_until(file_exists(socket));
    assert_leak_is_traced(jvm, attach(pid_of(jvm), "file=t"), 1);
    unlink(socket); /* as a cleaner of /tmp would */
    assert_refused(tool_run(ARGS("detach", pid_of(jvm))), "-Xrs");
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
    assert_refused(tool_run(ARGS("attach", pid_of(jvm))), "still starting");
    unlink(pause);
    assert_undisturbed(jvm);
}

TestOnEachJdk(attach, a_jvm_that_takes_no_dynamic_agents_says_so)
{
    const char *flag = jdk == 8 ? "-XX:+DisableAttachMechanism" : "-XX:-EnableDynamicAgentLoading";
    struct process *jvm = tenant((struct java){.jdk = jdk, .flags = ARGS(flag)});
    assert_refused(tool_run(ARGS("attach", pid_of(jvm))), format("disabled by %s", flag));
    process_succeed(jvm);
}
