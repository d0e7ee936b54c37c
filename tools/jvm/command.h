/* Runs a user's command as if the tool were not between them. */
#pragma once

#include <stdbool.h>

struct ending {
    int status; /* as a shell gives it: 128 plus a signal, 126 or 127 if it did not run */
    bool ran;
    bool left_running; /* some process that it started is still there */
};

/* Passes signals on to the command until it ends. Complains if it cannot be run. */
struct ending command_run(char *const *command);
