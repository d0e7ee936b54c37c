/* Why threads ran out, or will. docs/report.md defines each. */
#pragma once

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
