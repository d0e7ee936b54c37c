#include "support/process.h"

#include "support/check.h"
#include "support/janitor.h"
#include "support/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_OPEN_STREAMS = 512,
    PIPE_BYTES = 1 << 20,
    DESCRIBED_BYTES = 4000
};

struct stream {
    int fd; /* -1 once it has ended */
    FILE *memory;
    char **text;
    size_t *size_bytes;
    size_t passed_bytes; /* where the next wait for a line begins */
};

struct child {
    struct process process;
    int input_fd;
    struct stream out;
    struct stream err;
};

static struct stream *open_streams[MAX_OPEN_STREAMS];
static size_t open_count;

static void stream_open(struct stream *stream, int fd, char **text, size_t *size_bytes)
{
    cr_assert_lt(open_count, MAX_OPEN_STREAMS, "too many processes at once");
    *stream = (struct stream){fd, open_memstream(text, size_bytes), text, size_bytes, 0};
    fflush(stream->memory);
    fcntl(fd, F_SETFL, O_NONBLOCK);
    /* Room to write while the test is busy with something else. */
    fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    open_streams[open_count++] = stream;
}

/* Takes at most a pipeful, so that an endless writer cannot hold off a time-out. */
static void stream_read(struct stream *stream)
{
    static char block[PIPE_BYTES];
    ssize_t got = read(stream->fd, block, sizeof block);
    if (got > 0) {
        fwrite(block, 1, (size_t)got, stream->memory);
        fflush(stream->memory);
    } else if (got == 0) {
        close(stream->fd);
        stream->fd = -1;
    }
}

void processes_collect_output(int timeout_ms)
{
    struct pollfd polls[MAX_OPEN_STREAMS];
    for (size_t i = 0; i < open_count; i++)
        polls[i] = (struct pollfd){.fd = open_streams[i]->fd, .events = POLLIN};
    poll(polls, open_count, timeout_ms);
    for (size_t i = open_count; i-- > 0;) {
        stream_read(open_streams[i]);
        if (open_streams[i]->fd < 0)
            open_streams[i] = open_streams[--open_count];
    }
}

static _Noreturn void become(args_t command, const int fds[3], pid_t group, const char *folder)
{
    for (int fd = 0; fd < 3; fd++) {
        dup2(fds[fd], fd);
        fchmod(fd, 0666); /* so that another user can open /dev/stdin and the like */
    }
    closefrom(3);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    unsetenv("JAVA_TOOL_OPTIONS");
    unsetenv("_JAVA_OPTIONS");
    unsetenv("JDK_JAVA_OPTIONS");
    if (setpgid(0, group) == 0 && chdir(folder) == 0)
        execvp(command[0], (char *const *)command);
    perror(command[0]);
    _exit(127);
}

struct process *process_start(args_t command)
{
    const char *folder = scratch_folder();
    pid_t group = janitor_group();
    int in[2] = {0};
    int out[2] = {0};
    int err[2] = {0};
    cr_assert(!pipe2(in, O_CLOEXEC) && !pipe2(out, O_CLOEXEC) && !pipe2(err, O_CLOEXEC));
    pid_t pid = fork();
    if (pid == 0)
        become(command, (int[]){in[0], out[1], err[1]}, group, folder);
    cr_assert_gt(pid, 0, "fork: %s", strerror(errno));
    close(in[0]);
    close(out[1]);
    close(err[1]);

    struct child *child = keep(calloc(1, sizeof *child));
    struct process *process = &child->process;
    process->pid = pid;
    process->command = args_text(command);
    child->input_fd = in[1];
    stream_open(&child->out, out[0], &process->out, &process->out_bytes);
    stream_open(&child->err, err[0], &process->err, &process->err_bytes);
    return process;
}

static const char *tail(const char *text, size_t size_bytes)
{
    return size_bytes > DESCRIBED_BYTES ? text + size_bytes - DESCRIBED_BYTES : text;
}

const char *process_describe(const struct process *process)
{
    return format("%s\n%s\n--- stdout\n%s\n--- stderr\n%s", process->command,
                  process->ended ? format("ended with %d", process->status) : "is running",
                  tail(process->out, process->out_bytes), tail(process->err, process->err_bytes));
}

static void wait_for_news(struct process *process, double began_seconds, const char *what)
{
    if (seconds_now() - began_seconds > PATIENCE_SECONDS)
        cr_assert_fail("gave up waiting for %s of %s", what, process_describe(process));
    const struct child *child = (struct child *)process;
    processes_collect_output(child->out.fd < 0 && child->err.fd < 0 ? 1 : 20);
}

static const char *stream_find_line(struct stream *stream, const char *part)
{
    for (;;) {
        const char *line = *stream->text + stream->passed_bytes;
        const char *end = memchr(line, '\n', *stream->size_bytes - stream->passed_bytes);
        if (!end)
            return NULL;
        size_t length = (size_t)(end - line);
        stream->passed_bytes += length + 1;
        if (memmem(line, length, part, strlen(part)))
            return keep(strndup(line, length));
    }
}

static const char *wait_line(struct process *process, struct stream *stream, const char *part)
{
    const char *what = format("the line \"%s\"", part);
    for (double began = seconds_now();; wait_for_news(process, began, what)) {
        const char *line = stream_find_line(stream, part);
        if (line)
            return line;
        if (stream->fd < 0)
            cr_assert_fail("%s never came from %s", what,
                           process_describe(process_finish(process)));
    }
}

const char *process_wait_line(struct process *process, const char *part)
{
    return wait_line(process, &((struct child *)process)->out, part);
}

const char *process_wait_error_line(struct process *process, const char *part)
{
    return wait_line(process, &((struct child *)process)->err, part);
}

void process_send_line(struct process *process, const char *line)
{
    signal(SIGPIPE, SIG_IGN);
    if (dprintf(((struct child *)process)->input_fd, "%s\n", line) < 0)
        cr_assert_fail("cannot send \"%s\" to %s", line, process_describe(process_finish(process)));
}

bool process_is_running(struct process *process)
{
    int status;
    if (!process->ended && waitpid(process->pid, &status, WNOHANG) == process->pid) {
        process->ended = true;
        process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    processes_collect_output(0);
    return !process->ended;
}

struct process *process_finish(struct process *process)
{
    struct child *child = (struct child *)process;
    if (child->input_fd >= 0)
        close(child->input_fd);
    child->input_fd = -1;
    for (double began = seconds_now(); process_is_running(process);)
        wait_for_news(process, began, "the end");
    return process;
}

struct process *process_succeed(struct process *process)
{
    cr_assert_eq(process_finish(process)->status, 0, "%s", process_describe(process));
    return process;
}

struct process *process_kill(struct process *process, int signal_number)
{
    if (!process->ended)
        kill(process->pid, signal_number);
    return process_finish(process);
}

struct process *run(args_t command)
{
    return process_finish(process_start(command));
}

const char *run_ok(args_t command)
{
    return process_succeed(process_start(command))->out;
}
