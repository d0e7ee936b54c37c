/* A worker's task is an inner class of its executor, perhaps inside a few wrappers. That holds for
 * the JDK's pools and for those of Tomcat, Jetty, Netty and JBoss, so none is named here. */
#include "probes/java/pool.h"

#include "probes/java/jvm.h"
#include "stacks/intern.h"

#define MAX_WRAPPERS 5

HOT_DATA static struct tag_hint task_hints[MAX_WRAPPERS + 1], executor_hints[2];

static uint32_t identity_of(const struct reader *reader, jobject object)
{
    if (!reader->env)
        return POOL_UNHASHED;
    jint hash = 0;
    (*jvm.jvmti)->GetObjectHashCode(jvm.jvmti, object, &hash);
    return (uint32_t)hash;
}

static uint32_t bound_of(struct reader *reader, jobject executor, const struct shape *shape)
{
    if (shape->bound) {
        uint32_t bound = object_int(reader, executor, shape->bound);
        bound &= (uint32_t)shape->bound_mask;
        return bound ? bound : 1;
    }
    jarray members = shape->members ? object_field(reader, executor, shape->members) : NULL;
    if (!members)
        return 0;
    jsize count = array_length(reader, members);
    object_release(reader, members);
    return (uint32_t)count;
}

/* The pool that an object's field refers to, if it does. */
static struct java_pool pool_in(struct reader *reader, jobject object, jfieldID field,
                                bool try_parent)
{
    struct java_pool pool = {0};
    jobject executor = field ? object_field(reader, object, field) : NULL;
    if (!executor)
        return pool;
    const struct shape *shape = shape_of(reader, executor, &executor_hints[try_parent]);
    if (shape->traits & SHAPE_EXECUTOR) {
        if (try_parent)
            pool = pool_in(reader, executor, shape->parent, false);
        if (!pool.id)
            pool = (struct java_pool){identity_of(reader, executor), shape->name,
                                      bound_of(reader, executor, shape), object, field};
    }
    object_release(reader, executor);
    return pool;
}

HOT_SHARED static struct java_pool search(struct reader *reader, jobject task,
                                          const struct shape *shape, int wrappers)
{
    struct java_pool pool = pool_in(reader, task, shape->owner, true);
    for (size_t i = 0; i < 2 && !pool.id && shape->wrapped[i] && wrappers < MAX_WRAPPERS; i++) {
        jobject inner = object_field(reader, task, shape->wrapped[i]);
        if (inner) {
            pool = search(reader, inner, shape_of(reader, inner, &task_hints[wrappers + 1]),
                          wrappers + 1);
            object_release(reader, inner);
        }
    }
    return pool;
}

/* Most plain threads end here. The copy lets the caller's reader stay a constant. */
static struct java_pool search_from(struct reader *reader, jobject task, const struct shape *shape)
{
    if (!shape->owner && !shape->wrapped[0])
        return (struct java_pool){0};
    struct reader copy = *reader;
    struct java_pool pool = search(&copy, task, shape, 0);
    reader->stuck = copy.stuck;
    return pool;
}

struct java_pool pool_find(struct reader *reader, jthread thread, const struct shape *shape,
                           jobject fields, struct pool_shortcut *shortcut)
{
    shortcut->field = NULL;
    if (shape->traits & SHAPE_TIMER_THREAD)
        return (struct java_pool){.id = identity_of(reader, thread),
                                  .class_name = intern_text("java.util.Timer"),
                                  .bound = 1};
    uint64_t stamp = reader->env ? 0 : object_stamp(reader, fields, jvm.task);
    jobject task = object_field(reader, fields, jvm.task);
    struct java_pool pool = task ? search_from(reader, task, shape_of(reader, task, &task_hints[0]))
                                 : (struct java_pool){0};
    if (stamp && pool.referrer == task)
        *shortcut = (struct pool_shortcut){pool.field, stamp};
    return pool.id ? pool : search_from(reader, thread, shape);
}

WARM static uint32_t find_again(JNIEnv *env, jthread thread, const struct shape *shape,
                                jobject fields)
{
    return pool_find(&(struct reader){.env = env}, thread, shape, fields,
                     &(struct pool_shortcut){0})
        .id;
}

uint32_t pool_id(JNIEnv *env, jthread thread, const struct shape *shape,
                 struct pool_shortcut shortcut)
{
    struct reader reader = {.env = env};
    jobject fields = jvm_thread_fields(&reader, thread);
    jobject task = shortcut.field ? object_field(&reader, fields, jvm.task) : NULL;
    /* Any other task might not have that field. */
    if (!task || object_stamp(&reader, fields, jvm.task) != shortcut.task_stamp)
        return find_again(env, thread, shape, fields);
    return identity_of(&reader, object_field(&reader, task, shortcut.field));
}
