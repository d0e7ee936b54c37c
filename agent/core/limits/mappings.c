/* The process's mappings: how many there are, and what holds them by kind and by file. */
#include "core/limits/reader.h"

#include <string.h>

#define PAGE_BYTES 4096U
#define MALLOC_ARENA_BYTES (64U << 20)
#define KERNEL_ADDRESS (1ULL << 63) /* [vsyscall] is listed but not counted */

struct scan {
    struct limits_reader *reader;
    uint64_t count;
    struct mapping held; /* an anonymous mapping, whose kind may depend on the next */
};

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

static void tally_mapping(struct limits_reader *reader, const struct mapping *mapping,
                          Threadtrace__Holder__Type type)
{
    struct share share = {.type = type};
    if (type == HOLDER(FILES)) {
        share.name = mapping->path;
        share.key = family_of(mapping->path);
    }
    for (size_t i = 0; i < reader->entry_count; i++) {
        share.amount = amount_held(&reader->entries[i].is, mapping);
        tally_add(reader->entries[i].tally, &share);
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

static void classify(struct scan *scan, const struct mapping *mapping)
{
    struct mapping held = scan->held;
    scan->held = (struct mapping){0};
    if (held.end) {
        Threadtrace__Holder__Type type = kind_of_pair(&held, mapping);
        tally_mapping(scan->reader, &held, type);
        if (type != HOLDER(ANONYMOUS)) {
            tally_mapping(scan->reader, mapping, type);
            return;
        }
    }
    if (!mapping->anonymous)
        tally_mapping(scan->reader, mapping, HOLDER(FILES));
    else
        scan->held = *mapping;
}

static void visit_mapping(void *context, char *line)
{
    struct scan *scan = context;
    struct mapping mapping;
    if (!parse_mapping(line, &mapping) || mapping.start >= KERNEL_ADDRESS)
        return;
    scan->count++;
    if (scan->reader->full)
        classify(scan, &mapping);
}

static void scan_mappings(struct limits_reader *reader)
{
    struct scan scan = {.reader = reader};
    if (!procfs_each_line(&reader->procfs, reader->process, "maps", visit_mapping, &scan))
        return;
    if (scan.held.end)
        tally_mapping(reader, &scan.held, HOLDER(ANONYMOUS));
    reader->mappings.pace = (struct pace){.last_us = reader->now_us, .cost_us = scan.count};
    reader->mappings.count = scan.count;
    reader->mappings.threads = reader->status.threads;
    reader->mappings.size_bytes = reader->status.size_bytes;
}

/* Between scans the count follows the threads. The address space is free to read, and bounds how
 * many other mappings can have been made. */
void count_mappings(struct limits_reader *reader)
{
    uint64_t max = procfs_number(&reader->procfs, "/proc/sys/vm", "max_map_count", NO_LIMIT);
    struct entry *entry = reader_add(reader, BUDGET(MAX_MAP_COUNT), 0, max);
    uint64_t pages = distance(reader->status.size_bytes, reader->mappings.size_bytes) / PAGE_BYTES;
    if (reader->full || pace_allows(&reader->mappings.pace, reader->now_us, pages > max / 16))
        scan_mappings(reader);
    if (entry && !reader->mappings.count)
        reader->entry_count--; /* another user's process */
    else if (entry)
        entry->is.used =
            saturating_sub(reader->mappings.count + MAPPINGS_PER_THREAD * reader->status.threads,
                           MAPPINGS_PER_THREAD * reader->mappings.threads);
}
