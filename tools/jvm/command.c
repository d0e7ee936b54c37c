#include "jvm/command.h"

#include "cli/message.h"
#include "core/base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define STATUS_NOT_RUNNABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

/* Returns the child, or -1 with errno set. execvp, unlike posix_spawnp, also runs a script that
 * has no #! line. */
static pid_t start(char *const *command, const sigset_t *mask)
{
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return -1;
    pid_t child = fork();
    int error = errno;
    if (child == 0) {
        sigprocmask(SIG_SETMASK, mask, NULL);
        execvp(command[0], command);
        _exit(write(report[1], &errno, sizeof errno) > 0 ? STATUS_NOT_FOUND : EXIT_FAILURE);
    }
    close(report[1]);
    if (read(report[0], &error, sizeof error) > 0) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(report[0]);
    errno = error;
    return child;
}

/* Reaps the children that have ended. True if the command was among them. */
static bool reap(pid_t child, struct ending *ending)
{
    bool ended = false;
    int status;
    pid_t reaped;
    while ((reaped = waitpid(-1, &status, WNOHANG)) > 0) {
        if (reaped != child)
            continue;
        ended = true;
        ending->status =
            WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNAL_BASE + WTERMSIG(status);
    }
    ending->left_running = reaped == 0;
    return ended;
}

static struct ending supervise(pid_t child, const sigset_t *signals)
{
    struct ending ending = {.ran = true};
    for (;;) {
        siginfo_t sent;
        int number = sigwaitinfo(signals, &sent);
        if (number == SIGCHLD && reap(child, &ending))
            return ending;
        /* A terminal has sent its keys' signals to the command too. */
        bool by_key = (number == SIGINT || number == SIGQUIT) && sent.si_code == SI_KERNEL;
        if (number > 0 && number != SIGCHLD && !by_key)
            kill(child, number);
    }
}

struct ending command_run(char *const *command)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that we learn of the processes it leaves */

    struct ending ending = {0};
    pid_t child = start(command, &before);
    if (child > 0) {
        ending = supervise(child, &signals);
    } else {
        ending.status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_RUNNABLE;
        complain("cannot run %s: %s", command[0], strerror(errno));
    }
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue; /* those were meant for the command */
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ending;
}
