#include "core/base/arena.h"
#include "support/harness.h"

#include <sys/resource.h>

#define MIB (1UL << 20)

static size_t fill(struct arena *arena, size_t block_bytes)
{
    size_t bytes = 0;
    while (arena_alloc(arena, block_bytes))
        bytes += block_bytes;
    return bytes;
}

Test(arena, it_grows_to_its_bound_and_again_after_a_reset)
{
    struct arena *arena = arena_create(30 * MIB);
    for (int round = 0; round < 2; round++, arena_reset(arena)) {
        cr_assert(arena_alloc(arena, 9 * MIB));
        size_t bytes = 9 * MIB + fill(arena, 1000);
        cr_assert(bytes > 27 * MIB && bytes < 30 * MIB, "%zu", bytes);
    }
    arena_destroy(arena);
}

Test(arena, once_reserved_it_needs_no_more_address_space)
{
    struct arena *arena = arena_create(30 * MIB);
    cr_assert(arena_reserve(arena));
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, before.rlim_max});
    size_t bytes = fill(arena, 1000);
    setrlimit(RLIMIT_AS, &before);
    cr_assert_gt(bytes, 27 * MIB);
}

Test(arena, once_full_it_gives_out_freed_blocks_of_a_larger_size)
{
    struct arena *arena = arena_create(MIB);
    void *large = arena_alloc(arena, 4000);
    fill(arena, 100);
    arena_free(arena, large);
    cr_assert_eq(arena_alloc(arena, 100), large);
}
