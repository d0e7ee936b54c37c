/* uthash, drawing on an arena. A function that adds or deletes needs a `struct arena *arena` in
 * scope. An add that finds the arena full leaves the item's `hh.tbl` NULL. */
#pragma once

#include "core/base/arena.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline unsigned table_hash(const void *key, size_t bytes)
{
    uint64_t number = 0;
    if (bytes > sizeof number)
        return (unsigned)XXH3_64bits(key, bytes);
    memcpy(&number, key, bytes);
    return (unsigned)((number ^ number >> 32) * 0x9e3779b97f4a7c15U >> 32);
}

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, bytes, hash) ((hash) = table_hash(key, bytes))
#define uthash_malloc(bytes) arena_alloc(arena, bytes)
#define uthash_free(block, bytes) arena_free(arena, block)
#include <uthash.h>
