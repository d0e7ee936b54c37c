#include "core/limits/reader.h"

#include <string.h>

#define MEMORY_WINDOW_US 250000U
/* A long count takes at most one part in so many of a core. */
#define PACE_WHEN_CHANGED 200U
#define PACE_WHEN_STILL 200000U

struct entry *reader_add(struct limits_reader *reader, uint32_t type, uint64_t used, uint64_t max)
{
    if (max == NO_LIMIT || reader->entry_count == MAX_BUDGETS)
        return NULL;
    struct entry *entry = &reader->entries[reader->entry_count++];
    entry->is = (pb_budget)PB_INIT(BUDGET);
    entry->is.type = type;
    entry->is.used = used;
    entry->is.max = max;
    if (reader->full)
        memset(entry->tally, 0, sizeof *entry->tally);
    return entry;
}

struct entry *reader_find(struct limits_reader *reader, uint32_t type)
{
    for (size_t i = 0; i < reader->entry_count; i++)
        if (reader->entries[i].is.type == type)
            return &reader->entries[i];
    return NULL;
}

uint64_t recent_rise(struct recent *recent, uint64_t value, uint64_t now_us, uint64_t window_us)
{
    if (!recent->newer_us || now_us - recent->newer_us >= window_us)
        *recent = (struct recent){.older = recent->newer, .newer = value, .newer_us = now_us};
    return value > recent->older ? value - recent->older : 0;
}

void reader_note_growth(struct limits_reader *reader, struct entry *entry, struct recent *recent)
{
    if (!entry)
        return;
    if (!recent->newer_us)
        recent->newer = entry->is.used; /* what is there at first has not risen */
    entry->is.rise = recent_rise(recent, entry->is.used, reader->now_us, MEMORY_WINDOW_US);
    entry->is.thread_bytes = reader->resident.each_bytes;
}

bool pace_allows(const struct pace *pace, uint64_t now_us, bool changed)
{
    return now_us - pace->last_us >=
           pace->cost_us * (changed ? PACE_WHEN_CHANGED : PACE_WHEN_STILL);
}
