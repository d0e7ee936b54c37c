/* A worker's task is an inner class of its executor, perhaps inside a few wrappers. That holds for
 * the JDK's pools and for those of Tomcat, Jetty, Netty and JBoss, so none is named here. */
#include "probes/java/pool.h"

#include "probes/java/jvm.h"
#include "stacks/intern.h"

#define MAX_WRAPPERS 5

HOT_DATA static struct tag_hint task_hints[MAX_WRAPPERS + 1], executor_hints[2];

static uint32_t identity_of(jobject object)
{
    jint hash = 0;
    (*jvm.jvmti)->GetObjectHashCode(jvm.jvmti, object, &hash);
    return (uint32_t)hash;
}

static uint32_t bound_of(JNIEnv *env, jobject executor, const struct shape *shape)
{
    if (shape->bound) {
        uint32_t bound = (uint32_t)(*env)->GetIntField(env, executor, shape->bound);
        bound &= (uint32_t)shape->bound_mask;
        return bound ? bound : 1;
    }
    jarray members = shape->members ? (*env)->GetObjectField(env, executor, shape->members) : NULL;
    if (!members)
        return 0;
    jsize count = (*env)->GetArrayLength(env, members);
    (*env)->DeleteLocalRef(env, members);
    return (uint32_t)count;
}

/* The pool that an object's field refers to, if it does. */
static struct java_pool pool_in(JNIEnv *env, jobject object, jfieldID field, bool try_parent)
{
    struct java_pool pool = {0};
    jobject executor = field ? (*env)->GetObjectField(env, object, field) : NULL;
    if (!executor)
        return pool;
    const struct shape *shape = shape_of(env, executor, &executor_hints[try_parent]);
    if (shape->traits & SHAPE_EXECUTOR) {
        if (try_parent)
            pool = pool_in(env, executor, shape->parent, false);
        if (!pool.id)
            pool = (struct java_pool){identity_of(executor), shape->name,
                                      bound_of(env, executor, shape)};
    }
    (*env)->DeleteLocalRef(env, executor);
    return pool;
}

static struct java_pool search(JNIEnv *env, jobject task, const struct shape *shape, int wrappers)
{
    struct java_pool pool = pool_in(env, task, shape->owner, true);
    for (size_t i = 0; i < 2 && !pool.id && shape->wrapped[i] && wrappers < MAX_WRAPPERS; i++) {
        jobject inner = (*env)->GetObjectField(env, task, shape->wrapped[i]);
        if (inner) {
            pool =
                search(env, inner, shape_of(env, inner, &task_hints[wrappers + 1]), wrappers + 1);
            (*env)->DeleteLocalRef(env, inner);
        }
    }
    return pool;
}

struct java_pool pool_find(JNIEnv *env, jthread thread, const struct shape *shape, jobject task)
{
    if (shape->traits & SHAPE_TIMER_THREAD)
        return (struct java_pool){identity_of(thread), intern_text("java.util.Timer"), 1};
    struct java_pool pool =
        task ? search(env, task, shape_of(env, task, &task_hints[0]), 0) : (struct java_pool){0};
    return pool.id ? pool : search(env, thread, shape, 0);
}
