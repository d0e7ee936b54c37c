#include "probes/java/shape.h"

#include "core/base/table.h"
#include "probes/java/jvm.h"
#include "stacks/hotspot.h"
#include "stacks/intern.h"
#include "stacks/java_names.h"

#include <pthread.h>

#define MAX_SHAPES 4096
#define STATIC_MODIFIER 0x8
#define MAX_INTERFACE_DEPTH 8

/* A class that is loaded again has the same shape, so the table does not grow with redeploys. */
static struct {
    pthread_mutex_t lock; /* held to add; nothing under it waits */
    size_t last;
    struct shape all[MAX_SHAPES]; /* the first is empty */
} shapes = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const struct {
    const char *name;
    uint32_t trait;
} traits[] = {
    {"java.util.concurrent.Executor", SHAPE_EXECUTOR},
    {"java.util.TimerThread", SHAPE_TIMER_THREAD},
    {"jdk.internal.misc.CarrierThread", SHAPE_CARRIER_THREAD},
    {"java.util.concurrent.ScheduledThreadPoolExecutor", SHAPE_SCHEDULED},
};

static void release(void *memory)
{
    (*jvm.jvmti)->Deallocate(jvm.jvmti, memory);
}

static void consider_int(struct shape *shape, const char *holder, const char *name, jfieldID field)
{
    if (!strcmp(holder, "java.util.concurrent.ForkJoinPool")) {
        const char *parallelism = hotspot.version < 9    ? "config"
                                  : hotspot.version < 19 ? "mode"
                                                         : "parallelism";
        if (!strcmp(name, parallelism)) {
            shape->bound = field;
            shape->bound_mask = 0xffff;
        }
    } else if (shape->traits & SHAPE_SCHEDULED ? !strcmp(name, "corePoolSize")
                                               : !strcmp(name, "maximumPoolSize") ||
                                                     !strcmp(name + (*name == '_'), "maxThreads")) {
        shape->bound = field;
        shape->bound_mask = INT32_MAX;
    }
}

static void consider_field(struct shape *shape, const char *holder, const char *name,
                           const char *signature, jfieldID field)
{
    if (!strcmp(signature, "I"))
        consider_int(shape, holder, name, field);
    else if (*signature == '[' && !strcmp(name, "children"))
        shape->members = field;
    else if (*signature != 'L')
        return;
    else if (!strcmp(signature, "Ljava/lang/Runnable;") && !shape->wrapped[1])
        shape->wrapped[shape->wrapped[0] != NULL] = field;
    else if (!strcmp(name, "parent") && strstr(signature, "Group;"))
        shape->parent = field;
    else if ((!strcmp(name, "this$0") && !shape->owner) ||
             (!strcmp(name, "pool") &&
              !strcmp(holder, "java.util.concurrent.ForkJoinWorkerThread")))
        shape->owner = field;
}

static void consider_fields(struct shape *shape, jclass type, const char *holder)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    jint count;
    jfieldID *fields;
    if ((*jvmti)->GetClassFields(jvmti, type, &count, &fields) != JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++) {
        jint modifiers = STATIC_MODIFIER;
        char *name;
        char *signature;
        (*jvmti)->GetFieldModifiers(jvmti, type, fields[i], &modifiers);
        if (modifiers & STATIC_MODIFIER ||
            (*jvmti)->GetFieldName(jvmti, type, fields[i], &name, &signature, NULL) !=
                JVMTI_ERROR_NONE)
            continue;
        consider_field(shape, holder, name, signature, fields[i]);
        release(name);
        release(signature);
    }
    release(fields);
}

/* Takes in a class or an interface, and then all that it extends. */
static void consider_type(JNIEnv *env, struct shape *shape, jclass type, int depth)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    char *name = java_class_name(jvmti, type);
    if (!name)
        return;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (!strcmp(name, traits[i].name))
            shape->traits |= traits[i].trait;
    if (!depth && strcmp(name, "java.lang.Thread") != 0)
        consider_fields(shape, type, name);
    release(name);

    jint count = 0;
    jclass *interfaces = NULL;
    if (depth < MAX_INTERFACE_DEPTH && (*env)->PushLocalFrame(env, 64) == JNI_OK) {
        (*jvmti)->GetImplementedInterfaces(jvmti, type, &count, &interfaces);
        for (jint i = 0; i < count; i++)
            consider_type(env, shape, interfaces[i], depth + 1);
        release(interfaces);
        (*env)->PopLocalFrame(env, NULL);
    }
}

static size_t index_of(const struct shape *shape)
{
    pthread_mutex_lock(&shapes.lock);
    size_t index = shapes.last;
    while (index && memcmp(&shapes.all[index], shape, sizeof *shape) != 0)
        index--;
    if (!index && shapes.last + 1 < MAX_SHAPES) {
        index = ++shapes.last;
        shapes.all[index] = *shape;
    }
    pthread_mutex_unlock(&shapes.lock);
    if (!index)
        recorder_count_unnamed();
    return index;
}

RARE static uint32_t learn(JNIEnv *env, jclass type)
{
    struct shape shape = {.name = java_text_id(jvm.jvmti, java_class_name(jvm.jvmti, type))};
    for (jclass at = (*env)->NewLocalRef(env, type), super; at; at = super) {
        consider_type(env, &shape, at, 0);
        super = (*env)->GetSuperclass(env, at);
        (*env)->DeleteLocalRef(env, at);
    }
    uint32_t tag = (uint32_t)index_of(&shape) + 1;
    if (shape.name)
        tag_set(env, type, tag);
    return tag;
}

const struct shape *shape_of(struct reader *reader, jobject object, struct tag_hint *hint)
{
    jclass type = object_class(reader, object);
    uint32_t tag = tag_get(reader, type, hint);
    if (tag > 1 && !intern_keep_text(shapes.all[tag - 1].name))
        tag = 0; /* its name was given up, and only JNI can read it again */
    reader->stuck |= !tag && !reader->env;
    if (!tag && reader->env)
        tag = learn(reader->env, type);
    object_release(reader, type);
    return &shapes.all[tag ? tag - 1 : 0];
}
