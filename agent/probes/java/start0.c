/* Wraps Thread.start0: the last place where the Java stack can be taken, and the first where a
 * failure is certain. */
#include "probes/common/ending.h"
#include "probes/common/failure.h"
#include "probes/java/identity.h"
#include "probes/java/natives.h"
#include "probes/java/sampler.h"
#include "probes/java/thread_events.h"
#include "probes/java/thread_fields.h"
#include "record/log.h"
#include "stacks/java_names.h"
#include "stacks/java_stack.h"

#include <string.h>
#include <unistd.h>

/* What -XX:+ExitOnOutOfMemoryError exits with. */
#define FAILURE_EXIT_STATUS 3

atomic_bool start0_exits_on_failure;

static bool is_out_of_memory(JNIEnv *env, jthrowable thrown)
{
    char *name = java_class_name((*env)->GetObjectClass(env, thrown));
    bool result = name && !strcmp(name, "java.lang.OutOfMemoryError");
    jvm_release(name);
    return result;
}

/* The JVM can refuse a stack size without calling pthread_create. */
static bool record_refused_size(JNIEnv *env, jthread thread, jthrowable thrown,
                                struct thread_state *state)
{
    if (!is_out_of_memory(env, thrown))
        return false;
    jlong size = (*env)->GetLongField(env, thread_holder(env, thread), thread_fields.stack_size);
    struct creation creation = {.java_stack = state->starting->java_stack,
                                .built_stack = state->starting->assignment.built_stack,
                                .kind = KIND(JAVA),
                                .asked_bytes = (uint64_t)size};
    failure_record(state, &creation, 0, 0);
    return true;
}

/* The exception is set aside meanwhile, as JNI allows next to nothing while one is pending. */
RARE static bool look_into_failure(JNIEnv *env, jthread thread, struct thread_state *state)
{
    const struct java_start *start = state->starting;
    if (start->asked && !start->waited)
        return true;
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    bool failed = start->asked || record_refused_size(env, thread, thrown, state);
    if (start->waited) {
        sampler_sample(SYNC_BRIEF_MS);
        recorder_sync(SYNC_PATIENT_MS);
    }
    (*env)->Throw(env, thrown);
    return failed;
}

/* Shutdown hooks are threads, so there is no orderly way out. */
RARE static void end_the_jvm(void)
{
    ending_record(EXIT_HOW(ON_FAILURE), FAILURE_EXIT_STATUS);
    log_message("ending the JVM with status %d, as onfailure=exit asks", FAILURE_EXIT_STATUS);
    _exit(FAILURE_EXIT_STATUS);
}

HOT static void JNICALL start0(JNIEnv *env, jthread thread)
{
    void (*original)(JNIEnv *, jthread) = start0_wrapper.original;
    struct thread_state *state = thread_state_if_tracing();
    if (!state) {
        original(env, thread);
        return;
    }
    struct java_start start = {.java_stack = java_stack_here(env, 0)};
    if (!start.java_stack && (*env)->ExceptionCheck(env))
        return; /* Thread.stop, as if it had come a moment sooner */
    start.assignment = identity_read_assignment(env, thread);
    if (start.assignment.carrier)
        thread_events_spare_virtual_threads();
    struct java_start *outer = state->starting; /* another agent's callback may start a thread */
    state->starting = &start;
    original(env, thread);
    if (!start.created && (*env)->ExceptionCheck(env)) {
        failure_settle(state);
        if (look_into_failure(env, thread, state) && start0_exits_on_failure)
            end_the_jvm();
    }
    state->starting = outer;
}

struct native_wrapper start0_wrapper = {{"start0", "()V", start0}, "JVM_StartThread", NULL};
