/* The process's mappings, against vm.max_map_count. */
#include "core/limits/mapping_tally.h"
#include "core/limits/reader.h"

#define PAGE_BYTES 4096U

static void visit_mapping(void *context, char *line)
{
    mapping_tally_line(context, line);
}

static void scan_mappings(struct limits_reader *reader)
{
    struct mapping_tally scan = {.budget_count = reader->full ? reader->entry_count : 0};
    for (size_t i = 0; i < scan.budget_count; i++) {
        scan.budgets[i] = &reader->entries[i].is;
        scan.tallies[i] = reader->entries[i].tally;
    }
    if (!procfs_each_line(&reader->procfs, reader->process, "maps", visit_mapping, &scan))
        return;
    mapping_tally_end(&scan);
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
