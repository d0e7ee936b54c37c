#include "core/base/map.h"

#define FIRST_CAPACITY 64
/* Thread ids are given out in order, so neighbours are kept in one cache line. */
#define NEIGHBOURS 4

struct map_entry {
    uint64_t key;
    uintptr_t value; /* 0 in a free entry */
};

static size_t home_of(const struct map *map, uint64_t key)
{
    uint64_t hash = key / NEIGHBOURS * 0x9e3779b97f4a7c15U >> (__builtin_clzl(map->capacity) + 1);
    return hash ^ key % NEIGHBOURS;
}

static size_t after(const struct map *map, size_t index)
{
    return (index + 1) & (map->capacity - 1);
}

/* The key's entry, or the free one where it would go. */
static struct map_entry *entry_for(const struct map *map, uint64_t key)
{
    size_t index = home_of(map, key);
    while (map->entries[index].value && map->entries[index].key != key)
        index = after(map, index);
    return &map->entries[index];
}

uintptr_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? entry_for(map, key)->value : 0;
}

static bool grow(struct map *map, struct arena *arena)
{
    struct map larger = {NULL, map->count, map->capacity ? 2 * map->capacity : FIRST_CAPACITY};
    larger.entries = arena_alloc(arena, larger.capacity * sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            *entry_for(&larger, map->entries[i].key) = map->entries[i];
    arena_free(arena, map->entries);
    *map = larger;
    return true;
}

bool map_set(struct map *map, struct arena *arena, uint64_t key, uintptr_t value)
{
    if (map->count >= map->capacity / 3 * 2 && !grow(map, arena))
        return false;
    struct map_entry *entry = entry_for(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
    return true;
}

bool map_remove(struct map *map, uint64_t key)
{
    struct map_entry *gap = map->count ? entry_for(map, key) : NULL;
    if (!gap || !gap->value)
        return false;
    /* A later entry moves back into the gap, unless that would put it before its home. */
    size_t at = (size_t)(gap - map->entries);
    for (size_t distance = 1; map->entries[at = after(map, at)].value; distance++) {
        if (((at - home_of(map, map->entries[at].key)) & (map->capacity - 1)) < distance)
            continue;
        *gap = map->entries[at];
        gap = &map->entries[at];
        distance = 0;
    }
    gap->value = 0;
    map->count--;
    return true;
}

void map_clear(struct map *map, struct arena *arena)
{
    arena_free(arena, map->entries);
    *map = (struct map){0};
}
