#include "record/numbers.h"

static struct number *find(struct number *map, uint64_t key)
{
    struct number *number;
    HASH_FIND(hh, map, &key, sizeof key, number);
    return number;
}

uint32_t numbers_get(struct number *map, uint64_t key)
{
    const struct number *number = find(map, key);
    return number ? number->value : 0;
}

void numbers_set(struct arena *arena, struct number **map, uint64_t key, uint32_t value)
{
    struct number *number = find(*map, key);
    if (!number && (number = arena_alloc(arena, sizeof *number))) {
        number->key = key;
        HASH_ADD(hh, *map, key, sizeof key, number);
    }
    if (number)
        number->value = value;
}

bool numbers_remove(struct arena *arena, struct number **map, uint64_t key)
{
    struct number *number = find(*map, key);
    if (!number)
        return false;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the map
    HASH_DEL(*map, number);
    arena_free(arena, number);
    return true;
}

void numbers_trim(struct arena *arena, struct number **map, size_t count)
{
    while (HASH_COUNT(*map) > count)
        numbers_remove(arena, map, (*map)->key);
}
