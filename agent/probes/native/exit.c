/* Only for musl, whose exit handlers are not told the status. */
#include "probes/common/ending.h"
#include "probes/native/hooks.h"

#include <stdlib.h>

static void on_exit_call(int status)
{
    ending_note_status(status);
    exit(status);
}

struct hook exit_hook = {.symbol = "exit", .variants = {on_exit_call}, .next = {exit}};
