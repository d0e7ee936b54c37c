#include "probes/common/failure.h"

#include "record/libc.h"
#include "stacks/hotspot.h"

#include <errno.h>
#include <stdatomic.h>

/* A failure gets fresh evidence after a pause, or when the last is old, but gathering it may take
 * only a small share of the time. */
#define PAUSE_NS NS_PER_S
#define EVIDENCE_AGE_NS (10 * NS_PER_S)
#define EVIDENCE_TIME_SHARE 20

static struct {
    _Atomic uint64_t failed_ns, evidence_ns, not_before_ns;
    atomic_bool evidence_was_java;
} last;

static bool needs_evidence(const struct record_failure *failure)
{
    uint64_t now_ns = failure->head.time_ns;
    bool java = failure->creation.kind == KIND(JAVA);
    uint64_t failed_ns = atomic_exchange(&last.failed_ns, now_ns);
    uint64_t evidence_ns = last.evidence_ns;
    bool stale = now_ns > failed_ns + PAUSE_NS || now_ns > evidence_ns + EVIDENCE_AGE_NS;
    bool wanted = !evidence_ns || (java && !last.evidence_was_java) ||
                  (stale && now_ns >= last.not_before_ns);
    if (!wanted || !atomic_compare_exchange_strong(&last.evidence_ns, &evidence_ns, now_ns))
        return false;
    last.evidence_was_java = java;
    return true;
}

RARE void failure_record(struct thread_state *state, const struct creation *creation, int error,
                         int errno_left)
{
    struct record_failure failure = {
        .head = {.time_ns = clock_now_ns(), .tid = state->start.head.tid},
        .creation = *creation,
        .error = error,
        .errno_left = errno_left};
    failure.waiting = needs_evidence(&failure);
    recorder_put(RECORD_FAILURE, &failure, sizeof failure,
                 failure.waiting ? URGENCY_VITAL : URGENCY_NORMAL);
    if (!failure.waiting)
        return;
    /* Now, not when start0 returns: by then a kill agent, or the JVM, may have ended the process.
     */
    recorder_sync(SYNC_BRIEF_MS);
    uint64_t now_ns = clock_now_ns();
    last.not_before_ns = now_ns + EVIDENCE_TIME_SHARE * (now_ns - failure.head.time_ns);
    if (state->starting)
        state->starting->waited = true;
}

void failure_settle(struct thread_state *state)
{
    if (state->refusals)
        failure_record(state, &state->refused, EAGAIN, state->refused_errno);
    state->refusals = 0;
}

void failure_note_attempt(struct thread_state *state, const struct creation *creation, int error,
                          int errno_left)
{
    errno_left = libc_shortage(error, errno_left);
    if (state->starting) {
        state->starting->asked = true;
        state->starting->created = !error;
    }
    bool retried = error == EAGAIN && creation->kind != KIND(NATIVE);
    if (retried && ++state->refusals < hotspot.habits->create_attempts) {
        state->refused = *creation;
        state->refused_errno = errno_left;
        return;
    }
    state->refusals = 0;
    if (error)
        failure_record(state, creation, error, errno_left);
}
