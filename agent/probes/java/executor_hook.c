#include "probes/java/executor_hook.h"

#include "probes/java/builders.h"
#include "probes/java/executor_patch.h"
#include "stacks/intern.h"
#include "stacks/java_stack.h"

#include <string.h>

#define EXECUTOR_CLASS "java/util/concurrent/AbstractExecutorService"

/* final class ThreadtraceHook { static native void built(Object executor); }, in that package so
 * that java.base can call it. */
static const char hook_class[] = "\xca\xfe\xba\xbe\0\0\0\x34"            /* for Java 8 */
                                 "\0\7"                                  /* six constants: */
                                 "\1\0\x24" EXECUTOR_HOOK_CLASS "\7\0\1" /* 1 and 2 */
                                 "\1\0\x10java/lang/Object\7\0\3"        /* 3 and 4 */
                                 "\1\0\5" EXECUTOR_HOOK_METHOD           /* 5 */
                                 "\1\0\x15" EXECUTOR_HOOK_SIGNATURE      /* 6 */
                                 "\x10\x30\0\2\0\4\0\0\0\0\0\1" /* the class has one method, */
                                 "\1\x08\0\5\0\6\0\0"           /* which is static and native */
                                 "\0\0";

static atomic_bool patched;

HOT static void JNICALL built(JNIEnv *env, jclass hook, jobject executor)
{
    (void)hook;
    uint32_t stack = recorder_active() ? java_stack_here(env, 1) : 0;
    if (stack)
        builders_note(jvm_identity_hash(executor), stack);
}

void JNICALL executor_hook_on_class_file(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined,
                                         jobject loader, const char *name, jobject domain,
                                         jint bytes, const unsigned char *file, jint *new_bytes,
                                         unsigned char **new_file)
{
    (void)env, (void)redefined, (void)domain;
    jint room_bytes = bytes + (jint)executor_patch_bytes;
    unsigned char *room = NULL;
    if (loader || !name || strcmp(name, EXECUTOR_CLASS) != 0 ||
        (*jvmti)->Allocate(jvmti, room_bytes, &room) != JVMTI_ERROR_NONE)
        return;
    if (!executor_patch(file, (size_t)bytes, room)) {
        (*jvmti)->Deallocate(jvmti, room);
        return;
    }
    *new_file = room;
    *new_bytes = room_bytes;
    patched = true;
}

static void watch_class_files(jvmtiEnv *jvmti, jvmtiEventMode mode)
{
    (*jvmti)->SetEventNotificationMode(jvmti, mode, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, NULL);
}

/* A change by an environment that cannot retransform counts as part of the original, so it outlasts
 * other agents' retransformations. The event can then go off, which spares class data sharing. */
static jclass load_patched(JNIEnv *env)
{
    void *environment = NULL;
    if ((*jvm.vm)->GetEnv(jvm.vm, &environment, JVMTI_VERSION_1_2) != JNI_OK)
        return NULL;
    jvmtiEnv *jvmti = environment;
    const jvmtiEventCallbacks callbacks = {.ClassFileLoadHook = executor_hook_on_class_file};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    watch_class_files(jvmti, JVMTI_ENABLE);
    jclass type = (*env)->FindClass(env, EXECUTOR_CLASS);
    (*jvmti)->DisposeEnvironment(jvmti);
    return type;
}

/* The event stays on, as each later retransformation begins again from the class without this. */
static bool retransform(jclass type)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    const jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    if ((*jvmti)->AddCapabilities(jvmti, &capabilities) != JVMTI_ERROR_NONE)
        return false;
    watch_class_files(jvmti, JVMTI_ENABLE);
    bool done = (*jvmti)->RetransformClasses(jvmti, 1, &type) == JVMTI_ERROR_NONE && patched;
    if (!done)
        watch_class_files(jvmti, JVMTI_DISABLE);
    return done;
}

bool executor_hook_install(JNIEnv *env)
{
    const JNINativeMethod method = {EXECUTOR_HOOK_METHOD, EXECUTOR_HOOK_SIGNATURE, built};
    intern_on_sweep(builders_keep_stacks);
    jclass hook =
        (*env)->DefineClass(env, NULL, NULL, (const jbyte *)hook_class, sizeof hook_class - 1);
    jclass type =
        hook && (*env)->RegisterNatives(env, hook, &method, 1) == JNI_OK ? load_patched(env) : NULL;
    (*env)->ExceptionClear(env);
    return type && (patched || retransform(type));
}
