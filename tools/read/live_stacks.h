/* Finds the stack of each thread of another process, without stopping it. */
#pragma once

#include "core/base/arena.h"
#include "core/limits/tasks.h"

struct stack_range {
    uint64_t address, bytes;
    bool is_java; /* it has the JVM's guard pages, and not the C library's */
};

struct live_stacks;

/* `process` is "/proc/PID". Its memory comes from `arena`. */
struct live_stacks *live_stacks_open(struct arena *arena, const char *process);
void live_stacks_close(struct live_stacks *stacks);

/* The kernel shows a thread's stack pointer only while it sleeps, and only to someone who could
 * debug it. Otherwise this takes the stacks in turn, so that totals are about right, and returns
 * false. */
bool live_stacks_find(struct live_stacks *stacks, uint32_t tid, struct stack_range *range);
bool live_stacks_measure(const struct live_stacks *stacks, const struct stack_range *range,
                         struct stack_pages *pages);
