#include "probes/java/boot_code.h"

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

void boot_code_run(JNIEnv *env, void(JNICALL *function)(JNIEnv *, jclass))
{
    jclass binder =
        (*env)->DefineClass(env, NULL, NULL, (const jbyte *)binder_class, sizeof binder_class - 1);
    const JNINativeMethod bind = {"bind", "()V", function};
    jmethodID call = binder && (*env)->RegisterNatives(env, binder, &bind, 1) == JNI_OK
                         ? (*env)->GetStaticMethodID(env, binder, "call", "()V")
                         : NULL;
    if (call)
        (*env)->CallStaticVoidMethod(env, binder, call);
    (*env)->ExceptionClear(env);
}
