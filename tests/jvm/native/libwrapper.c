/* Another agent that wraps Thread.start0, and prints how many starts it saw. It knows the method by
 * the JVM's function. With the option "again" it wraps whatever that method is bound to later. */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdio.h>

static void *jvm_function;
static void (*wrapped)(JNIEnv *, jthread);
static jmethodID start0;
static jboolean again;
static _Atomic int starts;

static void count_start(JNIEnv *env, jthread thread)
{
    starts++;
    wrapped(env, thread);
}

static void on_bind(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method, void *function,
                    void **new_function)
{
    (void)jvmti, (void)env, (void)thread;
    if (function != jvm_function && !(again && start0 && method == start0))
        return;
    start0 = method;
    wrapped = (void (*)(JNIEnv *, jthread))function;
    *new_function = count_start;
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    const jvmtiCapabilities capabilities = {.can_generate_native_method_bind_events = 1};
    const jvmtiEventCallbacks callbacks = {.NativeMethodBind = on_bind};
    jvmtiEnv *jvmti;
    again = options && *options;
    jvm_function = dlsym(RTLD_DEFAULT, "JVM_StartThread");
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->AddCapabilities(jvmti, &capabilities);
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return (jint)(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE,
                                                    JVMTI_EVENT_NATIVE_METHOD_BIND, NULL);
}

JNIEXPORT void Agent_OnUnload(JavaVM *vm)
{
    (void)vm;
    printf("the wrapper saw %d starts\n", starts);
}
