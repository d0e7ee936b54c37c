/* Turns the StackTraceElements that the JVM makes into frames, with the source and the loader of
 * each class. Call from a thread that may use JNI. It runs no bytecode. */
#pragma once

#include "stacks/frame_list.h"
#include "stacks/jvm.h"

/* Returns a global reference to StackTraceElement. */
jclass elements_prepare(struct lookup *lookup);

/* `type` is the frame's class, or NULL to take it from the element, which has it from JDK 9 on. */
void elements_add(JNIEnv *env, jobject element, jclass type, struct frame_list *list);
