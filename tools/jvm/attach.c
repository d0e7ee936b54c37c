#include "jvm/attach.h"

#include "cli/message.h"
#include "core/base/arena.h"
#include "core/format/label.h"
#include "core/limits/tasks.h"
#include "jvm/flags.h"
#include "jvm/jattach.h"
#include "jvm/library.h"
#include "jvm/room.h"
#include "jvm/view.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define AGENT_STACK_BYTES (512U << 10)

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
    if (need.stack_bytes < flags.stack_bytes)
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
                              .stack_bytes = AGENT_STACK_BYTES};
    if (!has_listener(target))
        return can_start_listener(target, need);
    return !starts_writer || room_suffices(target, &need);
}

static int explain(const struct target *target, const struct answer *answer)
{
    if (answer->outcome == ABANDONED)
        complain("gave up attaching to JVM %d: %s", target->pid, answer->text);
    else if (strstr(answer->text, "EnableDynamicAgentLoading"))
        refuse(target, "dynamic agents are disabled by -XX:-EnableDynamicAgentLoading");
    else
        refuse(target, answer->text);
    return -1;
}

/* A JVM answers SIGQUIT with a thread dump unless it finds the file .attach_pidN in its working
 * folder or its /tmp. jattach makes one through /proc/PID: in the wrong place if its /proc is not
 * the JVM's, and with no way to remove it once the JVM has ended. So we make one too, and hold both
 * folders open to clear them. */
struct trigger {
    char name[32];
    int folders[2];
};

static struct trigger trigger_leave(const struct target *target)
{
    struct trigger trigger = {.folders = {-1, -1}};
    snprintf(trigger.name, sizeof trigger.name, ".attach_pid%d", target->inner_pid);
    char cwd[64];
    snprintf(cwd, sizeof cwd, "%s/cwd", target->proc);
    trigger.folders[0] = open(cwd, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool needed = !has_listener(target);
    struct view view;
    if (view_enter(target, &view)) {
        trigger.folders[1] = view_open(&view, "/tmp", O_PATH | O_DIRECTORY);
        if (needed)
            mknodat(trigger.folders[1], trigger.name, S_IFREG | 0600, 0);
        view_leave(&view);
    }
    return trigger;
}

static void trigger_remove(const struct trigger *trigger)
{
    for (size_t i = 0; i < COUNT_OF(trigger->folders); i++) {
        if (trigger->folders[i] < 0)
            continue;
        unlinkat(trigger->folders[i], trigger->name, 0);
        close(trigger->folders[i]);
    }
}

static void load(const struct target *target, const char *library, const char *options,
                 struct answer *answer)
{
    const struct trigger trigger = trigger_leave(target);
    jattach_load(target, library, options, answer);
    trigger_remove(&trigger);
}

static int send_options(const struct target *target, const char *options)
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

/* A signal that would end the tool takes effect once our files are out of the JVM's folders. */
int attach_send(const struct target *target, const char *options)
{
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    for (const int *number = (const int[]){SIGHUP, SIGINT, SIGQUIT, SIGTERM, 0}; *number;
         number++) {
        struct sigaction action;
        if (sigaction(*number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, *number);
    }
    sigprocmask(SIG_BLOCK, &held, &before);
    int result = send_options(target, options);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return result;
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
        !S_ISREG(status.st_mode) || status.st_size < (off_t)SHORT_LABEL_BYTES)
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
