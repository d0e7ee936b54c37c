/* Why threads ran out, or will. docs/report.md defines each. */
#pragma once

#include <stdbool.h>

enum cause {
    CAUSE_NONE,
    CAUSE_LEAK,
    CAUSE_POOL_GROWTH,
    CAUSE_LIMIT_TOO_LOW,
    CAUSE_UNKNOWN,
    /* These lie outside this JVM's threads. */
    CAUSE_OTHER_PROCESSES,
    CAUSE_ZOMBIES,
    CAUSE_MAPPINGS,
    CAUSE_ENVIRONMENT,
};

/* Whether threads keep coming from the culprit. */
static inline bool cause_is_growth(enum cause cause)
{
    return cause == CAUSE_LEAK || cause == CAUSE_POOL_GROWTH;
}
