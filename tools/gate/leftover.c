#include "gate/leftover.h"

/* JVMTI's bits. */
#define STATE_TERMINATED 0x2U
#define STATE_WAITING_INDEFINITELY 0x10U
#define STATE_INTERRUPTED 0x200000U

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
    uint32_t frame = code_best_frame(sites->code, thread->is.stack, OWNER_USER);
    return thread->is.state & STATE_WAITING_INDEFINITELY &&
           !(thread->is.state & STATE_INTERRUPTED) &&
           code_owner(sites->code, frame) >= OWNER_STRANGER;
}

bool thread_is_ending(const struct sites *sites, const struct thread *thread)
{
    uint32_t state = thread->is.state;
    if (state & STATE_TERMINATED)
        return true;
    if (state & STATE_POOL_SHUT_DOWN)
        return !is_stuck(sites, thread);
    /* To interrupt an executor's worker only cancels its task. */
    return state & STATE_INTERRUPTED &&
           !model_origin(sites->model, thread->is.origin)->is.built_stack;
}
