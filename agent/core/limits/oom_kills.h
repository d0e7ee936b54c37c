/* Reads and compares the kernel's counts of the processes that it has killed for lack of memory. */
#pragma once

#include "core/format/oom.h"
#include "core/limits/limits.h"

/* A machine's count rises for any container's kill, so it speaks only for one that was this full.
 */
#define OOM_BRINK_PERCENT 90

/* The counts now, for the machine and for the cgroup of `memory`, which may be NULL or come from
 * a trace. The reader must have made a reading. */
struct oom_counts oom_counts_read(struct limits_reader *reader, const pb_budget *memory);

/* The fate of a JVM that is gone, from the counts at its last sample and those now. `prompt` says
 * that only seconds lie between the two. */
enum fate oom_counts_judge(const struct oom_counts *then, const struct oom_counts *now,
                           bool prompt);
