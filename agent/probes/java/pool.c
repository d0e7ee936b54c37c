/* A worker's task is an inner class of its executor, perhaps inside a few wrappers. That holds for
 * the JDK's pools and for those of Tomcat, Jetty, Netty and JBoss, so none is named here. */
#include "probes/java/pool.h"

#include "probes/java/thread_fields.h"
#include "stacks/intern.h"

#define MAX_WRAPPERS 5

static uint32_t bound_of(JNIEnv *env, jobject executor, const struct class_layout *layout)
{
    if (layout->bound) {
        uint32_t bound = (uint32_t)(*env)->GetIntField(env, executor, layout->bound);
        bound &= layout->bound_mask;
        return bound ? bound : 1;
    }
    jarray members =
        layout->members ? (*env)->GetObjectField(env, executor, layout->members) : NULL;
    return members ? (uint32_t)(*env)->GetArrayLength(env, members) : 0;
}

/* The pool that an object's field refers to, if it does. An event loop stands for its group. */
static struct java_pool pool_in(JNIEnv *env, jobject object, jfieldID field, bool try_group)
{
    jobject executor = field ? (*env)->GetObjectField(env, object, field) : NULL;
    if (!executor)
        return (struct java_pool){0};
    struct class_info info = class_info_of(env, executor, AN_OWNER);
    if (!(info.layout->traits & CLASS_EXECUTOR)) {
        (*env)->DeleteLocalRef(env, executor);
        return (struct java_pool){0};
    }
    uint32_t id = jvm_identity_hash(executor);
    struct java_pool pool = pool_in(env, executor, try_group ? info.layout->parent : NULL, false);
    if (!pool.id)
        pool = (struct java_pool){.id = id,
                                  .class_name = info.name,
                                  .bound = bound_of(env, executor, info.layout),
                                  .executor = executor,
                                  .control = info.layout->control};
    if (!pool.built.stack)
        pool.built = builders_find(id);
    return pool;
}

static struct java_pool search(JNIEnv *env, jobject task, const struct class_layout *layout,
                               int wrappers)
{
    struct java_pool pool = pool_in(env, task, layout->owner, true);
    pool.worker = task;
    pool.completed = layout->completed;
    for (size_t i = 0; i < 2 && !pool.id && layout->wrapped[i] && wrappers < MAX_WRAPPERS; i++) {
        jobject inner = (*env)->GetObjectField(env, task, layout->wrapped[i]);
        if (inner)
            pool =
                search(env, inner, class_info_of(env, inner, A_WRAPPED_TASK).layout, wrappers + 1);
        if (!pool.id)
            (*env)->DeleteLocalRef(env, inner);
    }
    return pool.id ? pool : (struct java_pool){0};
}

struct java_pool pool_find(JNIEnv *env, jobject thread, jobject holder,
                           const struct class_layout *layout)
{
    if (layout->traits & CLASS_TIMER_THREAD)
        return (struct java_pool){.id = jvm_identity_hash(thread),
                                  .class_name = intern_text("java.util.Timer"),
                                  .bound = 1};
    jobject task = (*env)->GetObjectField(env, holder, thread_fields.task);
    struct java_pool pool = task ? search(env, task, class_info_of(env, task, A_TASK).layout, 0)
                                 : (struct java_pool){0};
    return pool.id ? pool : search(env, thread, layout, 0);
}
