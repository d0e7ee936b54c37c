/* Whatever happens to the file, the JVM goes on, and the trace resumes and counts what it lost. */
#include "puppet.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Threads made before and during the fault are all in the trace, which ends in good order. */
static json_t *assert_resumed(struct process *puppet, const char *trace)
{
    puppet_do(puppet, "park after 1");
    wait_until(trace_has_thread(trace, "after"));
    json_t *threads = threads_of(trace);
    assert_contains(json_show(thread_named(threads, "during")), "agent.Puppet.park(");
    json_t *report = report_of(trace);
    process_succeed(puppet);
    cr_assert_leq(count_of(puppet->err, "cannot write"), 1, "%s", puppet->err);
    return report;
}

/* The JVM gets a small file system of its own, at "disk". */
static struct process *start_on_own_disk(const char *then)
{
    require_root();
    mkdir(scratch_path("disk"), 0777);
    const char *script = format("mount -t tmpfs -o size=256k none disk && %s; exec \"$@\"", then);
    return puppet_start(
        (struct java){.options = "file=disk/app.ttrace",
                      .prefix = ARGS("unshare", "--mount", "sh", "-c", script, "-")});
}

static const char *on_own_disk(const struct process *puppet, const char *name)
{
    return format("/proc/%d/cwd/disk/%s", puppet->pid, name);
}

Test(disk_faults, a_full_disk)
{
    struct process *puppet = start_on_own_disk("head -c 240k /dev/zero >disk/filler");
    puppet_do(puppet, "churn lost- 4000");
    process_wait_error_line(puppet, "No space left on device");
    puppet_do(puppet, "park during 1");
    unlink(on_own_disk(puppet, "filler"));
    json_t *report = assert_resumed(puppet, on_own_disk(puppet, "app.ttrace"));
    cr_assert_gt(json_int_at(report, "lost_events"), 0);
    cr_assert_eq(json_int_at(report, "skipped_bytes"), 0);
}

Test(disk_faults, a_read_only_disk)
{
    struct process *puppet = start_on_own_disk("mount -o remount,ro disk");
    process_wait_error_line(puppet, "Read-only file system");
    puppet_do(puppet, "park during 1");
    puppet_do(puppet, "shell mount~-o~remount,rw~disk");
    assert_resumed(puppet, on_own_disk(puppet, "app.ttrace"));
}

Test(disk_faults, a_missing_folder)
{
    struct process *puppet = puppet_start((struct java){.options = "file=later/app.ttrace"});
    process_wait_error_line(puppet, "No such file or directory");
    puppet_do(puppet, "park during 1");
    mkdir(scratch_path("later"), 0700);
    assert_resumed(puppet, scratch_path("later/app.ttrace"));
}

static struct process *start_stalled(void)
{
    file_write(scratch_path("stall"), "");
    struct process *puppet = puppet_start(
        (struct java){.prefix = ARGS("env", format("LD_PRELOAD=%s", native_path("libstall.so")))});
    wait_until(file_exists(scratch_path("stalled")));
    return puppet;
}

Test(disk_faults, a_stalled_disk_overflows_the_ring_and_no_more)
{
    struct process *puppet = start_stalled();
    puppet_do(puppet, "park during 1");
    puppet_do(puppet, format("churn %03000d 2000", 0)); /* long names fill the ring sooner */
    puppet_do(puppet, "churn short- 100");
    unlink(scratch_path("stall"));
    wait_until(trace_has_thread(trace_path(), "during"));
    cr_assert_gt(json_int_at(assert_resumed(puppet, trace_path()), "lost_events"), 0);
}

Test(disk_faults, a_stalled_disk_holds_up_neither_a_failure_nor_exit)
{
    struct process *puppet = start_stalled();
    puppet_do(puppet, "hugeStack");
    assert_contains(process_succeed(puppet)->out, "refused");
}

Test(disk_faults, a_limit_on_file_size)
{
    struct process *puppet = puppet_start((struct java){
        .flags = ARGS("-XX:-UsePerfData"), .prefix = ARGS("prlimit", "--fsize=20000")});
    puppet_do(puppet, "park during 1");
    puppet_do(puppet, "churn many- 6000");
    assert_resumed(puppet, trace_path());
}

