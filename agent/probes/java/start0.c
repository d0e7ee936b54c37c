/* Wraps Thread.start0: the last place where the Java stack can be taken, and the first where a
 * failure is certain. */
#include "probes/ending.h"
#include "probes/failure.h"
#include "probes/java/jvm.h"
#include "probes/java/natives.h"
#include "probes/java/survey.h"
#include "record/log.h"
#include "stacks/java_names.h"
#include "stacks/java_stack.h"

#include <string.h>
#include <unistd.h>

/* What -XX:+ExitOnOutOfMemoryError exits with. */
#define FAILURE_EXIT_STATUS 3

static bool is_out_of_memory(JNIEnv *env, jthrowable thrown)
{
    char *name = java_class_name(jvm.jvmti, (*env)->GetObjectClass(env, thrown));
    bool result = name && !strcmp(name, "java.lang.OutOfMemoryError");
    (*jvm.jvmti)->Deallocate(jvm.jvmti, (unsigned char *)name);
    return result;
}

/* The JVM can refuse a stack size without calling pthread_create. */
static bool record_refused_size(JNIEnv *env, jthread thread, jthrowable thrown, struct slot *slot)
{
    if (!is_out_of_memory(env, thrown))
        return false;
    jlong size = (*env)->GetLongField(env, jvm_thread_fields(&(struct reader){.env = env}, thread),
                                      jvm.stack_size);
    struct creation creation = {.java_stack = slot->starting->java_stack,
                                .kind = KIND(JAVA),
                                .asked_bytes = (uint64_t)size};
    failure_record(slot, &creation, 0, 0);
    return true;
}

/* The exception is set aside meanwhile, as JNI allows next to nothing while one is pending. */
RARE static bool look_into_failure(JNIEnv *env, jthread thread, struct slot *slot)
{
    const struct java_start *start = slot->starting;
    if (!jvm.ready || (start->asked && !start->waited))
        return start->asked;
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    bool failed = start->asked || record_refused_size(env, thread, thrown, slot);
    if (start->waited) {
        survey_threads(env, SURVEY_ACTIVITY);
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
    struct slot *slot = slot_of_traced_thread();
    if (!slot) {
        original(env, thread);
        return;
    }
    struct java_start start = {.env = env, .thread = thread};
    if (jvm_prepare(env)) {
        if (recorder_survey_wanted())
            survey_threads(env, SURVEY_ACTIVITY);
        start.java_stack = java_stack_here(env);
    }
    struct java_start *outer = slot->starting; /* another agent's callback may start a thread */
    slot->starting = &start;
    original(env, thread);
    if (!start.created && (*env)->ExceptionCheck(env)) {
        failure_settle(slot);
        if (look_into_failure(env, thread, slot) && jvm.exit_on_failure)
            end_the_jvm();
    }
    slot->starting = outer;
}

HOT_DATA struct native_wrapper start0_wrapper = {
    {"start0", "()V", start0}, "JVM_StartThread", NULL};
