#include "support/janitor.h"

#include "support/values.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t janitor;
static pid_t test;
static pid_t group;
static int chores_fd;

static pid_t start_group_leader(const char *script, int input_fd)
{
    pid_t pid = fork();
    if (pid == 0) {
        setpgid(0, 0);
        dup2(input_fd, STDIN_FILENO);
        execl("/bin/sh", "sh", "-c", script, NULL);
        _exit(127);
    }
    cr_assert_gt(pid, 0);
    setpgid(pid, pid);
    return pid;
}

static void wait_for_janitor(void)
{
    if (getpid() != test)
        return;
    close(chores_fd);
    waitpid(janitor, NULL, 0);
    while (waitpid(-group, NULL, 0) > 0)
        continue;
}

/* The janitor acts when its input ends, which the kernel sees to if the test cannot. */
static void hire_janitor(void)
{
    if (janitor)
        return;
    int ends[2];
    cr_assert_eq(pipe2(ends, O_CLOEXEC), 0);
    /* The leader lives until it is killed, so the group's id cannot pass to a stranger. */
    group = start_group_leader("exec sleep infinity", ends[0]);
    janitor = start_group_leader(
        format("chores=$(tac); kill -s KILL -- -%d; eval \"$chores\"", group), ends[0]);
    close(ends[0]);
    chores_fd = ends[1];
    test = getpid();
    cr_assert_eq(atexit(wait_for_janitor), 0);
}

void janitor_defer(const char *line)
{
    hire_janitor();
    cr_assert_gt(dprintf(chores_fd, "%s\n", line), 0);
}

pid_t janitor_group(void)
{
    hire_janitor();
    return group;
}
