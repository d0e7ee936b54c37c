#include "stacks/jvm.h"

#include "stacks/hotspot.h"

struct jvm jvm;

static void *found(struct lookup *lookup, void *member)
{
    if (!member) {
        (*lookup->env)->ExceptionClear(lookup->env);
        lookup->missing = true;
    }
    return member;
}

jclass lookup_class(struct lookup *lookup, const char *name)
{
    JNIEnv *env = lookup->env;
    jclass type = found(lookup, (*env)->FindClass(env, name));
    lookup->type = found(lookup, (*env)->NewGlobalRef(env, type));
    (*env)->DeleteLocalRef(env, type);
    return lookup->type;
}

jfieldID lookup_field(struct lookup *lookup, const char *name, const char *signature)
{
    JNIEnv *env = lookup->env;
    jclass type = lookup->type;
    return found(lookup, type ? (*env)->GetFieldID(env, type, name, signature) : NULL);
}

jmethodID lookup_method(struct lookup *lookup, const char *name, const char *signature)
{
    JNIEnv *env = lookup->env;
    jclass type = lookup->type;
    return found(lookup, type ? (*env)->GetMethodID(env, type, name, signature) : NULL);
}

jmethodID lookup_static_method(struct lookup *lookup, const char *name, const char *signature)
{
    JNIEnv *env = lookup->env;
    jclass type = lookup->type;
    return found(lookup, type ? (*env)->GetStaticMethodID(env, type, name, signature) : NULL);
}

void jvm_release(void *memory)
{
    (*jvm.jvmti)->Deallocate(jvm.jvmti, memory);
}

uint32_t jvm_identity_hash(jobject object)
{
    jint hash = 0;
    (*jvm.jvmti)->GetObjectHashCode(jvm.jvmti, object, &hash);
    return (uint32_t)hash;
}

bool jvm_heap_has_room(jlong bytes)
{
    if (!hotspot.free_heap || !hotspot.total_heap || !hotspot.max_heap)
        return true;
    jlong free_bytes = hotspot.free_heap();
    return free_bytes >= bytes || hotspot.max_heap() - hotspot.total_heap() + free_bytes >= bytes;
}
