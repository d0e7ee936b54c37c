/* The flags of a running JVM that bear on attaching, learnt without asking it. */
#pragma once

#include "cli/target.h"

#include <stdint.h>

struct flags {
    bool attach_disabled;
    bool has_counters;    /* it publishes hsperfdata, so a JVM was really created */
    uint64_t stack_bytes; /* of a Java thread, such as the attach listener */
};

struct flags flags_of(const struct target *target);
