/* A map from numbers to values, for the tables that each thread's life passes through. Its keys are
 * in the table itself, so a look-up touches no other entry's memory, however many there are.
 * It belongs to one thread at a time. Zeroed, it is empty. */
#pragma once

#include "core/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* 0 if the key is not there. */
uintptr_t map_get(const struct map *map, uint64_t key);
/* `value` is not 0. False, with nothing changed, if the arena is full. */
bool map_set(struct map *map, struct arena *arena, uint64_t key, uintptr_t value);
/* False if the key was not there. */
bool map_remove(struct map *map, uint64_t key);
void map_clear(struct map *map, struct arena *arena);
