/* libunwind would hold a pipe for checking addresses, and go on using its numbers after the
 * application had closed and reused them. The agent checks addresses for it, so it needs none. */
#include "probes/native/hooks.h"

#include <errno.h>
#include <unistd.h>

static int refuse_pipe(const int ends[2], int flags)
{
    (void)ends, (void)flags;
    errno = EMFILE;
    return -1;
}

struct hook no_pipe_hook = {.symbol = "pipe2", .variants = {refuse_pipe}, .next = {pipe2}};
