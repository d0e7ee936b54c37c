/* Whether a JVM has room for more threads. One whose attach listener cannot start dies of it. */
#pragma once

#include "cli/target.h"

#include <stdint.h>

struct need {
    /* Without a listener to start, only the agent's threads need room. If they fail, the JVM lives.
     */
    bool starts_listener;
    bool loads_agent; /* for the first time, which takes memory */
    uint64_t stack_bytes;
};

/* On false it has explained why not. */
bool room_suffices(const struct target *target, const struct need *need);
