#include "probes/probes.h"

#include "probes/ending.h"
#include "probes/java/jvm.h"
#include "probes/java/natives.h"
#include "probes/java/preview.h"
#include "probes/java/survey.h"
#include "probes/java/thread_events.h"
#include "probes/native/hooks.h"
#include "probes/process.h"
#include "stacks/hotspot.h"
#include "stacks/intern.h"
#include "stacks/java_stack.h"
#include "stacks/native_stack.h"

static struct hook *const hooks[] = {
    &pthread_create_hook,  &pthread_join_hook,      &pthread_detach_hook,
    &pthread_tryjoin_hook, &pthread_timedjoin_hook, &dlsym_hook,
    &abort_hook,           &fatal_exit_hook,        NULL};

static void set_event(jvmtiEvent event, jvmtiEventMode mode)
{
    (*jvm.jvmti)->SetEventNotificationMode(jvm.jvmti, mode, event, NULL);
}

static void set_running_events(jvmtiEventMode mode)
{
    set_event(JVMTI_EVENT_THREAD_START, mode);
    set_event(JVMTI_EVENT_THREAD_END, jvm.has_virtual_threads ? JVMTI_DISABLE : mode);
    set_event(JVMTI_EVENT_VM_DEATH, mode);
}

static void note_checks(void)
{
    java_stack_note_checks();
    preview_note_checks();
}

static void hook_java(JNIEnv *env)
{
    if (!jvm_prepare(env))
        recorder_note("This JVM's Thread class is not as expected, so threads have no Java "
                      "identities or Java stacks.");
    else if (!natives_ensure_bound(env))
        recorder_note("Thread.start could not be hooked, so threads have no Java stacks.");
    else if (!hotspot.knows_frames)
        recorder_note("This JVM's frame layout is not recognised, so each start calls "
                      "GetStackTrace. The stacks are the same, and cost more.");
    process_record_flags();
}

static void JNICALL on_vm_init(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)thread;
    set_event(JVMTI_EVENT_NATIVE_METHOD_BIND, JVMTI_DISABLE);
    recorder_ensure_writer();
    hook_java(env);
    survey_threads(env, SURVEY_IDENTITIES);
    recorder_sync(0); /* the writer can catch up while the program loads, and not at a quick exit */
}

static void JNICALL on_vm_death(jvmtiEnv *jvmti, JNIEnv *env)
{
    (void)jvmti;
    ending_note_vm_death();
    survey_threads(env, SURVEY_ACTIVITY);
    note_checks();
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
    natives_init();
    const jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                           .VMDeath = on_vm_death,
                                           .ThreadStart = on_thread_start,
                                           .ThreadEnd = on_thread_end,
                                           .NativeMethodBind = natives_on_bind};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return true;
}

static void start_at_load(void)
{
    slot_adopt_main();
    recorder_ensure_writer(); /* having no room for it is just what the trace should explain */
    got_install(hooks);
    set_running_events(JVMTI_ENABLE);
    set_event(JVMTI_EVENT_VM_INIT, JVMTI_ENABLE);
    /* On 8 a capability now would turn class data sharing off, so with that on it waits for VMInit.
     */
    bool sharing = hotspot.version == 8 && exported_flag_is_on("UseSharedSpaces");
    const jvmtiCapabilities capabilities = {.can_generate_native_method_bind_events = 1};
    if (!sharing && (*jvm.jvmti)->AddCapabilities(jvm.jvmti, &capabilities) == JVMTI_ERROR_NONE)
        set_event(JVMTI_EVENT_NATIVE_METHOD_BIND, JVMTI_ENABLE);
}

/* The hooks go in from the outermost, so that a thread seen by one is seen by those after it. Only
 * then does the writer list the threads that are already there. */
static const char *start_in_running_jvm(void)
{
    void *env = NULL;
    (*jvm.vm)->GetEnv(jvm.vm, &env, JNI_VERSION_1_6);
    hook_java(env);
    got_install(hooks);
    set_running_events(JVMTI_ENABLE);
    if (!recorder_ensure_writer()) {
        set_running_events(JVMTI_DISABLE);
        recorder_stop();
        return "its writer thread cannot be created";
    }
    recorder_sync(SYNC_PATIENT_MS);
    survey_threads(env, SURVEY_IDENTITIES);
    recorder_sync(SYNC_PATIENT_MS);
    return NULL;
}

const char *probes_start(JavaVM *vm, const struct options *options, bool attached)
{
    if (!connect_to_jvm(vm))
        return "this JVM has no JVMTI";
    jvm.exit_on_failure = options->exit_on_failure;
    jvm.verify = options->verify;
    java_stack_configure(jvm.jvmti, options);
    native_stack_configure(options->depth);
    if (!slots_init() || !intern_init() ||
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
    set_running_events(JVMTI_DISABLE);
    note_checks();
    ending_record(EXIT_HOW(DETACH), 0);
    return recorder_stop();
}
