/* Usage: embedder LIBJVM OPTION OPTION. Runs agent.Puppet in a JVM on the primordial thread. */
#include <dlfcn.h>
#include <jni.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *libjvm = argc == 4 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!libjvm)
        return 2;
    jint (*create)(JavaVM **, JNIEnv **, void *) = dlsym(libjvm, "JNI_CreateJavaVM");
    JavaVMOption options[] = {{argv[2], NULL}, {argv[3], NULL}};
    JavaVM *vm;
    JNIEnv *env;
    if (create(&vm, &env, &(JavaVMInitArgs){JNI_VERSION_1_8, 2, options, JNI_FALSE}) != JNI_OK)
        return 3;
    jclass puppet = (*env)->FindClass(env, "agent/Puppet");
    jmethodID run = (*env)->GetStaticMethodID(env, puppet, "main", "([Ljava/lang/String;)V");
    (*env)->CallStaticVoidMethod(env, puppet, run, NULL);
    return (*env)->ExceptionCheck(env) || (*vm)->DestroyJavaVM(vm);
}
