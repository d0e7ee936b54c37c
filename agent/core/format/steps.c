#include "core/format/steps.h"

#include "core/base/arena.h"

#include <string.h>

/* In the order of the fields of struct step. */
// clang-format off
#define COLUMNS(X)                                                                                 \
    X(time_us) X(tid) X(kind) X(flags) X(parent_tid) X(origin) X(pthread) X(stack_address)         \
    X(stack_bytes) X(asked_bytes) X(guard_bytes) X(latency_us) X(java_id) X(java_thread) X(role)   \
    X(pool) X(cpu_us) X(unjoined) X(state) X(stack) X(tasks) X(built_ms)
// clang-format on

#define INDEX(field) (offsetof(struct step, field) / sizeof(uint64_t))
#define HAS(field) (1U << INDEX(field))
#define ALWAYS (HAS(time_us) | HAS(tid))

_Static_assert(INDEX(name) == STEP_COLUMNS, "each numeric field of a step is a column");

static const uint32_t columns_of[] = {
    [STEP(START)] = ALWAYS | HAS(kind) | HAS(flags) | HAS(parent_tid) | HAS(origin) | HAS(pthread) |
                    HAS(stack_address) | HAS(stack_bytes) | HAS(asked_bytes) | HAS(guard_bytes) |
                    HAS(latency_us),
    [STEP(BIND)] = ALWAYS | HAS(java_id) | HAS(java_thread) | HAS(role) | HAS(pool) |
                   HAS(built_ms) | HAS(name),
    [STEP(END)] = ALWAYS | HAS(cpu_us) | HAS(unjoined),
    [STEP(UNBIND)] = ALWAYS,
    [STEP(RENAME)] = ALWAYS | HAS(kind) | HAS(name),
    [STEP(ACTIVITY)] = ALWAYS | HAS(state) | HAS(stack) | HAS(tasks),
    [STEP(CPU)] = ALWAYS | HAS(cpu_us),
    [STEP(JOIN)] = ALWAYS | HAS(pthread),
};

static void add_value(struct steps_builder *builder, size_t index, uint64_t value)
{
    struct step_column *column = &builder->columns[index];
    builder->deltas[index][column->count++] = (int64_t)(value - column->previous);
    if (value != column->previous)
        column->changed = column->count;
    column->previous = value;
}

bool steps_add(struct steps_builder *builder, const struct step *step)
{
    uint32_t columns = columns_of[step->type];
    builder->types[builder->count++] = step->type;
#define ADD(field)                                                                                 \
    if (columns & HAS(field))                                                                      \
        add_value(builder, INDEX(field), step->field);
    COLUMNS(ADD)
    if (columns & HAS(name)) {
        size_t length = strnlen(step->name, MAX_NAME_BYTES - 1);
        char *name = memcpy(builder->name_pool + builder->name_bytes, step->name, length);
        name[length] = '\0';
        builder->names[builder->name_count++] = name;
        builder->name_bytes += length + 1;
    }
    return builder->count < STEPS_MAX && builder->name_bytes + MAX_NAME_BYTES <= STEPS_NAME_BYTES;
}

pb_steps steps_take(struct steps_builder *builder)
{
    pb_steps steps = PB_INIT(STEPS);
    steps.type = (ProtobufCBinaryData){builder->count, builder->types};
    steps.n_name = builder->name_count;
    steps.name = builder->names;
#define TAKE(field)                                                                                \
    steps.n_##field = builder->columns[INDEX(field)].changed;                                      \
    steps.field = builder->deltas[INDEX(field)];
    COLUMNS(TAKE)
    memset(builder, 0, offsetof(struct steps_builder, types));
    return steps;
}

void steps_open(struct steps_cursor *cursor, const pb_steps *steps)
{
    *cursor = (struct steps_cursor){.step.name = "", .steps = steps};
#define OPEN(field)                                                                                \
    if (steps->n_##field) {                                                                        \
        cursor->columns[INDEX(field)].next = steps->field;                                         \
        cursor->columns[INDEX(field)].end = steps->field + steps->n_##field;                       \
    }
    COLUMNS(OPEN)
}

const struct step *steps_next(struct steps_cursor *cursor)
{
    const pb_steps *steps = cursor->steps;
    struct step *step = &cursor->step;
    if (cursor->next == steps->type.len || steps->type.data[cursor->next] >= COUNT_OF(columns_of))
        return NULL;
    step->type = steps->type.data[cursor->next++];
    uint32_t columns = columns_of[step->type];
#define READ(field)                                                                                \
    if ((columns & HAS(field)) &&                                                                  \
        cursor->columns[INDEX(field)].next != cursor->columns[INDEX(field)].end)                   \
        step->field += (uint64_t)*cursor->columns[INDEX(field)].next++;
    COLUMNS(READ)
    if (columns & HAS(name))
        step->name = cursor->next_name < steps->n_name ? steps->name[cursor->next_name++] : "";
    return step;
}
