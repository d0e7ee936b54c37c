/* JVMTI's GetTag takes a lock and searches a table, and a thread is most often like the one before.
 * So the first objects to be tagged also get a weak reference, with which a guess can be checked.
 */
#include "probes/java/tags.h"

#include "record/hot.h"
#include "stacks/jvm.h"

#include <stdatomic.h>

#define MAX_HINTED 4096

/* From 1. A tag has the index above its value, and an entry's object never changes. */
static struct hinted {
    jweak object;
    _Atomic uint64_t value;
} hinted[MAX_HINTED];
static _Atomic uint32_t hinted_count;

RARE static uint64_t read_tag(jobject object)
{
    jlong tag = 0;
    (*jvm.jvmti)->GetTag(jvm.jvmti, object, &tag);
    return (uint64_t)tag;
}

static bool is_hinted(JNIEnv *env, jobject object, uint16_t index)
{
    return index && (*env)->IsSameObject(env, object, hinted[index].object);
}

uint64_t tag_get(JNIEnv *env, jobject object, struct tag_hint *hint)
{
    uint32_t recent = hint->recent;
    uint16_t index = (uint16_t)recent;
    if (is_hinted(env, object, index))
        return hinted[index].value;
    index = (uint16_t)(recent >> 16);
    if (!is_hinted(env, object, index)) {
        uint64_t tag = read_tag(object);
        index = (uint16_t)(tag >> TAG_BITS);
        if (!index)
            return tag;
    }
    atomic_store_explicit(&hint->recent, recent << 16 | index, memory_order_release);
    return hinted[index].value;
}

/* 0 if there is no room. */
static uint64_t add_hinted(JNIEnv *env, jobject object)
{
    uint32_t index = hinted_count < MAX_HINTED ? ++hinted_count : MAX_HINTED;
    if (index >= MAX_HINTED)
        return 0;
    hinted[index].object = (*env)->NewWeakGlobalRef(env, object);
    if (!hinted[index].object)
        (*env)->ExceptionClear(env);
    return index;
}

void tag_set(JNIEnv *env, jobject object, struct tag_hint *hint, uint64_t value)
{
    hint->recent = 0; /* two threads that tag an object at once give it two entries */
    uint64_t index = read_tag(object) >> TAG_BITS;
    if (!index)
        index = add_hinted(env, object);
    hinted[index].value = value;
    (*jvm.jvmti)->SetTag(jvm.jvmti, object, (jlong)(index << TAG_BITS | value));
}
