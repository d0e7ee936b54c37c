#include "core/limits/mapping_tally.h"

#include <string.h>

#define MALLOC_ARENA_BYTES (64U << 20)
#define KERNEL_ADDRESS (1ULL << 63) /* [vsyscall] is listed but not counted */

static uint64_t bytes_of(const struct mapping *mapping)
{
    return mapping->end - mapping->start;
}

/* The same for the files of one store, such as logs/topic-7/0042.index. */
static uint64_t family_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash : path;
    const char *dot = strrchr(name, '.');
    uint64_t key = 0;
    for (const char *at = path; *at; at++)
        if ((at < name || (dot && at >= dot)) && (*at < '0' || *at > '9'))
            key = key * 131 + (unsigned char)*at;
    return key;
}

static uint64_t amount_held(const pb_budget *budget, const struct mapping *mapping)
{
    switch (budget_resource(budget)) {
    case RESOURCE_MAPPINGS:
        return 1;
    case RESOURCE_ADDRESS_SPACE:
        return bytes_of(mapping);
    case RESOURCE_PRIVATE_MEMORY:
        return mapping->writable && !mapping->shared ? bytes_of(mapping) : 0;
    default:
        return 0;
    }
}

static void tally_mapping(struct mapping_tally *scan, const struct mapping *mapping,
                          Threadtrace__Holder__Type type)
{
    struct share share = {.type = type};
    if (type == HOLDER(FILES)) {
        share.name = mapping->path;
        share.key = family_of(mapping->path);
    }
    for (size_t i = 0; i < scan->budget_count; i++) {
        share.amount = amount_held(scan->budgets[i], mapping);
        tally_add(scan->tallies[i], &share);
    }
}

static void tally_held(struct mapping_tally *scan)
{
    if (scan->held.end)
        tally_mapping(scan, &scan->held, scan->holds_stack ? HOLDER(STACKS) : HOLDER(ANONYMOUS));
    scan->held = (struct mapping){0};
}

/* An arena of glibc's is an aligned 64 MiB, of which the start is writable. The kernel may have
 * joined that to a stack or a small mapping below it. Above a large one, it is a heap's end. */
static bool ends_an_arena(const struct mapping_tally *scan, const struct mapping *high)
{
    const struct mapping *low = &scan->held;
    uint64_t start = high->end - MALLOC_ARENA_BYTES;
    return low->end == high->start && low->writable && high->anonymous && !high->readable &&
           start % MALLOC_ARENA_BYTES == 0 && low->start <= start && start < low->end &&
           (scan->holds_stack || start - low->start < MALLOC_ARENA_BYTES);
}

static void tally_arena(struct mapping_tally *scan, const struct mapping *high)
{
    struct mapping low = scan->held;
    low.start = scan->held.end = high->end - MALLOC_ARENA_BYTES;
    if (bytes_of(&scan->held))
        tally_held(scan);
    scan->held = (struct mapping){0};
    tally_mapping(scan, &low, HOLDER(MALLOC_ARENAS));
    tally_mapping(scan, high, HOLDER(MALLOC_ARENAS));
}

static void classify(struct mapping_tally *scan, const struct mapping *mapping)
{
    if (ends_an_arena(scan, mapping)) {
        tally_arena(scan, mapping);
        return;
    }
    bool is_stack = mappings_are_a_stack(&scan->held, mapping);
    scan->holds_stack |= is_stack; /* its guard */
    tally_held(scan);
    scan->holds_stack = is_stack;
    if (mapping->anonymous)
        scan->held = *mapping;
    else
        tally_mapping(scan, mapping, HOLDER(FILES));
}

void mapping_tally_line(struct mapping_tally *scan, const char *line)
{
    struct mapping mapping;
    if (!parse_mapping(line, &mapping) || mapping.start >= KERNEL_ADDRESS)
        return;
    scan->count++;
    if (scan->budget_count)
        classify(scan, &mapping);
}

void mapping_tally_end(struct mapping_tally *scan)
{
    tally_held(scan);
}
