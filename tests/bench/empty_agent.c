/* The least that a JVMTI agent does, as a yardstick: it gets an environment. Given any option, it
 * also has ThreadStart and ThreadEnd callbacks that do nothing. */
#include <jvmti.h>

static void JNICALL ignore(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)env, (void)thread;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    const jvmtiEventCallbacks callbacks = {.ThreadStart = ignore, .ThreadEnd = ignore};
    jvmtiEnv *jvmti;
    jint error = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    if (error || !options || !*options)
        return error;
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START, NULL);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_THREAD_END, NULL);
    return JNI_OK;
}
