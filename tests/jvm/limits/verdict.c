#include "verdict.h"

json_t *assert_limit(json_t *report, const char *limit)
{
    cr_assert_str_eq(json_text_at(report, "verdict.limit"), limit, "not %s: %s", limit,
                     json_show(json_at(report, "verdict")));
    return report;
}

json_t *assert_traced_limit(struct process *jvm, const char *limit)
{
    process_finish(jvm);
    json_t *report = assert_limit(report_of(trace_path()), limit);
    assert_contains(jvm->err, "threadtrace: ");
    assert_contains(jvm->err, json_text_at(report, "verdict.findings.0.text"));
    return report;
}

void assert_cause(json_t *report, const char *cause)
{
    cr_assert_str_eq(json_text_at(report, "verdict.cause"), cause, "not %s: %s%s", cause,
                     json_show(json_at(report, "verdict")), json_show(json_at(report, "holders")));
}

void assert_full(json_t *report, long long max)
{
    cr_assert_eq(json_int_at(report, "verdict.max"), max, "%s", verdict_of(report));
    cr_assert_eq(json_int_at(report, "verdict.used"), max, "%s", verdict_of(report));
}

const char *verdict_of(json_t *report)
{
    return json_show(json_at(report, "verdict"));
}

long long held_by(json_t *report, const char *part)
{
    size_t i;
    json_t *holder;
    json_array_foreach(json_at(report, "holders"), i,
                       holder) if (strstr(json_text_at(holder, "label"),
                                          part)) return json_int_at(holder, "amount");
    cr_assert_fail("no holder \"%s\" in %s", part, json_show(json_at(report, "holders")));
    return 0;
}

struct process *fill_start(int jdk, args_t prefix, args_t flags, args_t steps)
{
    return java_start((struct java){
        .jdk = jdk,
        .prefix = prefix,
        .flags = JOIN(SMALL_JVM, flags),
        .main = JOIN(ARGS("Fill"), steps),
    });
}

args_t with_ancestors_hidden(void)
{
    const char *remount = file_exists("/sys/fs/cgroup/pids")
                              ? "umount -l $0/pids && mount -t cgroup -o pids none $0/pids"
                              : "umount -l $0 && mount -t cgroup2 none $0";
    return JOIN(ARGS("unshare", "--cgroup", "--mount", "sh", "-c",
                     format("%s && exec \"$@\"", remount), "/sys/fs/cgroup"));
}

args_t as_pid_one(void)
{
    return JOIN(ARGS("unshare", "--pid", "--fork", "--kill-child", "--mount-proc"));
}

void start_sleepers(args_t prefix, unsigned count)
{
    const char *script =
        format("for i in $(seq %u); do sleep 600 & done; echo asleep; wait", count);
    process_wait_line(process_start(JOIN(prefix, ARGS("sh", "-c", script))), "asleep");
}

args_t in_container(unsigned pod_tasks, unsigned container_tasks)
{
    const char *container = own_cgroup(own_cgroup(NULL, pod_tasks), container_tasks);
    return JOIN(in_cgroup(container), with_ancestors_hidden());
}

const char *fix_command(json_t *report, const char *program)
{
    const char *command = strstr(verdict_of(report), format("`%s ", program));
    cr_assert(command, "no `%s` in %s", program, verdict_of(report));
    return format("%.*s", (int)strcspn(command + 1, "`"), command + 1);
}
