/* Gives ids to an incident's texts, frames and stacks, and sends each definition before its first
 * use. Past the end of a table the id is 0, and that is counted. */
#pragma once

#include "core/base/map.h"
#include "incident/stacks.h"
#include "read/trace.h"

/* Zeroed but for the first two fields, it is empty. */
struct definitions {
    struct arena *arena;
    struct event_sink sink;
    struct map texts, frames, stacks, roles;
    uint64_t unnamed;
};

void definitions_send(const struct definitions *definitions, const void *message, uint64_t time_us);

/* Looks the key up. True if it is new and has been given an id below `end`, to be defined. */
bool definitions_number(struct definitions *definitions, struct map *ids, uint64_t key,
                        uint32_t end, uint32_t *id);

/* Each takes NULL, and gives 0 for it. */
uint32_t define_text(struct definitions *definitions, const char *value);
uint32_t define_stack(struct definitions *definitions, const struct stack *frames);
/* Every field of `role` but its id is set. */
uint32_t define_role(struct definitions *definitions, pb_role role);
