#include "jvm/attach.h"

#include "cli/message.h"
#include "core/format/label.h"
#include "core/limits/tasks.h"
#include "jvm/flags.h"
#include "jvm/jattach.h"
#include "jvm/library.h"
#include "jvm/room.h"
#include "jvm/view.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WRITER_STACK_BYTES (512U << 10)

static bool refuse(const struct target *target, const char *reason)
{
    complain("cannot attach to JVM %d: %s; 'threadtrace inspect %d' works without attaching",
             target->pid, reason, target->pid);
    return false;
}

/* jattach sends no signal if this exists. */
static bool has_listener(const struct target *target)
{
    char path[96];
    snprintf(path, sizeof path, "%s/root/tmp/.java_pid%d", target->proc, target->inner_pid);
    struct stat status;
    return lstat(path, &status) == 0 && S_ISSOCK(status.st_mode);
}

static bool can_make_socket(const struct target *target)
{
    char path[64];
    snprintf(path, sizeof path, "%s/root/tmp", target->proc);
    return access(path, W_OK) == 0 || errno != EROFS;
}

static bool can_start_listener(const struct target *target, struct need need)
{
    const struct flags flags = flags_of(target);
    if (flags.attach_disabled)
        return refuse(target, "attach is disabled by -XX:+DisableAttachMechanism");
    if (!target->catches_sigquit ||
        !(flags.has_counters || target_has_thread(target, "Signal Dispatch")))
        return refuse(target, "it is still starting, or runs with -Xrs and has no attach socket in "
                              "/tmp, so the signal to attach could end it");
    if (!can_make_socket(target))
        return refuse(target, "its /tmp is read-only, and attaching needs a socket there");
    need.starts_listener = true;
    need.stack_bytes = flags.stack_bytes;
    return room_suffices(target, &need);
}

bool attach_is_safe(const struct target *target, bool starts_writer)
{
    if (geteuid() != 0 && geteuid() != target->uid)
        return refuse(target, "it belongs to another user, so run as that user or as root");
    if (target->state == 'T' || target->state == 't')
        return refuse(target, "it is stopped, by a signal or a debugger");
    struct placement loaded;
    const struct need need = {.loads_agent = !library_loaded(target, &loaded),
                              .stack_bytes = WRITER_STACK_BYTES};
    if (!has_listener(target))
        return can_start_listener(target, need);
    return !starts_writer || room_suffices(target, &need);
}

static int explain(const struct target *target, const struct answer *answer)
{
    if (strstr(answer->text, "EnableDynamicAgentLoading"))
        refuse(target, "dynamic agents are disabled by -XX:-EnableDynamicAgentLoading");
    else
        refuse(target, answer->text);
    return -1;
}

/* A JVM answers SIGQUIT with a thread dump unless it finds this file, which jattach misplaces if
 * its /proc is not the JVM's. Returns the folder that holds it, or -1. */
static int leave_trigger(const struct target *target, const char *name)
{
    struct view view;
    if (has_listener(target) || !view_enter(target, &view))
        return -1;
    int folder = view_open(&view, "/tmp", O_PATH | O_DIRECTORY);
    mknodat(folder, name, S_IFREG | 0600, 0);
    view_leave(&view);
    return folder;
}

static void load(const struct target *target, const char *library, const char *options,
                 struct answer *answer)
{
    char trigger[32];
    snprintf(trigger, sizeof trigger, ".attach_pid%d", target->inner_pid);
    int folder = leave_trigger(target, trigger);
    jattach_load(target, library, options, answer);
    if (folder >= 0) {
        unlinkat(folder, trigger, 0);
        close(folder);
    }
}

int attach_send(const struct target *target, const char *options)
{
    struct placement placement;
    struct answer answer = {.outcome = NOT_LOADED};
    if (library_loaded(target, &placement))
        load(target, placement.path, options, &answer);
    if (answer.outcome == NOT_LOADED) {
        if (!library_place(target, &placement))
            return -1;
        load(target, placement.path, options, &answer);
        library_unplace(&placement);
    }
    return answer.outcome == ANSWERED ? answer.result : explain(target, &answer);
}

struct trace_search {
    const struct target *target;
    char path[PATH_MAX];
    uint64_t start_unix_us;
};

static void consider_descriptor(void *context, const char *name)
{
    struct trace_search *search = context;
    char link[64 + NAME_MAX];
    snprintf(link, sizeof link, "%s/fd/%s", search->target->proc, name);
    struct stat status;
    /* The mode of the link tells how the file is open. */
    if (lstat(link, &status) != 0 || !(status.st_mode & S_IWUSR) || stat(link, &status) != 0 ||
        !S_ISREG(status.st_mode) || status.st_size < (off_t)sizeof(struct label))
        return;
    int fd = open(link, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return;
    struct label label;
    if (label_read(fd, &label) && label.pid == (uint32_t)search->target->inner_pid &&
        label.start_unix_us >= search->start_unix_us) {
        target_link(search->target, strstr(link, "fd/"), search->path);
        search->start_unix_us = label.start_unix_us;
    }
    close(fd);
}

bool attach_find_trace(const struct target *target, char path[PATH_MAX])
{
    struct trace_search search = {.target = target};
    snprintf(path, PATH_MAX, "%s/fd", target->proc);
    folder_each(path, consider_descriptor, &search);
    struct text text = text_over(path, PATH_MAX);
    if (!shares_path(target, search.path))
        text_add(&text, "%s/root", target->proc);
    text_add(&text, "%s", search.path);
    return *search.path;
}

void attach_print_trace(const struct target *target, const char *news, const char *path)
{
    char buffer[4 * PATH_MAX];
    struct text visible = text_over(buffer, sizeof buffer);
    text_add_visible(&visible, path);
    printf("%s JVM %d. The trace is %s\n", news, target->pid, buffer);
    if (!strncmp(path, target->proc, strlen(target->proc)))
        puts("That path leads into its container, and works only while it runs: keep a copy.");
}
