#include "gate/leftover.h"

#include "core/sites/known.h"

/* JVMTI's bits. */
#define STATE_TERMINATED 0x2U
#define STATE_WAITING_INDEFINITELY 0x10U
#define STATE_INTERRUPTED 0x200000U
#define STATE_IN_NATIVE 0x400000U

bool thread_is_under_test(const struct sites *sites, const struct thread *thread,
                          struct starter starter, struct jvm_role role)
{
    if (thread_is_the_jdks(sites->model, thread) || thread->is.flags & THREAD_OLDER)
        return false;
    if (role.builds)
        return starter.party == PARTY_TESTED;
    /* A Java thread whose stack was lost is nobody's, and must not pass for that. */
    bool unknown = thread->is.kind == KIND(JAVA) &&
                   !model_origin(sites->model, thread->is.origin)->is.java_stack;
    return unknown || starter.party >= PARTY_CODE;
}

/* It waits in the application's code with no time limit, so shutting its pool down did not help. */
static bool is_stuck(const struct sites *sites, const struct thread *thread)
{
    uint32_t frame = code_best_frame(sites->code, thread->is.stack);
    return thread->is.state & STATE_WAITING_INDEFINITELY &&
           !(thread->is.state & STATE_INTERRUPTED) &&
           code_owner(sites->code, frame) >= OWNER_STRANGER;
}

static bool ends_by_itself(const struct model *model, const struct origin *origin)
{
    const pb_stack *stack = model_stack(model, origin->is.java_stack);
    for (size_t i = 0; i < stack->n_frame; i++) {
        const char *class_name = model_text(model, model_frame(model, stack->frame[i])->class_name);
        if (!code_is_of_jdk(class_name))
            return contains_any(class_name, passing_thread_starters);
    }
    return false;
}

bool thread_is_ending(const struct sites *sites, const struct thread *thread)
{
    uint32_t state = thread->is.state;
    const struct origin *origin = model_origin(sites->model, thread->is.origin);
    if (state & STATE_TERMINATED || ends_by_itself(sites->model, origin))
        return true;
    if (state & STATE_POOL_SHUT_DOWN)
        return !is_stuck(sites, thread);
    /* To interrupt an executor's worker only cancels its task, and a thread that is blocked on a
     * socket or a pipe does not notice. */
    return state & STATE_INTERRUPTED && !(state & STATE_IN_NATIVE) && !origin->is.built_stack;
}
