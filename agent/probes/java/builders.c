#include "probes/java/builders.h"

#include "core/base/arena.h"
#include "core/base/clock.h"
#include "stacks/intern.h"

#include <stdatomic.h>

#define SETS 8192
#define WAYS 4
#define BUILDERS 4096

/* An executor's hash is in the high half, and its stack in the low. */
static _Alignas(64) _Atomic uint64_t executors[SETS][WAYS];
static _Atomic uint32_t built_ms[SETS][WAYS];

/* How many executors a stack has built. The count only ranks stacks, so a lost update is no harm.
 */
static struct builder {
    _Atomic uint32_t stack, count;
} builders[BUILDERS];

static uint32_t count_of_stack(uint32_t stack)
{
    const struct builder *builder = &builders[stack % BUILDERS];
    return builder->stack == stack ? builder->count : UINT32_MAX;
}

static void count_one_more(uint32_t stack)
{
    struct builder *builder = &builders[stack % BUILDERS];
    uint32_t count = builder->count;
    if (builder->stack != stack) {
        builder->stack = stack;
        count = 0;
    }
    atomic_store_explicit(&builder->count, count + (count < UINT32_MAX), memory_order_relaxed);
}

/* Nothing says which executors are dead. The stack that has built the most gives way, so that
 * millions of throwaway executors do not push out the few that a service built as it started. */
void builders_note(uint32_t executor_hash, uint32_t stack)
{
    count_one_more(stack);
    _Atomic uint64_t *set = executors[executor_hash % SETS];
    size_t victim = 0;
    uint32_t victim_count = 0;
    for (size_t way = 0; way < WAYS; way++) {
        uint64_t entry = set[way];
        if (!entry || entry >> 32 == executor_hash) {
            if (entry && (uint32_t)entry != stack)
                stack = 0; /* two executors share the hash, and either line could be wrong */
            victim = way;
            break;
        }
        uint32_t count = count_of_stack((uint32_t)entry);
        if (count > victim_count) {
            victim = way;
            victim_count = count;
        }
    }
    built_ms[executor_hash % SETS][victim] = (uint32_t)(clock_now_ns() / NS_PER_MS);
    set[victim] = (uint64_t)executor_hash << 32 | stack;
}

struct building builders_find(uint32_t executor_hash)
{
    for (size_t way = 0; way < WAYS; way++) {
        uint64_t entry = executors[executor_hash % SETS][way];
        if (entry >> 32 == executor_hash && intern_keep_stack((uint32_t)entry))
            return (struct building){(uint32_t)entry, built_ms[executor_hash % SETS][way]};
    }
    return (struct building){0};
}

void builders_keep_stacks(void)
{
    for (size_t i = 0; i < COUNT_OF(builders); i++)
        intern_keep_stack(builders[i].stack);
}
