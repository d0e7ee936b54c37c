#include "jvm/jattach.h"

#include "core/base/text.h"
#include "jvm/installed.h"
#include "jvm/view.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 60
#define POLLS_A_SECOND 10
#define RESPONSE "JVM response code = "
#define RETURN_CODE "return code: "

/* Returns 0 or an errno. Both of the child's outputs go to `*output`. */
static int spawn(char *const *command, pid_t *child, int *output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    int error = posix_spawnp(child, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    *output = ends[0];
    return error;
}

/* Why there is no point in waiting for an answer, or NULL. */
static const char *reason_to_abandon(const struct target *target)
{
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGHUP) || sigismember(&pending, SIGINT) ||
        sigismember(&pending, SIGQUIT) || sigismember(&pending, SIGTERM))
        return "interrupted; it may yet carry out the request";
    char root[64];
    snprintf(root, sizeof root, "%s/root", target->proc);
    return access(root, F_OK) != 0 && errno == ENOENT ? "it has ended" : NULL;
}

/* False if the child did not finish, and was killed. */
static bool collect(const struct target *target, pid_t child, int output, char *buffer,
                    size_t capacity)
{
    struct pollfd readable = {.fd = output, .events = POLLIN};
    size_t length = 0;
    ssize_t count = 1;
    for (int silences = 0; count > 0 && silences < PATIENCE_SECONDS * POLLS_A_SECOND;) {
        if (poll(&readable, 1, 1000 / POLLS_A_SECOND) > 0) {
            count = read(output, buffer + length, capacity - 1 - length);
            length += count > 0 ? (size_t)count : 0;
        } else if (reason_to_abandon(target)) {
            break;
        } else {
            silences++;
        }
    }
    buffer[length] = '\0';
    close(output);
    if (count > 0)
        kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return count <= 0;
}

static void add_as_one_line(struct text *text, char *lines)
{
    char *rest;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        text_add(text, " %s", line);
}

/* The JVM's response is a line with its own status, then the agent's result, which JDK 9 and later
 * introduce, or else a message. */
static void interpret(char *output, struct answer *answer, struct text *text)
{
    char *response = strstr(output, RESPONSE);
    if (!response) {
        text_add(text, "jattach says:");
        add_as_one_line(text, output);
        return;
    }
    char *rest;
    long status = strtol(response + strlen(RESPONSE), &rest, 10);
    rest += strspn(rest, "\n");
    char *result =
        strncmp(rest, RETURN_CODE, strlen(RETURN_CODE)) ? rest : rest + strlen(RETURN_CODE);
    answer->outcome =
        status == 0 && isdigit((unsigned char)result[*result == '-']) ? ANSWERED : NOT_LOADED;
    answer->result = (int)strtol(result, NULL, 10);
    text_add(text, "it would not load the agent%s", *rest ? ":" : "");
    add_as_one_line(text, rest);
}

static bool may_enter_namespaces(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &header, sets) == 0 &&
           sets[0].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

/* jattach enters the JVM's mount namespace if it may, and then trusts the /proc that it finds to
 * be the JVM's. In a chroot it is not, so it is told where the JVM's /tmp is. */
static void point_to_tmp(const struct target *target)
{
    char path[PATH_MAX + 16];
    if (!shares_mounts(target) && may_enter_namespaces())
        snprintf(path, sizeof path, "%s/tmp", target->root);
    else
        snprintf(path, sizeof path, "%s/root/tmp", target->proc);
    setenv("JATTACH_PATH", path, true);
}

void jattach_load(const struct target *target, const char *library, const char *options,
                  struct answer *answer)
{
    point_to_tmp(target);
    *answer = (struct answer){.outcome = UNREACHED};
    struct text text = text_over(answer->text, sizeof answer->text);
    char number[16];
    snprintf(number, sizeof number, "%d", target->pid);
    char bundled[PATH_MAX];
    const char *program =
        installed_path("../libexec/threadtrace/jattach", bundled) ? bundled : "jattach";
    const char *const command[] = {program, number, "load", library, "true", options, NULL};
    pid_t child = 0;
    int output = -1;
    char printed[8192];
    int error = spawn((char *const *)command, &child, &output);
    if (error == ENOENT)
        text_add(&text, "jattach is not on PATH (on Debian, apt-get install jattach)");
    else if (error)
        text_add(&text, "cannot run jattach: %s", strerror(error));
    else if (!collect(target, child, output, printed, sizeof printed))
        text_add(&text, "it did not answer in %d s, and may yet carry out the request",
                 PATIENCE_SECONDS);
    else
        interpret(printed, answer, &text);
    const char *reason = answer->outcome == ANSWERED ? NULL : reason_to_abandon(target);
    if (reason) {
        answer->outcome = ABANDONED;
        snprintf(answer->text, sizeof answer->text, "%s", reason);
    }
}
