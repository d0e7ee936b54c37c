/* Runs programs in the scratch folder, with pipes for their standard streams. They and their
 * children are killed when the test ends. For a variable, begin the command with "env". */
#pragma once

#include "support/values.h"

#include <stdbool.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    const char *command;
    bool ended;
    int status; /* once ended: the exit code, or 128 plus the signal */

    /* All that it has written so far. Until it has ended, any wait may move these. */
    char *out;
    char *err;
    size_t out_bytes;
    size_t err_bytes;
};

struct process *process_start(args_t command);

/* Passes over lines of stdout until one contains `part`, and returns it without its newline. The
 * next wait goes on from there. Fails if the stream ends first. */
const char *process_wait_line(struct process *process, const char *part);
const char *process_wait_error_line(struct process *process, const char *part);

void process_send_line(struct process *process, const char *line);
bool process_is_running(struct process *process);

/* Each closes its input, waits for its end and returns it. */
struct process *process_finish(struct process *process);
struct process *process_succeed(struct process *process); /* the status must be 0 */
struct process *process_kill(struct process *process, int signal_number);

/* The command, its status and its latest output, for the message of an assertion. */
const char *process_describe(const struct process *process);

/* Start and finish in one step. run_ok needs status 0, and returns stdout. */
struct process *run(args_t command);
const char *run_ok(args_t command);

/* Reads what any process has written, waiting this long for it. Every wait here calls it. */
void processes_collect_output(int timeout_ms);
