#include "probes/probes.h"

#include "probes/common/ending.h"
#include "probes/common/process.h"
#include "probes/java/executor_hook.h"
#include "probes/java/java_probes.h"
#include "probes/java/natives.h"
#include "probes/java/sampler.h"
#include "probes/java/survey.h"
#include "probes/java/thread_events.h"
#include "probes/native/hooks.h"
#include "record/libc.h"
#include "stacks/hotspot.h"
#include "stacks/intern.h"
#include "stacks/java_stack.h"
#include "stacks/native_stack.h"

static struct hook *const unwinder_hooks[] = {&no_pipe_hook, NULL};
static struct hook *const all_hooks[] = {&exit_hook,
                                         &pthread_create_hook,
                                         &pthread_join_hook,
                                         &pthread_detach_hook,
                                         &pthread_tryjoin_hook,
                                         &pthread_timedjoin_hook,
                                         &dlsym_hook,
                                         &abort_hook,
                                         &fatal_exit_hook,
                                         NULL};

static void set_event(jvmtiEvent event, jvmtiEventMode mode)
{
    (*jvm.jvmti)->SetEventNotificationMode(jvm.jvmti, mode, event, NULL);
}

static void set_running_events(jvmtiEventMode mode)
{
    thread_events_set(mode == JVMTI_ENABLE);
    set_event(JVMTI_EVENT_VM_DEATH, mode);
}

/* A Java agent that comes before this one runs before this one's VMInit. But it loads a class
 * first. */
static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass type)
{
    (void)thread, (void)type;
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    (*jvmti)->GetPhase(jvmti, &phase);
    const struct thread_state *state = thread_state_current();
    if (phase == JVMTI_PHASE_LIVE && state && state->start.creation.kind == KIND(MAIN))
        java_probes_install(env);
}

static void hook_java(JNIEnv *env)
{
    java_probes_install(env);
    java_probes_note_gaps();
    process_record_flags();
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)thread;
    set_event(JVMTI_EVENT_CLASS_LOAD, JVMTI_DISABLE);
    recorder_ensure_writer();
    hook_java(env);
    survey_identities(env);
    sampler_start(env);
    recorder_sync(0); /* the writer can catch up while the program loads, and not at a quick exit */
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)jvmti, (void)env;
    ending_note_vm_death();
    sampler_stop();
    java_stack_note_checks();
}

static bool connect_to_jvm(JavaVM *vm)
{
    if (jvm.jvmti)
        return true;
    void *environment = NULL;
    if ((*vm)->GetEnv(vm, &environment, JVMTI_VERSION_1_2) != JNI_OK)
        return false;
    jvmtiEnv *jvmti = jvm.jvmti = environment;
    jvm.vm = vm;
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    hotspot_locate((*jvmti)->GetVersionNumber, major == 1 ? 8 : major);
    abort_hook.only_in = fatal_exit_hook.only_in = (const void *)hotspot.start;
    exit_hook.unneeded = !libc_is_musl();
    no_pipe_hook.only_in = native_stack_library();
    got_install(unwinder_hooks);
    const jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                           .VMDeath = on_vm_death,
                                           .ThreadStart = on_thread_start,
                                           .ThreadEnd = on_thread_end,
                                           .ClassLoad = on_class_load,
                                           .ClassFileLoadHook = executor_hook_on_class_file};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return true;
}

static void start_at_load(void)
{
    thread_state_adopt_main();
    recorder_ensure_writer(); /* having no room for it is just what the trace should explain */
    got_install(all_hooks);
    set_running_events(JVMTI_ENABLE);
    set_event(JVMTI_EVENT_VM_INIT, JVMTI_ENABLE);
    set_event(JVMTI_EVENT_CLASS_LOAD, JVMTI_ENABLE);
}

/* The hooks go in from the outermost, so that a thread seen by one is seen by those after it. Only
 * then does the writer list the threads that are already there. */
static const char *start_in_running_jvm(void)
{
    void *env = NULL;
    (*jvm.vm)->GetEnv(jvm.vm, &env, JNI_VERSION_1_6);
    hook_java(env);
    got_install(all_hooks);
    set_running_events(JVMTI_ENABLE);
    if (!recorder_ensure_writer()) {
        set_running_events(JVMTI_DISABLE);
        recorder_stop();
        return "its writer thread cannot be created";
    }
    recorder_sync(SYNC_PATIENT_MS);
    survey_identities(env);
    sampler_start(env);
    sampler_sample(SYNC_PATIENT_MS);
    recorder_sync(SYNC_PATIENT_MS);
    return NULL;
}

const char *probes_start(JavaVM *vm, const struct options *options, bool attached)
{
    if (!connect_to_jvm(vm))
        return "this JVM has no JVMTI";
    start0_exits_on_failure = options->exit_on_failure;
    sampler_configure(options->grace_ms);
    java_stack_configure(options);
    native_stack_configure(options->depth);
    if (!thread_states_init() || !intern_init() ||
        !recorder_start(options, process_describe(options, attached)))
        return "there is no memory for its buffers, or its last writer is stuck on the disk";
    ending_watch_exit();
    if (attached)
        return start_in_running_jvm();
    start_at_load();
    return NULL;
}

bool probes_stop(void)
{
    sampler_stop();
    set_running_events(JVMTI_DISABLE);
    java_stack_note_checks();
    ending_record(EXIT_HOW(DETACH), 0);
    return recorder_stop();
}
