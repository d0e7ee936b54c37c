/* Runs a function as a native method that Java code of the boot loader has called. There FindClass
 * runs no class loader of the application's, and RegisterNatives logs no warning. */
#pragma once

#include <jni.h>

/* Call once. If the JVM refuses, `function` is not run. It leaves no exception. */
void boot_code_run(JNIEnv *env, void(JNICALL *function)(JNIEnv *, jclass));
