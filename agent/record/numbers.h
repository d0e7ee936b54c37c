/* A map from 64-bit to 32-bit numbers, in an arena. NULL is an empty one. */
#pragma once

#include "core/base/table.h"

#include <stdbool.h>

struct number {
    uint64_t key;
    uint32_t value;
    UT_hash_handle hh;
};

/* 0 if the key is not there. */
uint32_t numbers_get(struct number *map, uint64_t key);
/* Does nothing if the arena is full. */
void numbers_set(struct arena *arena, struct number **map, uint64_t key, uint32_t value);
/* False if the key was not there. */
bool numbers_remove(struct arena *arena, struct number **map, uint64_t key);
/* Removes the oldest entries until no more than `count` are left. */
void numbers_trim(struct arena *arena, struct number **map, size_t count);
