#include "core/base/clock.h"
#include "core/limits/budget.h"
#include "core/limits/reader.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define MEMORY_WINDOW_US 250000U
/* The memory of a thread is learnt from this many at a time. More than a huge page or two for each
 * is the heap's growth. */
#define LEARNING_THREADS 8U
#define MAX_THREAD_BYTES (4U << 20)
/* A long count takes at most one part in so many of a core. */
#define PACE_WHEN_CHANGED 200U
#define PACE_WHEN_STILL 200000U

struct limits_reader *limits_open(struct arena *arena, const char *root, pid_t pid)
{
    struct limits_reader *reader = arena_alloc(arena, sizeof *reader);
    if (!reader || !(reader->procfs.root = arena_strdup(arena, root)))
        return NULL;
    struct tally *tallies = arena_alloc(arena, MAX_BUDGETS * sizeof *tallies);
    if (!tallies)
        return NULL;
    for (size_t i = 0; i < MAX_BUDGETS; i++)
        reader->slots[i].tally = &tallies[i];
    if (pid)
        snprintf(reader->process, sizeof reader->process, "/proc/%d", pid);
    else
        snprintf(reader->process, sizeof reader->process, "/proc/self");
    return reader;
}

struct slot *reader_add(struct limits_reader *reader, uint32_t type, uint64_t used, uint64_t max)
{
    if (max == NO_LIMIT || reader->slot_count == MAX_BUDGETS)
        return NULL;
    struct slot *slot = &reader->slots[reader->slot_count++];
    slot->is = (pb_budget)PB_INIT(BUDGET);
    slot->is.type = type;
    slot->is.used = used;
    slot->is.max = max;
    if (reader->full)
        memset(slot->tally, 0, sizeof *slot->tally);
    return slot;
}

struct slot *reader_find(struct limits_reader *reader, uint32_t type)
{
    for (size_t i = 0; i < reader->slot_count; i++)
        if (reader->slots[i].is.type == type)
            return &reader->slots[i];
    return NULL;
}

uint64_t trend_rise(struct trend *trend, uint64_t value, uint64_t now_us, uint64_t window_us)
{
    if (!trend->newer_us || now_us - trend->newer_us >= window_us)
        *trend = (struct trend){.older = trend->newer, .newer = value, .newer_us = now_us};
    return value > trend->older ? value - trend->older : 0;
}

void reader_note_growth(struct limits_reader *reader, struct slot *slot, struct trend *trend)
{
    if (!slot)
        return;
    if (!trend->newer_us)
        trend->newer = slot->is.used; /* what is there at first has not risen */
    slot->is.rise = trend_rise(trend, slot->is.used, reader->now_us, MEMORY_WINDOW_US);
    slot->is.thread_bytes = reader->resident.each_bytes;
}

static void learn_thread_bytes(struct limits_reader *reader)
{
    const struct process_status *status = &reader->status;
    uint64_t added = saturating_sub(status->threads, reader->resident.threads);
    if (added && added < LEARNING_THREADS)
        return;
    if (added && reader->resident.threads > LEARNING_THREADS) /* the JVM's own came with a heap */
        reader->resident.each_bytes =
            MIN(saturating_sub(status->unreclaimable_bytes, reader->resident.bytes) / added,
                MAX_THREAD_BYTES);
    reader->resident.threads = status->threads;
    reader->resident.bytes = status->unreclaimable_bytes;
}

bool pace_allows(const struct pace *pace, uint64_t now_us, bool changed)
{
    return now_us - pace->last_us >=
           pace->cost_us * (changed ? PACE_WHEN_CHANGED : PACE_WHEN_STILL);
}

static void publish(struct limits_reader *reader)
{
    for (struct slot *slot = reader->slots; slot < reader->slots + reader->slot_count; slot++) {
        if (reader->full)
            tally_publish(slot->tally, &slot->is);
        if (&slot->is != reader->limits.container)
            reader->list[reader->limits.n_budget++] = &slot->is;
    }
}

const pb_limits *limits_read(struct limits_reader *reader, enum limits_detail detail)
{
    reader->now_us = clock_us(CLOCK_MONOTONIC);
    reader->full = detail == LIMITS_FULL;
    reader->limits = (pb_limits)PB_INIT(LIMITS);
    reader->limits.budget = reader->list;
    reader->slot_count = 0;
    if (!parse_status(procfs_read(&reader->procfs, reader->process, "status"), &reader->status))
        return &reader->limits;

    learn_thread_bytes(reader);
    /* The counters come first, while they are still as they were at a failure. */
    survey_surroundings(reader);
    read_process_limits(reader);
    read_machine_limits(reader);
    read_cgroup_limits(reader);
    count_processes(reader);
    count_mappings(reader);
    publish(reader);
    return &reader->limits;
}
