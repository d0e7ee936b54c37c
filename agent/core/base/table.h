/* uthash, drawing on an arena. A function that adds or deletes needs a `struct arena *arena` in
 * scope. An add that finds the arena full leaves the item's `hh.tbl` NULL. */
#pragma once

#include "core/base/arena.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, bytes, hash) ((hash) = (unsigned)XXH3_64bits(key, bytes))
#define uthash_malloc(bytes) arena_alloc(arena, bytes)
#define uthash_free(block, bytes) arena_free(arena, block)
#include <uthash.h>
