#include "support/harness.h"

#include <signal.h>

Test(process, gives_status_and_both_streams)
{
    struct process *shell = run(ARGS("sh", "-c", "echo out; echo err >&2; exit 3"));
    cr_assert_eq(shell->status, 3);
    cr_assert_str_eq(shell->out, "out\n");
    cr_assert_str_eq(shell->err, "err\n");
}

Test(process, collects_more_output_than_a_pipe_holds)
{
    cr_assert_eq(run(ARGS("head", "-c", "5000000", "/dev/zero"))->out_bytes, 5000000);
}

Test(process, waits_for_each_line_once)
{
    struct process *cat = process_start(ARGS("cat"));
    process_send_line(cat, "step 1\nnoise\nstep 2");
    cr_assert_str_eq(process_wait_line(cat, "step"), "step 1");
    cr_assert_str_eq(process_wait_line(cat, "step"), "step 2");
    kill(cat->pid, SIGKILL);
    wait_until(!process_is_running(cat));
    cr_assert_eq(cat->status, 128 + SIGKILL);
}
