/* Names the calling thread's Java frames from HotSpot's structures, without entering the JVM. It
 * cannot tell a class's source or loader. Call as walk.h says. */
#pragma once

#include "stacks/frame_list.h"

#include <jni.h>

/* If the walk is lost the list is truncated there. False if a frame made no sense. */
bool raw_names_gather(JNIEnv *env, struct frame_list *list);
