#include "core/base/map.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#define KEYS 3000

/* Ids that follow each other, addresses of stacks, and the ends of the range. */
static uint64_t key_at(size_t index)
{
    const uint64_t number = index / 3;
    const uint64_t keys[] = {number, 0x7f0000000000 + number * 0x101000, UINT64_MAX - number};
    return keys[index % 3];
}

Test(map, agrees_with_an_array_through_random_changes)
{
    struct arena *arena = arena_create(1U << 20);
    struct map map = {0};
    uintptr_t expected[KEYS] = {0};
    size_t count = 0;
    unsigned seed = 1;
    for (uintptr_t change = 1; change < 400000; change++) {
        size_t index = (size_t)rand_r(&seed) % (change < 100000 ? 70 : KEYS);
        bool present = expected[index] != 0;
        bool set = rand_r(&seed) % 5 < 3;
        bool result =
            set ? map_set(&map, arena, key_at(index), change) : map_remove(&map, key_at(index));
        expected[index] = set ? change : 0;
        count = count - present + set;
        if (result != (set || present) || map.count != count)
            cr_assert_fail("change %zu went wrong", (size_t)change);
    }
    for (size_t i = 0; i < KEYS; i++)
        cr_assert_eq(map_get(&map, key_at(i)), expected[i]);
    map_clear(&map, arena);
    cr_assert_eq(map_get(&map, key_at(0)), 0);
    arena_destroy(arena);
}

Test(map, keeps_what_it_has_when_the_arena_is_full)
{
    struct arena *arena = arena_create(16U << 10);
    struct map map = {0};
    uint64_t refused = 0;
    while (map_set(&map, arena, refused, refused + 1))
        refused++;
    cr_assert_gt(refused, 100);
    cr_assert_eq(map.count, refused);
    for (uint64_t key = 0; key <= refused; key++)
        cr_assert_eq(map_get(&map, key), key < refused ? key + 1 : 0);
    arena_destroy(arena);
}
