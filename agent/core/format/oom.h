/* What tells whether the kernel killed a JVM for lack of memory, which leaves no record in the JVM
 * itself. A trace's label holds it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The kernel's counts of such kills, at one moment. All is 0 if they were not read. */
struct __attribute__((packed)) oom_counts {
    uint64_t boot_id;   /* a hash; the counts start again at each boot */
    uint64_t cgroup_id; /* the inode of the cgroup whose memory is fullest, or 0 */
    uint32_t machine_kills, cgroup_kills;
    uint8_t percent; /* of that memory was in use */
};

/* What became of a JVM whose trace has no Exit. */
enum fate {
    FATE_UNKNOWN,
    FATE_RUNNING,
    FATE_OOM_KILLED,
    FATE_OTHER_DEATH,
};
