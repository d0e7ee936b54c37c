/* An agent that kills the JVM as soon as it hears of an exhausted resource. */
#include <jvmti.h>
#include <signal.h>

static void JNICALL on_exhausted(jvmtiEnv *jvmti, JNIEnv *env, jint flags, const void *reserved,
                                 const char *description)
{
    (void)jvmti, (void)env, (void)flags, (void)reserved, (void)description;
    raise(SIGKILL);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    jvmtiEnv *jvmti;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->AddCapabilities(
        jvmti, &(jvmtiCapabilities){.can_generate_resource_exhaustion_threads_events = 1});
    const jvmtiEventCallbacks callbacks = {.ResourceExhausted = on_exhausted};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return (jint)(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                    JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL);
}
