/* What a site's threads were doing when they were sampled: idle, or stuck, and where. */
#include "core/sites/internal.h"

#include <stdlib.h>

static bool is_idle(const struct sites *sites, const struct thread *thread)
{
    const pb_stack *stack = model_stack(sites->model, thread->is.stack);
    bool on_queue = false;
    bool only_plumbing = true;
    for (size_t i = 0; i < stack->n_frame; i++) {
        uint32_t frame = stack->frame[i];
        enum sign sign = sign_of(sites->model, frame);
        if (sign == SIGN_IDLE || (sign == SIGN_WORKER && only_plumbing))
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

/* A pool's worker gets on by finishing tasks. Where those are not counted, running at all will do.
 * Either must have been seen in the later half of its life. */
static bool gets_on(const struct sites *sites, const pb_thread *is)
{
    /* One look cannot tell a long sleep from a short one. */
    bool is_just_asleep = sites->model->source->type != SOURCE(TRACE) &&
                          is->state & STATE_SLEEPING && is->ran_us >= sites->time_us;
    uint64_t seen_us = is->tasks || !is->pool || is->runs < 2 ? is->used_us : is->ran_us;
    return is_just_asleep || (seen_us && seen_us > is->start_us / 2 + sites->time_us / 2);
}

static bool reads_socket(const struct model *model, uint32_t stack_id)
{
    const pb_stack *stack = model_stack(model, stack_id);
    size_t depth = sign_depth(model, stack_id, SIGN_SOCKET_READ);
    for (size_t i = depth; depth && i < stack->n_frame; i++)
        if (contains_any(model_text(model, model_frame(model, stack->frame[i])->class_name),
                         client_marks))
            return false;
    return depth;
}

static uint64_t key_of_spot(const struct sites *sites, const struct thread *thread)
{
    const pb_stack *stack = model_stack(sites->model, thread->is.stack);
    uint32_t line = code_best_frame(sites->code, thread->is.stack);
    uint64_t key = 0;
    for (size_t i = 0; i < stack->n_frame && (!i || stack->frame[i - 1] != line); i++)
        if (code_owner(sites->code, stack->frame[i]) > OWNER_PLUMBING ||
            (i + 1 < stack->n_frame && stack->frame[i + 1] == line))
            key = code_hash_line(sites->model, stack->frame[i], key);
    return key;
}

static void rank_spot(const struct sites *sites, struct spot spots[2], const struct thread *example,
                      uint32_t count)
{
    if (count <= spots[1].count)
        return;
    bool first = count > spots[0].count;
    spots[1] = spots[0];
    spots[!first] = (struct spot){example, count, code_best_frame(sites->code, example->is.stack)};
}

void activity_summarise(const struct sites *sites, struct site *site)
{
    struct activity *activity = &site->activity;
    struct unit *busy = sites->units;
    uint32_t count = 0;
    /* Neighbours mostly have the same stack, and it is read only once for them. */
    const pb_thread *read = NULL;
    bool idle = false, reading = false;
    uint64_t key = 0;
    for (uint32_t i = 0; i < site->live; i++) {
        const struct thread *thread = site->threads[i];
        if (!model_stack(sites->model, thread->is.stack)->n_frame)
            continue;
        if (!read || read->stack != thread->is.stack || read->state != thread->is.state) {
            read = &thread->is;
            idle = is_idle(sites, thread);
            reading = !idle && reads_socket(sites->model, read->stack);
            key = idle ? 0 : key_of_spot(sites, thread);
        }
        activity->sampled++;
        activity->idle += idle;
        activity->reading += reading;
        activity->stuck += !idle && !gets_on(sites, &thread->is);
        if (!idle)
            busy[count++] = (struct unit){.key = key, .first = i};
    }
    qsort(busy, count, sizeof *busy, unit_compare);
    for (uint32_t from = 0, to = 0; from < count; from = to) {
        while (to < count && busy[to].key == busy[from].key)
            to++;
        rank_spot(sites, activity->spots, site->threads[busy[from].first], to - from);
    }
}
