#include "probes/java/jvm.h"

#include "stacks/hotspot.h"

#define FIRST_WITH_HOLDER 19

HOT_DATA struct jvm jvm;

struct lookup {
    JNIEnv *env;
    bool missing;
};

static jfieldID field(struct lookup *lookup, jclass type, const char *name, const char *signature)
{
    JNIEnv *env = lookup->env;
    jfieldID id = type ? (*env)->GetFieldID(env, type, name, signature) : NULL;
    if (!id) {
        (*env)->ExceptionClear(env);
        lookup->missing = true;
    }
    return id;
}

/* The class in java.lang that an object's class extends. FindClass would run a class loader. */
static jclass base_class(JNIEnv *env, jobject object)
{
    jclass type = object ? (*env)->GetObjectClass(env, object) : NULL;
    for (jclass super; type && (super = (*env)->GetSuperclass(env, type)); type = super) {
        jclass above = (*env)->GetSuperclass(env, super);
        if (!above)
            break;
        (*env)->DeleteLocalRef(env, above);
        (*env)->DeleteLocalRef(env, type);
    }
    return type;
}

static bool find_fields(JNIEnv *env, jthread self)
{
    struct lookup lookup = {env, false};
    jclass thread = base_class(env, self);
    jvm.name = field(&lookup, thread, "name", "Ljava/lang/String;");
    jvm.id = field(&lookup, thread, "tid", "J");
    jvm.java_thread = field(&lookup, thread, "eetop", "J");
    if (hotspot.version >= FIRST_WITH_HOLDER)
        jvm.holder = field(&lookup, thread, "holder", "Ljava/lang/Thread$FieldHolder;");
    if (lookup.missing)
        return false;
    jobject fields = jvm_thread_fields(&(struct reader){.env = env}, self);
    jclass holder = base_class(env, fields);
    jvm.group = field(&lookup, holder, "group", "Ljava/lang/ThreadGroup;");
    jvm.daemon = field(&lookup, holder, "daemon", "Z");
    jvm.priority = field(&lookup, holder, "priority", "I");
    jvm.task = field(&lookup, holder, jvm.holder ? "task" : "target", "Ljava/lang/Runnable;");
    jvm.stack_size = field(&lookup, holder, "stackSize", "J");
    if (lookup.missing)
        return false;
    jclass group = base_class(env, (*env)->GetObjectField(env, fields, jvm.group));
    jvm.group_name = field(&lookup, group, "name", "Ljava/lang/String;");
    jvm.thread_class = (*env)->NewGlobalRef(env, thread);
    return !lookup.missing && jvm.thread_class;
}

static void learn(JNIEnv *env)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    /* Not at load: on 8, any capability then turns class data sharing off. */
    jvmtiCapabilities capabilities = {
        .can_get_line_numbers = 1, .can_get_source_file_name = 1, .can_tag_objects = 1};
    jthread self = NULL;
    if ((*jvmti)->AddCapabilities(jvmti, &capabilities) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetCurrentThread(jvmti, &self) != JVMTI_ERROR_NONE || !find_fields(env, self))
        return;
    hotspot_learn_layout(env, (uintptr_t)(*env)->GetLongField(env, self, jvm.java_thread));
    objects_learn_layout(env, self, jvm.name);
    jvm.ready = true;
}

RARE static bool learn_once_live(JNIEnv *env)
{
    static atomic_bool tried;
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    (*jvm.jvmti)->GetPhase(jvm.jvmti, &phase);
    if (phase == JVMTI_PHASE_LIVE && !atomic_exchange(&tried, true) &&
        (*env)->PushLocalFrame(env, 32) == JNI_OK) {
        learn(env);
        (*env)->PopLocalFrame(env, NULL);
    }
    return jvm.ready;
}

bool jvm_prepare(JNIEnv *env)
{
    return jvm.ready || learn_once_live(env);
}

JNIEnv *jvm_current_env(void)
{
    void *env = NULL;
    return jvm.ready && (*jvm.vm)->GetEnv(jvm.vm, &env, JNI_VERSION_1_6) == JNI_OK ? env : NULL;
}

jobject jvm_thread_fields(struct reader *reader, jthread thread)
{
    return jvm.holder ? object_field(reader, thread, jvm.holder) : thread;
}
