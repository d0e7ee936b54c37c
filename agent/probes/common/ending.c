#include "probes/common/ending.h"

#include "probes/common/failure.h"
#include "probes/common/process.h"
#include "record/libc.h"
#include "record/libc_threads.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define MAX_EXIT_STATUS 255

static atomic_bool vm_death;
static pid_t traced_pid;
static _Atomic int noted_status; /* for musl, which gives exit handlers none */

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    /* Before 17, exit is also how the JVM ends after a fatal error. */
    ending_record(status && !vm_death ? EXIT_HOW(FATAL) : EXIT_HOW(EXIT), status);
}

static void on_exit_without_status(void)
{
    on_process_exit(noted_status, NULL);
}

void ending_watch_exit(void)
{
    if (!traced_pid && !libc_call_at_exit_with_status(on_process_exit))
        atexit(on_exit_without_status);
    traced_pid = getpid();
}

void ending_note_status(int status)
{
    if (getpid() == traced_pid)
        noted_status = status;
}

static void note_result_as_status(void *unused)
{
    (void)unused;
    uint64_t result = libc_own_result();
    if (result <= MAX_EXIT_STATUS)
        ending_note_status((int)result);
}

/* No hook sees a return from C's main. The `java` launcher returns the result of the thread that
 * shut the JVM down, which is 1 if Java's main threw. */
void ending_note_vm_death(void)
{
    vm_death = true;
    pthread_key_t key;
    if (libc_is_musl() && dlsym(RTLD_DEFAULT, "JLI_Launch") &&
        pthread_key_create(&key, note_result_as_status) == 0)
        pthread_setspecific(key, &vm_death);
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
