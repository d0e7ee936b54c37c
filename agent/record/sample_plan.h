/* Decides when to sample what the Java threads are doing. A sample costs the JVM a safepoint, so it
 * is taken when the threads have grown, and then ever more rarely. Only the writer calls it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Zero it to begin. */
struct sample_plan {
    uint64_t due_ns, gap_ns;
    uint32_t due_at_live;
};

/* If this is true, the plan takes it that the samples are taken. */
bool sample_plan_due(struct sample_plan *plan, uint32_t live, uint64_t now_ns);
