/* Reading a JVMTI tag takes a lock and a look-up, and one thread is most often like the last. So
 * the first objects to be tagged also get a weak reference, with which a hint can be checked. */
#include "probes/java/tags.h"

#include "probes/java/jvm.h"

#include <stdatomic.h>

#define MAX_HINTED 4096
#define MAX_SEARCHED 256

/* From 1. An entry never changes once a tag has its index. */
static struct hinted {
    _Atomic(jweak) object; /* set last, for search() */
    uint32_t value;
} hinted[MAX_HINTED];
static _Atomic uint32_t hinted_count;

static bool is_hinted(struct reader *reader, jobject object, uint32_t index)
{
    jweak other = hinted[index].object;
    return other && object_is(reader, object, other);
}

static jlong tag_of(uint32_t index, uint32_t value)
{
    return (jlong)index << 32 | value;
}

/* What GetTag would give, for a reader that cannot call it. */
static jlong search(jobject object)
{
    uint32_t count = hinted_count;
    for (uint32_t index = 1; index <= count && index <= MAX_SEARCHED; index++)
        if (is_hinted(&(struct reader){0}, object, index))
            return tag_of(index, hinted[index].value);
    return 0;
}

RARE static uint32_t look_up(JNIEnv *env, jobject object, struct tag_hint *hint)
{
    jlong tag = 0;
    if (env)
        (*jvm.jvmti)->GetTag(jvm.jvmti, object, &tag);
    else
        tag = search(object);
    hint->index = (uint32_t)(tag >> 32);
    return (uint32_t)tag;
}

uint32_t tag_get(struct reader *reader, jobject object, struct tag_hint *hint)
{
    uint32_t last = hint->index;
    if (reader->stuck)
        return 0;
    if (is_hinted(reader, object, last))
        return hinted[last].value;
    uint32_t value = look_up(reader->env, object, hint);
    reader->stuck = !value && !reader->env;
    return value;
}

/* 0 if there is no room. */
static uint32_t add_hinted(JNIEnv *env, jobject object, uint32_t value)
{
    uint32_t index = hinted_count < MAX_HINTED ? ++hinted_count : MAX_HINTED;
    if (index >= MAX_HINTED)
        return 0;
    hinted[index].value = value;
    hinted[index].object = (*env)->NewWeakGlobalRef(env, object);
    if (!hinted[index].object)
        (*env)->ExceptionClear(env);
    return index;
}

void tag_set(JNIEnv *env, jobject object, uint32_t value)
{
    (*jvm.jvmti)->SetTag(jvm.jvmti, object, tag_of(add_hinted(env, object, value), value));
}
