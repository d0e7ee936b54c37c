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

/* An arena of glibc's is an aligned 64 MiB, of which the start is writable. */
static Threadtrace__Holder__Type kind_of_pair(const struct mapping *low, const struct mapping *high)
{
    if (low->end != high->start || !high->anonymous)
        return HOLDER(ANONYMOUS);
    if (mappings_are_a_stack(low, high))
        return HOLDER(STACKS);
    if (low->writable && !high->readable && low->start % MALLOC_ARENA_BYTES == 0 &&
        high->end - low->start == MALLOC_ARENA_BYTES)
        return HOLDER(MALLOC_ARENAS);
    return HOLDER(ANONYMOUS);
}

static void classify(struct mapping_tally *scan, const struct mapping *mapping)
{
    struct mapping held = scan->held;
    scan->held = (struct mapping){0};
    if (held.end) {
        Threadtrace__Holder__Type type = kind_of_pair(&held, mapping);
        tally_mapping(scan, &held, type);
        if (type != HOLDER(ANONYMOUS)) {
            tally_mapping(scan, mapping, type);
            return;
        }
    }
    if (!mapping->anonymous)
        tally_mapping(scan, mapping, HOLDER(FILES));
    else
        scan->held = *mapping;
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
    if (scan->held.end)
        tally_mapping(scan, &scan->held, HOLDER(ANONYMOUS));
}
