/* Walks the calling thread's Java frames as they lie on its stack, without entering the JVM. The
 * thread must be in native code. It takes no lock and no memory. */
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* An interpreted frame has a method and an index. A compiled one has a blob and an address. */
struct raw_frame {
    uintptr_t method, blob, pc;
    uint32_t bci;
    bool native; /* the blob only calls a native method */
};

struct walk {
    bool lost; /* at a frame of an unknown kind, or one that failed a check */

    /* The rest is the walk's own. */
    bool at_anchor;       /* the frame at hand called out of Java */
    uintptr_t sp, fp, pc; /* of that frame */
    uintptr_t stack_low, stack_high;
    struct blob {
        uintptr_t start, end, deopt_handler, deopt_mh_handler;
        uint32_t frame_bytes;
        enum blob_kind {
            BLOB_JAVA,
            BLOB_NATIVE,
            BLOB_STUB
        } kind;
    } blob; /* of the last compiled frame */
};

/* Needs hotspot.knows_frames. */
void walk_begin(struct walk *walk, JNIEnv *env);
/* Innermost first. False at the bottom of the stack, or once the walk is lost. */
bool walk_next(struct walk *walk, struct raw_frame *frame);
