/* Reading a JVMTI tag takes a lock and a look-up, and one thread is most often like the last. So
 * the first objects to be tagged also get a weak reference, with which a hint can be checked. */
#include "probes/java/tags.h"

#include "probes/java/jvm.h"

#include <stdatomic.h>

#define MAX_HINTED 4096

/* From 1. An entry never changes once a tag has its index. */
static struct hinted {
    jweak object;
    uint32_t value;
} hinted[MAX_HINTED];
static _Atomic uint32_t hinted_count;

uint32_t tag_get(JNIEnv *env, jobject object, struct tag_hint *hint)
{
    const struct hinted *last = &hinted[hint->index];
    if (last->object && (*env)->IsSameObject(env, object, last->object))
        return last->value;
    jlong tag = 0;
    (*jvm.jvmti)->GetTag(jvm.jvmti, object, &tag);
    hint->index = (uint32_t)(tag >> 32);
    return (uint32_t)tag;
}

/* 0 if there is no room. */
static uint32_t add_hinted(JNIEnv *env, jobject object, uint32_t value)
{
    uint32_t index = hinted_count < MAX_HINTED ? ++hinted_count : MAX_HINTED;
    if (index >= MAX_HINTED)
        return 0;
    hinted[index] = (struct hinted){(*env)->NewWeakGlobalRef(env, object), value};
    if (!hinted[index].object)
        (*env)->ExceptionClear(env);
    return index;
}

void tag_set(JNIEnv *env, jobject object, uint32_t value)
{
    (*jvm.jvmti)->SetTag(jvm.jvmti, object, (jlong)add_hinted(env, object, value) << 32 | value);
}
