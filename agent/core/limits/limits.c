#include "core/base/clock.h"

#include "core/limits/reader.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* The memory of a thread is learnt from this many at a time. More than a huge page or two for each
 * is the heap's growth. */
#define LEARNING_THREADS 8U
#define MAX_THREAD_BYTES (4U << 20)

struct limits_reader *limits_open(struct arena *arena, const char *root, pid_t pid)
{
    struct limits_reader *reader = arena_alloc(arena, sizeof *reader);
    if (!reader || !(reader->procfs.root = arena_strdup(arena, root)))
        return NULL;
    struct tally *tallies = arena_alloc(arena, MAX_BUDGETS * sizeof *tallies);
    if (!tallies)
        return NULL;
    for (size_t i = 0; i < MAX_BUDGETS; i++)
        reader->entries[i].tally = &tallies[i];
    if (pid)
        snprintf(reader->process, sizeof reader->process, "/proc/%d", pid);
    else
        snprintf(reader->process, sizeof reader->process, "/proc/self");
    return reader;
}

void limits_assume(struct limits_reader *reader, uint32_t max_tasks, bool learnt)
{
    if (learnt && reader->assumed.max_tasks && !reader->assumed.learnt)
        return;
    reader->assumed.max_tasks = max_tasks;
    reader->assumed.learnt = learnt;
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

static void publish(struct limits_reader *reader)
{
    for (struct entry *entry = reader->entries; entry < reader->entries + reader->entry_count;
         entry++) {
        if (reader->full)
            tally_publish(entry->tally, &entry->is);
        if (&entry->is != reader->limits.container)
            reader->list[reader->limits.n_budget++] = &entry->is;
    }
}

const pb_limits *limits_read(struct limits_reader *reader, enum limits_detail detail)
{
    reader->now_us = clock_us(CLOCK_MONOTONIC);
    reader->full = detail == LIMITS_FULL;
    reader->limits = (pb_limits)PB_INIT(LIMITS);
    reader->limits.budget = reader->list;
    reader->entry_count = 0;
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
