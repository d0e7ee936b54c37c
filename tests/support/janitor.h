/* Cleans up after a test from a process of its own, so that a crash or a kill leaves nothing. */
#pragma once

#include <sys/types.h>

/* Has this line of shell run when the test is over, after those given later. */
void janitor_defer(const char *line);

/* A process group whose members are killed before any deferred line runs. */
pid_t janitor_group(void);
