/* Runs `jattach PID load`, and reads what it prints. Its exit status cannot tell a library that
 * did not load from one that did. */
#pragma once

#include "cli/target.h"

struct answer {
    enum {
        ANSWERED,   /* Agent_OnAttach returned `result` */
        NOT_LOADED, /* the JVM would not load the library; `text` says why */
        UNREACHED,  /* likewise */
        ABANDONED,  /* the JVM ended, or a signal that the caller blocks is pending */
    } outcome;
    int result;
    char text[1024];
};

void jattach_load(const struct target *target, const char *library, const char *options,
                  struct answer *answer);
