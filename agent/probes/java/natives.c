#include "probes/java/natives.h"

#include "core/base/arena.h"
#include "probes/java/jvm.h"
#include "stacks/hotspot.h"

/* From here on, RegisterNatives logs a warning unless Java code of the boot loader led to it. */
#define FIRST_TO_WARN 12

static struct native_wrapper *const wrappers[] = {&start0_wrapper, &set_native_name_wrapper};
static atomic_bool bound;

/* class threadtrace.Binder { static native void bind(); static void call() { bind(); } } */
static const char binder_class[] =
    "\xca\xfe\xba\xbe\0\0\0\x34"              /* for Java 8 */
    "\0\x0b"                                  /* ten constants: */
    "\1\0\x12threadtrace/Binder\7\0\1"        /* 1 and 2 */
    "\1\0\x10java/lang/Object\7\0\3"          /* 3 and 4 */
    "\1\0\4bind\1\0\4call\1\0\3()V\1\0\4Code" /* 5 to 8 */
    "\x0c\0\5\0\7\x0a\0\2\0\x09"              /* 9, and 10: the method bind */
    "\x10\x30\0\2\0\4\0\0\0\0\0\2"            /* the class has two methods */
    "\1\x08\0\5\0\7\0\0"                      /* bind is static and native */
    "\0\x08\0\6\0\7\0\1\0\x08\0\0\0\x10"      /* call is static, with code: */
    "\0\0\0\0\0\0\0\4\xb8\0\x0a\xb1\0\0\0\0"  /* invokestatic 10, return */
    "\0\0";

void natives_init(void)
{
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        wrappers[i]->original = exported_symbol(wrappers[i]->jvm_function);
}

void JNICALL natives_on_bind(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method,
                             void *address, void **new_address)
{
    (void)jvmti, (void)env, (void)thread, (void)method;
    /* It is too early to ask for the method's name. */
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (address == wrappers[i]->original)
            *new_address = wrappers[i]->method.fnPtr;
    if (address == start0_wrapper.original)
        bound = true;
}

static void JNICALL register_wrappers(JNIEnv *env, jclass binder)
{
    (void)binder;
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (!wrappers[i]->original ||
            (*env)->RegisterNatives(env, jvm.thread_class, &wrappers[i]->method, 1) != JNI_OK)
            return;
    bound = true;
}

static void register_from_boot_code(JNIEnv *env)
{
    jclass binder =
        (*env)->DefineClass(env, NULL, NULL, (const jbyte *)binder_class, sizeof binder_class - 1);
    const JNINativeMethod bind = {"bind", "()V", register_wrappers};
    if (!binder || (*env)->RegisterNatives(env, binder, &bind, 1) != JNI_OK)
        return;
    jmethodID call = (*env)->GetStaticMethodID(env, binder, "call", "()V");
    if (call)
        (*env)->CallStaticVoidMethod(env, binder, call);
}

bool natives_ensure_bound(JNIEnv *env)
{
    if (bound)
        return true;
    if (hotspot.version >= FIRST_TO_WARN)
        register_from_boot_code(env);
    else
        register_wrappers(env, NULL);
    (*env)->ExceptionClear(env);
    return bound;
}
