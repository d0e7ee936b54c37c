#include "probes/java/class_info.h"

#include "core/base/arena.h"
#include "probes/java/tags.h"
#include "stacks/intern.h"
#include "stacks/java_names.h"
#include "stacks/jvm.h"

#include <pthread.h>
#include <string.h>

#define MAX_LAYOUTS 4096
#define STATIC_MODIFIER 0x8
#define MAX_INTERFACE_DEPTH 8

/* A layout is a few offsets and no name, so the table does not grow with the classes loaded. */
static struct {
    pthread_mutex_t lock; /* held to add; nothing under it waits */
    size_t last;
    struct class_layout all[MAX_LAYOUTS]; /* the first is empty */
} layouts = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const struct {
    const char *name;
    uint32_t trait;
} traits[] = {
    {"java.util.concurrent.Executor", CLASS_EXECUTOR},
    {"java.util.TimerThread", CLASS_TIMER_THREAD},
    {"jdk.internal.misc.CarrierThread", CLASS_CARRIER_THREAD},
    {"java.util.concurrent.ScheduledThreadPoolExecutor", CLASS_SCHEDULED},
};

static void consider_int(struct class_layout *layout, const char *holder, const char *name,
                         jfieldID field)
{
    if (strstr(holder, ".ForkJoinPool")) { /* Scala and Akka have had copies of their own */
        /* The parallelism moved from `config` to `mode`, and then to a field of its own. */
        if (!strcmp(name, "parallelism") || !strcmp(name, "mode") ||
            (!strcmp(name, "config") && !layout->bound)) {
            layout->bound = field;
            layout->bound_mask = 0xffff;
        }
    } else if (layout->traits & CLASS_SCHEDULED
                   ? !strcmp(name, "corePoolSize")
                   : !strcmp(name, "maximumPoolSize") ||
                         !strcmp(name + (*name == '_'), "maxThreads")) {
        layout->bound = field;
        layout->bound_mask = INT32_MAX;
    }
}

static void consider_field(struct class_layout *layout, const char *holder, const char *name,
                           const char *signature, jfieldID field)
{
    if (!strcmp(signature, "I"))
        consider_int(layout, holder, name, field);
    else if (*signature == '[' && !strcmp(name, "children"))
        layout->members = field;
    else if (!strcmp(signature, "J") && !strcmp(name, "completedTasks"))
        layout->completed = field;
    else if (!strcmp(signature, "J") && !strcmp(name, "gracefulShutdownTimeout"))
        layout->stop_timeout = field;
    else if (!strcmp(name, "ctl") &&
             !strcmp(signature, "Ljava/util/concurrent/atomic/AtomicInteger;"))
        layout->control = field;
    else if (*signature != 'L')
        return;
    else if (!strcmp(signature, "Ljava/lang/Runnable;") && !layout->wrapped[1])
        layout->wrapped[layout->wrapped[0] != NULL] = field;
    else if (!strcmp(name, "parent") && strstr(signature, "Group;"))
        layout->parent = field;
    else if ((!strcmp(name, "this$0") && !layout->owner) ||
             (!strcmp(name, "pool") && strstr(holder, ".ForkJoinWorkerThread")))
        layout->owner = field;
}

static void consider_fields(struct class_layout *layout, jclass type, const char *holder)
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
        consider_field(layout, holder, name, signature, fields[i]);
        jvm_release(name);
        jvm_release(signature);
    }
    jvm_release(fields);
}

/* Takes in a class or an interface, and then all that it extends. */
static void consider_type(JNIEnv *env, struct class_layout *layout, jclass type, int depth)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    char *name = java_class_name(type);
    if (!name)
        return;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        if (!strcmp(name, traits[i].name))
            layout->traits |= traits[i].trait;
    if (!depth && strcmp(name, "java.lang.Thread") != 0)
        consider_fields(layout, type, name);
    jvm_release(name);

    jint count = 0;
    jclass *interfaces = NULL;
    if (depth < MAX_INTERFACE_DEPTH && (*env)->PushLocalFrame(env, 64) == JNI_OK) {
        (*jvmti)->GetImplementedInterfaces(jvmti, type, &count, &interfaces);
        for (jint i = 0; i < count; i++)
            consider_type(env, layout, interfaces[i], depth + 1);
        jvm_release(interfaces);
        (*env)->PopLocalFrame(env, NULL);
    }
}

static size_t index_of(const struct class_layout *layout)
{
    pthread_mutex_lock(&layouts.lock);
    size_t index = layouts.last;
    while (index && memcmp(&layouts.all[index], layout, sizeof *layout) != 0)
        index--;
    if (!index && layouts.last + 1 < MAX_LAYOUTS) {
        index = ++layouts.last;
        layouts.all[index] = *layout;
    }
    pthread_mutex_unlock(&layouts.lock);
    if (!index)
        recorder_count_unnamed();
    return index;
}

/* The tag has the name's id in its low half, and the layout's index above that. */
RARE static uint64_t learn(JNIEnv *env, jclass type, struct tag_hint *hint)
{
    struct class_layout layout = {0};
    for (jclass at = (*env)->NewLocalRef(env, type), super; at; at = super) {
        consider_type(env, &layout, at, 0);
        super = (*env)->GetSuperclass(env, at);
        (*env)->DeleteLocalRef(env, at);
    }
    char *name = java_class_name(type);
    uint64_t tag = index_of(&layout) << 32 | (name ? java_text_id(name) : 0);
    jvm_release(name);
    tag_set(env, type, hint, tag);
    return tag;
}

struct class_info class_info_of(JNIEnv *env, jobject object, enum object_sort sort)
{
    static struct tag_hint hints[OBJECT_SORTS];
    jclass type = (*env)->GetObjectClass(env, object);
    uint64_t tag = tag_get(env, type, &hints[sort]);
    if (!intern_keep_text((uint32_t)tag))
        tag = learn(env, type, &hints[sort]);
    (*env)->DeleteLocalRef(env, type);
    return (struct class_info){(uint32_t)tag, &layouts.all[tag >> 32]};
}
