#include "core/format/references.h"

#include "core/base/arena.h"

const uint32_t id_limits[] = {[ID_TEXT] = MAX_TEXTS,
                              [ID_FRAME] = MAX_FRAMES,
                              [ID_STACK] = MAX_STACKS,
                              [ID_ROLE] = MAX_ROLES,
                              [ID_ORIGIN] = MAX_ORIGINS};

struct id_field {
    const ProtobufCMessageDescriptor *message;
    size_t offset;
    enum id_table table;
};

#define FIELD(type, field, table)                                                                  \
    {                                                                                              \
        &threadtrace__##type##__descriptor, offsetof(pb_##type, field), ID_##table                 \
    }

static const struct id_field own_ids[] = {
    FIELD(text, id, TEXT), FIELD(frame, id, FRAME),   FIELD(stack, id, STACK),
    FIELD(role, id, ROLE), FIELD(origin, id, ORIGIN),
};

static const struct id_field references[] = {
    FIELD(frame, class_name, TEXT),     FIELD(frame, method, TEXT),
    FIELD(frame, file, TEXT),           FIELD(frame, source, TEXT),
    FIELD(frame, library, TEXT),        FIELD(frame, build_id, TEXT),
    FIELD(role, class_name, TEXT),      FIELD(role, group, TEXT),
    FIELD(role, pool_class, TEXT),      FIELD(origin, routine, FRAME),
    FIELD(origin, native_stack, STACK), FIELD(origin, java_stack, STACK),
    FIELD(origin, built_stack, STACK),  FIELD(origin, parent, ORIGIN),
    FIELD(thread, origin, ORIGIN),      FIELD(thread, role, ROLE),
    FIELD(thread, stack, STACK),        FIELD(failure, origin, ORIGIN),
};

/* NULL if the message is of another type. */
static uint32_t *id_in(const ProtobufCMessage *message, const struct id_field *field)
{
    return message && message->descriptor == field->message
               ? (uint32_t *)((char *)message + field->offset)
               : NULL;
}

void references_each(const void *message, reference_visitor *visit, void *context)
{
    const pb_stack *stack = message;
    if (id_in(message, &own_ids[ID_STACK]))
        for (size_t i = 0; i < stack->n_frame; i++)
            if (stack->frame[i])
                visit(context, ID_FRAME, &stack->frame[i]);
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        uint32_t *id = id_in(message, &references[i]);
        if (id && *id)
            visit(context, references[i].table, id);
    }
}

enum id_table definition_table(const void *message, uint32_t **id)
{
    for (size_t i = 0; i < COUNT_OF(own_ids); i++)
        if ((*id = id_in(message, &own_ids[i])))
            return own_ids[i].table;
    return ID_TABLES;
}

bool sweep_keeps(const pb_sweep *sweep, enum id_table table, uint32_t id)
{
    return table < sweep->n_kept && id / 8 < sweep->kept[table].len &&
           sweep->kept[table].data[id / 8] >> id % 8 & 1;
}
