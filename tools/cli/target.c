#include "cli/target.h"

#include "cli/message.h"
#include "core/limits/parse.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool parse_pid(const char *word, pid_t *pid)
{
    char *end;
    long number = strtol(word, &end, 10);
    end += strspn(end, " \t\r\n");
    *pid = (pid_t)number;
    return !*end && number > 0 && number <= INT_MAX;
}

static FILE *open_proc(const struct target *target, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", target->pid, name);
    return fopen(path, "re");
}

static FILE *open_or_complain(const struct target *target, const char *name)
{
    FILE *file = open_proc(target, name);
    if (!file && (errno == EACCES || errno == EPERM))
        complain("process %d is not ours to read: permission denied; run as its user or as root",
                 target->pid);
    else if (!file)
        complain("no such process: %d", target->pid);
    return file;
}
/* The second of a line's numbers. Of user and group ids, that is the effective one. */
static unsigned long second_number(const char *value)
{
    return strtoul(value + strcspn(value, "\t"), NULL, 10);
}

static void take_status(struct target *target, const char *key, const char *value)
{
    const char *last_tab = strrchr(value, '\t');
    if (!strcmp(key, "Name"))
        snprintf(target->name, sizeof target->name, "%s", value);
    else if (!strcmp(key, "State"))
        target->state = *value;
    else if (!strcmp(key, "Tgid"))
        target->inner_pid = target->pid = (pid_t)strtol(value, NULL, 10);
    else if (!strcmp(key, "NStgid") && last_tab)
        target->inner_pid = (pid_t)strtol(last_tab, NULL, 10);
    else if (!strcmp(key, "Uid"))
        target->uid = (uid_t)second_number(value);
    else if (!strcmp(key, "Gid"))
        target->gid = (gid_t)second_number(value);
    else if (!strcmp(key, "SigCgt"))
        target->catches_sigquit = strtoull(value, NULL, 16) >> (SIGQUIT - 1) & 1;
}

static bool read_status(struct target *target)
{
    FILE *file = open_or_complain(target, "status");
    if (!file)
        return false;
    for (char line[512]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *value = strstr(line, ":\t");
        if (value) {
            *value = '\0';
            take_status(target, line, value + 2);
        }
    }
    fclose(file);
    snprintf(target->proc, sizeof target->proc, "/proc/%d", target->pid);
    if (target->state == 'Z')
        complain("process %d (%s) has ended and is a zombie", target->pid, target->name);
    return target->state != 'Z';
}

static bool find_mapping(FILE *maps, const char *part, char path[PATH_MAX])
{
    bool found = false;
    for (char line[PATH_MAX + 128]; !found && fgets(line, sizeof line, maps);) {
        found = strstr(line, part);
        const char *start = line + strcspn(line, "/");
        if (found)
            snprintf(path, PATH_MAX, "%.*s", (int)strcspn(start, "\n"), start);
    }
    fclose(maps);
    return found;
}

static bool runs_hotspot(const struct target *target)
{
    char path[PATH_MAX];
    FILE *maps = open_or_complain(target, "maps");
    if (!maps)
        return false;
    if (find_mapping(maps, "/libjvm.so", path))
        return true;
    complain("process %d (%s) is not a JVM: it has not loaded libjvm.so", target->pid,
             target->name);
    return false;
}

static void read_link(const struct target *target, const char *name, char path[PATH_MAX])
{
    char link[64 + NAME_MAX];
    snprintf(link, sizeof link, "%s/%s", target->proc, name);
    ssize_t length = readlink(link, path, PATH_MAX - 1);
    path[length > 0 ? length : 0] = '\0';
}

/* /proc gives paths from the top of the mounts, which is above the root of a chroot. */
static void strip_root(const struct target *target, char path[PATH_MAX])
{
    const char *below = path_below(path, target->root);
    if (below)
        memmove(path, below, strlen(below) + 1);
}

void target_link(const struct target *target, const char *name, char path[PATH_MAX])
{
    read_link(target, name, path);
    strip_root(target, path);
}

bool target_mapping(const struct target *target, const char *part, char path[PATH_MAX])
{
    FILE *maps = open_proc(target, "maps");
    if (!maps || !find_mapping(maps, part, path))
        return false;
    strip_root(target, path);
    return true;
}

struct name_search {
    const char *process, *name;
    bool found;
};

static void compare_name(void *context, uint32_t tid)
{
    struct name_search *search = context;
    char name[TASK_NAME_BYTES];
    if (!search->found && task_name(search->process, tid, name))
        search->found = !strcmp(name, search->name);
}

bool target_has_thread(const struct target *target, const char *name)
{
    struct name_search search = {target->proc, name, false};
    tasks_each(target->proc, compare_name, &search);
    return search.found;
}
bool target_find(const char *word, struct target *target)
{
    *target = (struct target){0};
    if (!parse_pid(word, &target->pid)) {
        complain("'%s' is not a process id", word);
        return false;
    }
    if (!read_status(target) || !runs_hotspot(target))
        return false;
    read_link(target, "root", target->root);
    return true;
}
