/* Resident memory refuses no thread: the kernel kills the JVM instead, and the trace just stops. So
 * does that of a JVM that runs on, or is killed by hand, with its container full of heap. */
#include "core/verdict/limit.h"

#include <sys/param.h>

/* The limits are sampled at least this often. */
#define LATELY_US 10000000U

uint64_t limit_thread_memory(const struct limit_verdict *verdict)
{
    return MIN(verdict->stacks.resident_bytes, verdict->limits->resident_bytes) +
           verdict->limits->threads * KERNEL_BYTES_PER_THREAD;
}

bool limit_is_a_concern(const struct limit_verdict *verdict, const pb_budget *budget)
{
    return budget_resource(budget) != RESOURCE_RESIDENT_MEMORY ||
           limit_thread_memory(verdict) >= budget->used / 4 ||
           (verdict->candidates & limit_bit(budget->type));
}

static bool threads_were_filling(const struct limit_verdict *verdict, const pb_budget *memory)
{
    const struct model *model = verdict->model;
    return model->threads && model->threads->prev->is.start_us + LATELY_US >= model->now_us &&
           limit_thread_memory(verdict) >= memory->used / 8;
}

const pb_budget *limit_find_oom_kill(struct limit_verdict *verdict)
{
    const pb_budget *memory = limits_fullest_memory(verdict->limits);
    enum fate fate = verdict->model->fate;
    if (!memory || fate == FATE_RUNNING || fate == FATE_OTHER_DEATH)
        return NULL;
    if (fate == FATE_OOM_KILLED) {
        verdict->death = DEATH_OOM_COUNTED;
        return memory;
    }
    /* Carry the last sample on to the end of the trace. */
    uint64_t started = saturating_sub(verdict->model->live, verdict->limits->threads);
    uint64_t added = started * budget_thread_cost(memory, 0);
    uint64_t left = saturating_sub(budget_left(memory), added);
    if (left > MAX(memory->max / 5, memory->rise) ||
        saturating_sub(left, 2 * memory->rise) > memory->max / 25)
        return NULL;
    uint64_t growth = added + memory->rise;
    if (threads_were_filling(verdict, memory) && growth &&
        (left / 4 <= growth || left <= memory->max / 100)) {
        verdict->death = DEATH_OOM_FORESEEN;
        return memory;
    }
    verdict->candidates |= limit_bit(memory->type);
    return NULL;
}
