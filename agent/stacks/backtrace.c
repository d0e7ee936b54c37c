#include "stacks/backtrace.h"

#include "stacks/elements.h"

#define ELEMENTS "[Ljava/lang/StackTraceElement;"
#define HEAP_ROOM_BYTES (512 << 10)
#define CHUNK_FRAMES 32

static struct {
    jclass throwable, element, type, objects, shorts, ints, longs;
    jfieldID record, depth, redefinitions;
    jmethodID fill;
    /* One of these three names the frames: in JDK 8, in 9 to 18, and later. */
    jmethodID get_element, name_from_throwable, name_from_record;
} members;

void backtrace_prepare(struct lookup *lookup)
{
    members.element = elements_prepare(lookup);
    members.name_from_throwable = lookup_static_method(IF_PRESENT(lookup), "initStackTraceElements",
                                                       "(" ELEMENTS "Ljava/lang/Throwable;)V");
    members.name_from_record = lookup_static_method(IF_PRESENT(lookup), "initStackTraceElements",
                                                    "(" ELEMENTS "Ljava/lang/Object;I)V");
    members.throwable = lookup_class(lookup, "java/lang/Throwable");
    members.fill = lookup_method(lookup, "fillInStackTrace", "(I)Ljava/lang/Throwable;");
    members.record = lookup_field(lookup, "backtrace", "Ljava/lang/Object;");
    if (members.name_from_throwable || members.name_from_record)
        members.depth = lookup_field(lookup, "depth", "I");
    else
        members.get_element =
            lookup_method(lookup, "getStackTraceElement", "(I)Ljava/lang/StackTraceElement;");
    members.type = lookup_class(lookup, "java/lang/Class");
    members.redefinitions = lookup_field(lookup, "classRedefinedCount", "I");
    members.objects = lookup_class(lookup, "[Ljava/lang/Object;");
    members.shorts = lookup_class(lookup, "[S");
    members.ints = lookup_class(lookup, "[I");
    members.longs = lookup_class(lookup, "[J");
}

static bool is_a(JNIEnv *env, jobject object, jclass type)
{
    return object && (*env)->IsInstanceOf(env, object, type);
}

/* Adds an array of numbers or of classes to the hash. False if it is another array of objects. */
static bool hash_column(JNIEnv *env, jobject column, struct backtrace *backtrace)
{
    union {
        jshort shorts[CHUNK_FRAMES];
        jint ints[CHUNK_FRAMES];
        jlong longs[CHUNK_FRAMES + 2];
    } values = {
        .longs = {[CHUNK_FRAMES] = (jlong)backtrace->hash.low64, (jlong)backtrace->hash.high64}};
    jsize count = (*env)->GetArrayLength(env, column);
    count = count < CHUNK_FRAMES ? count : CHUNK_FRAMES;
    if (is_a(env, column, members.shorts)) {
        (*env)->GetShortArrayRegion(env, column, 0, count, values.shorts);
    } else if (is_a(env, column, members.ints)) {
        (*env)->GetIntArrayRegion(env, column, 0, count, values.ints);
    } else if (is_a(env, column, members.longs)) {
        (*env)->GetLongArrayRegion(env, column, 0, count, values.longs);
    } else if (is_a(env, column, members.objects)) {
        jsize used = 0;
        for (jobject type;
             used < count && (type = (*env)->GetObjectArrayElement(env, column, used));
             (*env)->DeleteLocalRef(env, type)) {
            if (!used && !is_a(env, type, members.type))
                return false;
            /* JDK 8 does not always give a redefined class's frames a new version. */
            values.longs[used++] = (jlong)jvm_identity_hash(type) << 32 |
                                   (*env)->GetIntField(env, type, members.redefinitions);
        }
        backtrace->frame_count += (size_t)used;
        if (used && backtrace->chunk_count < COUNT_OF(backtrace->classes))
            backtrace->classes[backtrace->chunk_count++] = (*env)->NewLocalRef(env, column);
    }
    backtrace->hash = XXH3_128bits(&values, sizeof values);
    return true;
}

/* A chunk is an array of columns for 32 frames: their methods, places, classes and so on. One of
 * its elements is the next chunk, which this returns. */
static jobject hash_chunk(JNIEnv *env, jobject chunk, struct backtrace *backtrace)
{
    jobject next = NULL;
    for (jsize i = 0, count = (*env)->GetArrayLength(env, chunk); i < count; i++) {
        jobject column = (*env)->GetObjectArrayElement(env, chunk, i);
        bool is_array = is_a(env, column, members.objects) || is_a(env, column, members.longs) ||
                        is_a(env, column, members.ints) || is_a(env, column, members.shorts);
        if (is_array && !hash_column(env, column, backtrace) && !next)
            next = column;
        else
            (*env)->DeleteLocalRef(env, column);
    }
    return next;
}

bool backtrace_take(JNIEnv *env, struct backtrace *backtrace)
{
    *backtrace = (struct backtrace){0};
    if (!jvm_heap_has_room(HEAP_ROOM_BYTES) ||
        !(backtrace->throwable = (*env)->AllocObject(env, members.throwable)))
        return false;
    (*env)->CallNonvirtualObjectMethod(env, backtrace->throwable, members.throwable, members.fill,
                                       0);
    if ((*env)->ExceptionCheck(env))
        return false;
    backtrace->record = (*env)->GetObjectField(env, backtrace->throwable, members.record);
    jobject chunk = is_a(env, backtrace->record, members.objects) ? backtrace->record : NULL;
    for (size_t i = 0; chunk && i < COUNT_OF(backtrace->classes); i++)
        chunk = hash_chunk(env, chunk, backtrace);
    return backtrace->frame_count > 0;
}

/* The JVM fills in an array of blank elements, which must have one for each frame. */
static jobjectArray name_all(JNIEnv *env, const struct backtrace *backtrace)
{
    jint depth = (*env)->GetIntField(env, backtrace->throwable, members.depth);
    jobjectArray elements = (*env)->NewObjectArray(env, depth, members.element, NULL);
    for (jint i = 0; elements && i < depth; i++) {
        jobject element = (*env)->AllocObject(env, members.element);
        if (!element)
            return NULL;
        (*env)->SetObjectArrayElement(env, elements, i, element);
        (*env)->DeleteLocalRef(env, element);
    }
    if (elements && members.name_from_record)
        (*env)->CallStaticVoidMethod(env, members.element, members.name_from_record, elements,
                                     backtrace->record, depth);
    else if (elements)
        (*env)->CallStaticVoidMethod(env, members.element, members.name_from_throwable, elements,
                                     backtrace->throwable);
    return elements;
}

void backtrace_name(JNIEnv *env, const struct backtrace *backtrace, struct frame_list *list)
{
    jobjectArray elements = members.get_element ? NULL : name_all(env, backtrace);
    for (jint i = 0;
         (size_t)i < backtrace->frame_count && !list->truncated && !(*env)->ExceptionCheck(env);
         i++) {
        jobject element =
            elements ? (*env)->GetObjectArrayElement(env, elements, i)
                     : (*env)->CallObjectMethod(env, backtrace->throwable, members.get_element, i);
        if ((*env)->ExceptionCheck(env))
            return;
        jclass type = elements ? NULL
                               : (*env)->GetObjectArrayElement(
                                     env, backtrace->classes[i / CHUNK_FRAMES], i % CHUNK_FRAMES);
        elements_add(env, element, type, list);
        (*env)->DeleteLocalRef(env, element);
        (*env)->DeleteLocalRef(env, type);
    }
}
