/* What a site's threads were doing when they were sampled: idle, or stuck, and where. */
#include "core/sites/internal.h"
#include "core/sites/known.h"

/* JVMTI's thread state bits, most telling first. */
static const struct {
    uint32_t bit;
    const char *doing;
} states[] = {
    {0x400, "blocked on a lock"},
    {0x40, "sleeping"},
    {STATE_WAITING, "waiting"},
    {0x400000, "in native code or I/O"},
};

static bool is_idle(const struct sites *sites, const struct thread *thread)
{
    const pb_stack *stack = model_stack(sites->model, thread->is.stack);
    bool on_queue = false;
    bool only_plumbing = true;
    for (size_t i = 0; i < stack->n_frame; i++) {
        uint32_t frame = stack->frame[i];
        enum sign sign = sign_of(sites->model, frame);
        if (sign == SIGN_IDLE)
            return true;
        if (sign == SIGN_TASK)
            return false;
        on_queue |= sign == SIGN_QUEUE;
        only_plumbing &= code_owner(sites->code, frame) <= OWNER_PLUMBING;
    }
    /* A Timer's or a library's worker waits on a monitor, with no queue to show for it. */
    bool only_waits = only_plumbing && stack->n_frame && (thread->is.state & STATE_WAITING);
    return (on_queue || only_waits) && !stack->truncated;
}

static const char *doing_of(const struct thread *thread)
{
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (thread->is.state & states[i].bit)
            return states[i].doing;
    return "running";
}

static uint32_t frame_of(const struct sites *sites, const struct thread *thread)
{
    return code_best_frame(sites->code, thread->is.stack, OWNER_USER);
}

static bool is_busy(const struct sites *sites, const struct thread *thread)
{
    return thread->is.state && !is_idle(sites, thread);
}

/* A majority vote finds the commonest place in one pass; a second counts who is there. */
void activity_summarise(const struct sites *sites, struct site *site)
{
    struct activity *activity = &site->activity;
    size_t lead = 0;
    for (size_t i = 0; i < site->live; i++) {
        const struct thread *thread = site->threads[i];
        activity->sampled += thread->is.state != 0;
        if (!is_busy(sites, thread)) {
            activity->idle += thread->is.state != 0;
            continue;
        }
        if (!lead) {
            activity->example = thread;
            activity->frame = frame_of(sites, thread);
            activity->doing = doing_of(thread);
        }
        lead = frame_of(sites, thread) == activity->frame ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; activity->example && i < site->live; i++)
        activity->alike += is_busy(sites, site->threads[i]) &&
                           frame_of(sites, site->threads[i]) == activity->frame;
}
