#include "stacks/memo.h"

#include "stacks/intern.h"

#include <stdatomic.h>

#define MEMO_SETS 2048
#define MEMO_WAYS 4
#define ID_MASK 0xffffffffULL

/* From a hash to a stack's id, which takes the place of the hash's last bits. Halves of two
 * entries match no hash, so readers and writers need no order. It may forget. */
static _Alignas(64) struct memo {
    _Atomic uint64_t low, high;
} memos[MEMO_SETS][MEMO_WAYS];
static atomic_uint evictions;

uint32_t memo_recall(XXH128_hash_t hash)
{
    struct memo *set = memos[hash.low64 % MEMO_SETS];
    for (size_t way = 0; way < MEMO_WAYS; way++) {
        uint64_t high = atomic_load_explicit(&set[way].high, memory_order_acquire);
        if ((high ^ hash.high64) <= ID_MASK &&
            atomic_load_explicit(&set[way].low, memory_order_relaxed) == hash.low64 &&
            intern_keep_stack((uint32_t)high))
            return (uint32_t)high;
    }
    return 0;
}

void memo_remember(XXH128_hash_t hash, uint32_t id)
{
    struct memo *set = memos[hash.low64 % MEMO_SETS];
    size_t way = 0;
    while (way < MEMO_WAYS && set[way].high && set[way].low != hash.low64)
        way++;
    struct memo *memo = &set[way < MEMO_WAYS ? way : evictions++ % MEMO_WAYS];
    memo->low = hash.low64;
    memo->high = (hash.high64 & ~ID_MASK) | id;
}
