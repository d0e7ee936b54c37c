/* Sees every AbstractExecutorService being built, and notes its stack in builders.h. Like the other
 * hooks it stays for good, and does nothing while tracing is off. */
#pragma once

#include <jvmti.h>
#include <stdbool.h>

/* Call once, when jvm.ready, from boot_code.h. False if the class could not be changed. */
bool executor_hook_install(JNIEnv *env);
/* The ClassFileLoadHook callback, which the agent's environment must have. */
void JNICALL executor_hook_on_class_file(jvmtiEnv *jvmti, JNIEnv *env, jclass redefined,
                                         jobject loader, const char *name, jobject domain,
                                         jint bytes, const unsigned char *file, jint *new_bytes,
                                         unsigned char **new_file);
