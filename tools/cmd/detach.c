/* `detach`: stops tracing a JVM, which runs on. */
#include "cli/message.h"
#include "cli/verb.h"
#include "jvm/attach.h"
#include <poll.h>
#include <stdio.h>

#define WRITER_THREAD_NAME "threadtrace"
#define WRITER_EXIT_POLLS 100
#define POLL_MS 5

/* The agent answers once the file is finished. The kernel may list its thread a moment longer. */
static void await_writer_exit(const struct target *target)
{
    for (int i = 0; i < WRITER_EXIT_POLLS && target_has_thread(target, WRITER_THREAD_NAME); i++)
        poll(NULL, 0, POLL_MS);
}

static int run(const struct arguments *arguments)
{
    struct target target;
    if (!target_find(arguments->operands[0], &target))
        return EXIT_FAILURE;
    char path[PATH_MAX];
    bool has_file = attach_find_trace(&target, path);
    int result = ATTACH_NOT_TRACING;
    if (has_file || target_has_thread(&target, WRITER_THREAD_NAME))
        result = attach_is_safe(&target, false) ? attach_send(&target, OPTIONS_DETACH) : -1;
    if (result == ATTACH_NOT_TRACING)
        return complain("JVM %d is not being traced", target.pid);
    if (result != ATTACH_DONE)
        return result < 0 ? EXIT_FAILURE
                          : complain("the agent in JVM %d could not finish its trace; the disk may "
                                     "have stalled",
                                     target.pid);
    await_writer_exit(&target);
    if (has_file)
        attach_print_trace(&target, "Stopped tracing", path);
    else
        printf("Stopped tracing JVM %d.\n", target.pid);
    return EXIT_SUCCESS;
}

const struct verb detach_verb = {
    .name = "detach",
    .operands = "PID",
    .summary = "Stop tracing a JVM and finish its trace",
    .details = "The agent's thread ends. Its library stays loaded, and attaching again works.\n",
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
