#include "puppet.h"

#include <stdlib.h>
#include <sys/stat.h>

struct process *puppet_start(struct java java)
{
    java.main = ARGS("agent.Puppet");
    struct process *puppet = java_start(java);
    process_wait_line(puppet, "ready");
    return puppet;
}

void puppet_do(struct process *puppet, const char *command)
{
    process_send_line(puppet, command);
    process_wait_line(puppet, format("done %s", command));
}

json_t *thread_named(json_t *threads, const char *name)
{
    json_t *thread = json_find(threads, "name", name);
    cr_assert(thread, "no thread named %s in %.6000s", name, json_show(threads));
    return thread;
}

size_t threads_named(const char *trace, const char *name)
{
    return json_array_size(tool_json_lines(ARGS("threads", "--json", "--name", name, trace)));
}

bool trace_has_thread(const char *trace, const char *name)
{
    struct process *tool = tool_run(ARGS("threads", "--json", "--name", name, trace));
    return tool->status == 0 && tool->out_bytes > 0;
}

long verified(json_t *report, const char *what)
{
    const char *notes = json_show(json_at(report, "notes"));
    const char *count = strstr(notes, format(" %s checked, 0 differed", what));
    cr_assert(count, "%s", notes);
    while (count[-1] != ' ')
        count--;
    return strtol(count, NULL, 10);
}

glob_t scratch_files(const char *pattern)
{
    glob_t files = {0};
    glob(scratch_path(pattern), 0, NULL, &files);
    return files;
}

long long file_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}