static json_t *report_after_logrotate(args_t command)
{
    struct process *puppet = puppet_start((struct java){0});
    puppet_do(puppet, "park during 1");
    wait_until(trace_has_thread(trace_path(), "during"));
    run_ok(command);
    return assert_resumed(puppet, trace_path());
}

Test(disk_faults, a_deleted_trace)
{
    json_t *report = report_after_logrotate(ARGS("rm", trace_path()));
    assert_contains(json_show(json_at(report, "notes")), "deleted or truncated");
}

Test(disk_faults, a_truncated_trace)
{
    json_t *report = report_after_logrotate(ARGS("truncate", "--size=0", trace_path()));
    cr_assert_gt(json_int_at(report, "lost_events"), 0);
}

Test(disk_faults, a_renamed_trace)
{
    json_t *report = report_after_logrotate(ARGS("mv", trace_path(), "rotated.1"));
    cr_assert_eq(json_int_at(report, "lost_events"), 0);
    cr_assert(trace_has_thread(scratch_path("rotated.1"), "during"));
}

/* Whoever renamed it may be compressing it, and would miss them. */
Test(disk_faults, later_events_stay_out_of_a_renamed_trace)
{
    struct process *puppet = puppet_start((struct java){0});
    puppet_do(puppet, "park before 1");
    wait_until(trace_has_thread(trace_path(), "before"));
    cr_assert_eq(rename(trace_path(), scratch_path("rotated.1")), 0);
    puppet_do(puppet, "park after 1");
    process_succeed(puppet);
    cr_assert(trace_has_thread(trace_path(), "after"));
    cr_assert_not(trace_has_thread(scratch_path("rotated.1"), "after"));
}

Test(disk_faults, a_file_in_place_of_a_renamed_trace_is_not_rotated_away)
{
    struct process *puppet = puppet_start((struct java){.options = "file=app.ttrace,maxsize=64k"});
    const char *path = scratch_path("app.ttrace");
    puppet_do(puppet, "churn before- 1000");
    wait_until(trace_has_thread(path, "before-999"));
    cr_assert_eq(rename(path, scratch_path("rotated.1")), 0);
    file_write(path, "not a trace");
    puppet_do(puppet, "churn after- 5000");
    assert_contains(process_succeed(puppet)->err, "left ");
    cr_assert_str_eq(file_read(path, NULL), "not a trace");
}

Test(disk_faults, a_descriptor_taken_over_by_the_program)
{
    struct process *puppet = puppet_start((struct java){0});
    puppet_do(puppet, "park during 1");
    wait_until(trace_has_thread(trace_path(), "during"));
    puppet_do(puppet, format("guest steals %s", trace_path()));
    assert_contains(puppet->out, "steals gave 0");
    assert_resumed(puppet, trace_path());
    cr_assert_eq(file_bytes(scratch_path("stolen")), 0);
}

Test(disk_faults, a_fifo_with_no_reader_then_one_that_leaves)
{
    cr_assert_eq(mkfifo(trace_path(), 0600), 0);
    struct process *puppet = puppet_start((struct java){0});
    process_wait_error_line(puppet, "the FIFO has no reader");
    for (int reader = 0; reader < 2; reader++) {
        const char *name = format("before-reader-%d", reader);
        puppet_do(puppet, format("park %s 1", name));
        struct process *dump = process_start(ARGS(tool_path(), "dump", "--json", trace_path()));
        process_wait_line(dump, name);
        process_kill(dump, SIGKILL);
        puppet_do(puppet, "churn unread- 2000");
    }
    process_succeed(puppet);
}

Test(disk_faults, no_descriptors_left_at_a_failure)
{
    struct process *puppet = puppet_start((struct java){
        .prefix = JOIN(in_cgroup(own_cgroup(NULL, 80)), ARGS("prlimit", "--nofile=64"))});
    puppet_do(puppet, "park during 1");
    wait_until(trace_has_thread(trace_path(), "during"));
    puppet_do(puppet, "hoardDescriptors");
    unlink(trace_path());
    puppet_do(puppet, "exhaust 1");
    assert_contains(puppet->out, "Too many open files");
    cr_assert_str_eq(json_text_at(report_of(trace_path()), "verdict.limit"), "cgroup-pids");
}
