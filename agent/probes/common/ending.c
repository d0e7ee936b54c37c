#include "probes/common/ending.h"

#include "probes/common/failure.h"
#include "probes/common/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool vm_death;
static pid_t traced_pid;

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    /* Before 17, exit is also how the JVM ends after a fatal error. */
    ending_record(status && !vm_death ? EXIT_HOW(FATAL) : EXIT_HOW(EXIT), status);
}

void ending_watch_exit(void)
{
    if (!traced_pid)
        on_exit(on_process_exit, NULL);
    traced_pid = getpid();
}

void ending_note_vm_death(void)
{
    vm_death = true;
}

void ending_record(Threadtrace__Exit__How how, int status)
{
    if (getpid() != traced_pid)
        return; /* a child of vfork, in its parent's memory */
    struct thread_state *state = thread_state_current();
    if (state)
        failure_settle(state);
    if (how == EXIT_HOW(FATAL))
        process_record_stillborn();
    struct record_exit record = {{.time_ns = clock_now_ns()}, how, status, vm_death};
    recorder_put(RECORD_EXIT, &record, sizeof record, URGENCY_VITAL);
    recorder_sync(SYNC_PATIENT_MS);
}
