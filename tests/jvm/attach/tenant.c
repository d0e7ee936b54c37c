#include "jvm/attach/tenant.h"

#include <glob.h>

long tenant_ask(struct process *jvm, const char *command)
{
    process_send_line(jvm, command);
    return strtol(strstr(process_wait_line(jvm, "done "), "done ") + strlen("done "), NULL, 10);
}

struct process *tenant_start(struct java java)
{
    java.main = ARGS("Tenant");
    java.no_agent = !java.options;
    java.flags = JOIN(ARGS("-Xint", "-XX:+UseSerialGC", "-Xmx16m"), java.flags);
    struct process *jvm = java_start(java);
    tenant_ask(jvm, "count");
    return jvm;
}

const char *pid_of(const struct process *process)
{
    return format("%d", process->pid);
}

const char *trace_named_in(const char *output)
{
    const char *path = strchr(output, '/');
    cr_assert(path, "no path in: %s", output);
    return format("%.*s", (int)strcspn(path, "\n"), path);
}

const char *attach(const char *pid, const char *options)
{
    return trace_named_in(tool_text(ARGS("attach", pid, options)));
}

size_t matches_of(const char *pattern)
{
    glob_t matches = {0};
    glob(pattern, 0, NULL, &matches);
    size_t count = matches.gl_pathc;
    globfree(&matches);
    return count;
}

bool has_thread(const struct process *jvm, const char *name)
{
    return strstr(run(ARGS("sh", "-c", "cat /proc/$0/task/*/comm", pid_of(jvm)))->out, name);
}

void assert_tool_refused(const struct process *tool, const char *cause)
{
    cr_assert_neq(tool->status, 0, "%s", process_describe(tool));
    assert_contains(tool->err, cause);
    cr_assert_eq(count_of(tool->err, "\n"), 1, "%s", tool->err);
}

void assert_undisturbed(struct process *jvm)
{
    tenant_ask(jvm, "count");
    cr_assert_not(has_thread(jvm, "Attach Listener"));
    assert_lacks(process_succeed(jvm)->out, "thread dump");
}

static size_t threads_started_at(const char *trace, const char *line)
{
    size_t count = 0;
    size_t index;
    json_t *thread;
    json_t *threads = tool_json_lines(ARGS("threads", "--json", trace));
    json_array_foreach(threads, index, thread) count +=
        strstr(json_show(json_at(thread, "frames")), line) != NULL;
    return count;
}

void assert_leak_is_traced(struct process *jvm, const char *trace, int threads)
{
    const char *line =
        format("Tenant.leak(Tenant.java:%ld)", tenant_ask(jvm, format("leak %d", threads)));
    wait_until(threads_started_at(trace, line) == (size_t)threads);
}

long status_kib(const struct process *jvm, const char *key)
{
    const char *status = file_read(format("/proc/%d/status", jvm->pid), NULL);
    return strtol(strstr(status, key) + strlen(key), NULL, 10);
}
