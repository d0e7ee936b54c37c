#include "probes/java/java_probes.h"

#include "probes/java/boot_code.h"
#include "probes/java/executor_hook.h"
#include "probes/java/natives.h"
#include "probes/java/survey.h"
#include "probes/java/thread_fields.h"
#include "record/recorder.h"
#include "stacks/hotspot.h"
#include "stacks/java_stack.h"

static bool tried, sees_starts, sees_executors;

static void JNICALL install(JNIEnv *env, jclass unused)
{
    (void)unused;
    jvmtiEnv *jvmti = jvm.jvmti;
    /* Not at load: on 8, any capability then turns class data sharing off. */
    const jvmtiCapabilities capabilities = {.can_tag_objects = 1};
    struct lookup lookup = {.env = env};
    jthread self = NULL;
    thread_fields_prepare(&lookup);
    survey_prepare(&lookup);
    if (lookup.missing || (*jvmti)->AddCapabilities(jvmti, &capabilities) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetCurrentThread(jvmti, &self) != JVMTI_ERROR_NONE)
        return;
    hotspot_learn_layout(env,
                         (uintptr_t)(*env)->GetLongField(env, self, thread_fields.java_thread));
    java_stack_prepare(&lookup);
    if (lookup.missing)
        return;
    jvm.ready = true;
    sees_starts = natives_wrap(env);
    sees_executors = executor_hook_install(env);
}

void java_probes_install(JNIEnv *env)
{
    if (tried)
        return;
    tried = true;
    boot_code_run(env, install);
}

void java_probes_note_gaps(void)
{
    if (!jvm.ready) {
        recorder_note("This JVM's core classes are not as expected, so threads have no Java "
                      "identities or Java stacks.");
        return;
    }
    if (!sees_starts)
        recorder_note("Thread.start could not be hooked, so threads have no Java stacks.");
    if (!sees_executors)
        recorder_note("AbstractExecutorService could not be hooked, so the trace does not say "
                      "where pools were built.");
    if (!hotspot.knows_frames)
        recorder_note("This JVM's frame layout is not recognised, so the agent asks the JVM for "
                      "each stack, as with stacks=jvmti.");
}
