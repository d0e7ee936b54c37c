#include "incident/definitions.h"

#include "incident/maps.h"

void definitions_send(const struct definitions *definitions, const void *message, uint64_t time_us)
{
    pb_event event = event_of(message, time_us);
    definitions->sink.take(definitions->sink.context, &event);
}

bool definitions_number(struct definitions *definitions, struct map *ids, uint64_t key,
                        uint32_t end, uint32_t *id)
{
    *id = (uint32_t)map_get(ids, key);
    if (*id)
        return false;
    if (ids->count + 1 >= end) {
        definitions->unnamed++;
        return false;
    }
    *id = (uint32_t)ids->count + 1;
    map_put(ids, definitions->arena, key, *id);
    return true;
}

uint32_t define_text(struct definitions *definitions, const char *value)
{
    pb_text text = PB_INIT(TEXT);
    text.value = (char *)value;
    if (value &&
        definitions_number(definitions, &definitions->texts, (uintptr_t)value, MAX_TEXTS, &text.id))
        definitions_send(definitions, &text, 0);
    return text.id;
}

static uint32_t define_frame(struct definitions *definitions, const struct frame *parts)
{
    pb_frame frame = PB_INIT(FRAME);
    if (!definitions_number(definitions, &definitions->frames, (uintptr_t)parts, MAX_FRAMES,
                            &frame.id))
        return frame.id;
    frame.class_name = define_text(definitions, parts->class_name);
    frame.method = define_text(definitions, parts->method);
    frame.file = define_text(definitions, parts->file);
    frame.line = parts->line;
    definitions_send(definitions, &frame, 0);
    return frame.id;
}

uint32_t define_stack(struct definitions *definitions, const struct stack *frames)
{
    pb_stack stack = PB_INIT(STACK);
    if (!frames || !definitions_number(definitions, &definitions->stacks, (uintptr_t)frames,
                                       MAX_STACKS, &stack.id))
        return stack.id;
    uint32_t ids[MAX_DEPTH];
    for (size_t i = 0; i < frames->depth; i++)
        ids[i] = define_frame(definitions, frames->frames[i]);
    stack.frame = ids;
    stack.n_frame = frames->depth;
    stack.truncated = frames->truncated != 0;
    definitions_send(definitions, &stack, 0);
    return stack.id;
}

uint32_t define_role(struct definitions *definitions, pb_role role)
{
    uint64_t key = (uint64_t)role.pool_class << 44 | (uint64_t)role.class_name << 24 |
                   (role.priority & 0xff) << 1 | !!role.daemon;
    if (definitions_number(definitions, &definitions->roles, key, MAX_ROLES, &role.id))
        definitions_send(definitions, &role, 0);
    return role.id;
}
