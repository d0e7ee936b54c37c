/* The least that any JVMTI agent does, as a yardstick: it gets an environment. */
#include <jvmti.h>

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    void *jvmti;
    return (*vm)->GetEnv(vm, &jvmti, JVMTI_VERSION_1_2);
}
