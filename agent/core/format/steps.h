/* Converts between single steps and the columns of a Steps message. */
#pragma once

#include "core/format/schema.h"

#include <stdbool.h>

enum {
    THREAD_FOUND = 1, /* its creation was not seen, so it has no stacks */
    THREAD_OLDER = 2, /* it was there before tracing began */
    THREAD_JOINABLE = 4,
};

/* In a sample's state: some of JVMTI's bits, and one beside them. */
#define STATE_UNTIMED_WAIT 0x10U
#define STATE_SLEEPING 0x40U
#define STATE_WAITING 0x80U
#define STATE_POOL_SHUT_DOWN 0x10000000U

/* Only the fields that the schema names for the type are meaningful. */
struct step {
    uint64_t time_us, tid, kind, flags, parent_tid, origin, pthread;
    uint64_t stack_address, stack_bytes, asked_bytes, guard_bytes, latency_us;
    uint64_t java_id, java_thread, role, pool, cpu_us, unjoined, state, stack, tasks, built_ms;
    const char *name;
    uint8_t type;
};

#define STEP_COLUMNS 22
#define STEPS_MAX 512
#define STEPS_NAME_BYTES (4 * MAX_NAME_BYTES)

/* Zeroed, it is empty. */
struct steps_builder {
    size_t count, name_count, name_bytes;
    struct step_column {
        uint64_t previous;
        size_t count, changed; /* values after `changed` only repeat, and are left out */
    } columns[STEP_COLUMNS];
    uint8_t types[STEPS_MAX];
    int64_t deltas[STEP_COLUMNS][STEPS_MAX + 8]; /* a page apart, all would share one cache set */
    char *names[STEPS_MAX];
    char name_pool[STEPS_NAME_BYTES];
};

/* Returns false when the builder has no room for another step. */
bool steps_add(struct steps_builder *builder, const struct step *step);
/* Empties the builder. The message points into it, and is good until the next add. */
pb_steps steps_take(struct steps_builder *builder);

struct steps_cursor {
    struct step step;
    const pb_steps *steps;
    size_t next, next_name;
    struct {
        const int64_t *next, *end;
    } columns[STEP_COLUMNS];
};

void steps_open(struct steps_cursor *cursor, const pb_steps *steps);
/* The next step, good until the next call, or NULL after the last. */
const struct step *steps_next(struct steps_cursor *cursor);
