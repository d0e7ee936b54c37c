#pragma once

#include "cli/message.h"
#include "core/base/map.h"

/* As map_set, but it ends the tool if the arena is full. */
static inline void map_put(struct map *map, struct arena *arena, uint64_t key, uintptr_t value)
{
    allocated(map_set(map, arena, key, value) ? map : NULL);
}
