#include "stacks/objects.h"

#include "core/base/arena.h"
#include "core/base/hot.h"
#include "stacks/hotspot.h"

#include <stdatomic.h>

/* The tables leave these out. They hold for every JVM whose frames are known. */
#define REFERENCE_TAGS 3UL
#define FIELD_TAG_BITS 2
#define PLAIN_FIELD_TAG 2
#define CLASS_OFFSET 8
#define ARRAY_LENGTH_OFFSET 12
#define ARRAY_DATA_OFFSET 16
#define FIRST_WITH_CODER 9
#define FIRST_WITH_MIRROR_HANDLE 10

/* How 32 bits stand for an address. */
struct compression {
    uintptr_t base;
    uint32_t shift;
};

HOT_DATA static struct {
    bool known;
    struct compression objects, classes;
    uintptr_t low, bytes;
    const _Atomic uint32_t *collections;
    size_t mirror;
    jfieldID string_value, string_coder;
} heap;

/* Other collectors move objects outside safepoints, other headers differ, and checked JNI would
 * take a stamp for a mistake. */
static bool flags_allow(void)
{
    return (exported_flag_is_on("UseG1GC") || exported_flag_is_on("UseSerialGC") ||
            exported_flag_is_on("UseParallelGC")) &&
           exported_flag_is_on("UseCompressedOops") &&
           exported_flag_is_on("UseCompressedClassPointers") &&
           !exported_flag_is_on("UseCompactObjectHeaders") && !exported_flag_is_on("CheckJNICalls");
}

static struct compression compression_of(const char *types, const char *old_base,
                                         const char *old_shift)
{
    bool old = exported_has(types, old_base);
    uintptr_t shift = exported_place(types, old ? old_shift : "_shift");
    return (struct compression){exported_static(types, old ? old_base : "_base"),
                                shift ? AT(uint32_t, shift) : 0};
}

static bool learn_heap(void)
{
    exported_begin();
    heap.objects =
        compression_of("CompressedOops Universe", "_narrow_oop._base", "_narrow_oop._shift");
    heap.classes = compression_of("CompressedKlassPointers Universe", "_narrow_klass._base",
                                  "_narrow_klass._shift");
    heap.mirror = exported_place("Klass", "_java_mirror");
    uintptr_t collected = exported_static("Universe", "_collectedHeap");
    uintptr_t region = collected + exported_place("CollectedHeap", "_reserved");
    uintptr_t start = region + exported_place("MemRegion", "_start");
    uintptr_t words = region + exported_place("MemRegion", "_word_size");
    heap.collections = (void *)(collected + exported_place("CollectedHeap", "_total_collections"));
    if (!exported_all_found() || !collected)
        return false;
    heap.low = AT(uintptr_t, start);
    heap.bytes = AT(size_t, words) * sizeof(uintptr_t);
    return true;
}

static bool learn_strings(JNIEnv *env, jstring example)
{
    jclass type = (*env)->GetObjectClass(env, example);
    bool coded = hotspot.version >= FIRST_WITH_CODER;
    heap.string_value = (*env)->GetFieldID(env, type, "value", coded ? "[B" : "[C");
    if (heap.string_value && coded)
        heap.string_coder = (*env)->GetFieldID(env, type, "coder", "B");
    (*env)->ExceptionClear(env);
    return heap.string_value && (heap.string_coder || !coded);
}

static uintptr_t expand(struct compression compression, uint32_t bits)
{
    return compression.base + ((uintptr_t)bits << compression.shift);
}

static uintptr_t referent_of(jobject reference)
{
    return AT(volatile uintptr_t, (uintptr_t)reference & ~REFERENCE_TAGS);
}

void objects_learn_layout(JNIEnv *env, jobject example, jfieldID field)
{
    if (!hotspot.knows_frames || (uintptr_t)field % (1U << FIELD_TAG_BITS) != PLAIN_FIELD_TAG ||
        !flags_allow() || !learn_heap())
        return;
    jstring string = (*env)->GetObjectField(env, example, field);
    uint32_t bits = (uint32_t)(*env)->GetIntField(env, example, field);
    heap.known =
        string && referent_of(string) == expand(heap.objects, bits) && learn_strings(env, string);
}

bool objects_hold_still(JNIEnv *env)
{
    return heap.known && hotspot_in_vm(env);
}

/* The hint keeps the calls out of the way of the usual case. */
static bool uses_jni(const struct reader *reader)
{
    return __builtin_expect(reader->env != NULL, false);
}

static jobject checked(struct reader *reader, uintptr_t address)
{
    if (address - heap.low < heap.bytes)
        return (jobject)address;
    reader->stuck = true;
    return NULL;
}

static uintptr_t place_of(jobject object, jfieldID field)
{
    return (uintptr_t)object + ((uintptr_t)field >> FIELD_TAG_BITS);
}

jobject object_of(struct reader *reader, jobject reference)
{
    return checked(reader, referent_of(reference));
}

void object_release(struct reader *reader, jobject object)
{
    if (uses_jni(reader))
        (*reader->env)->DeleteLocalRef(reader->env, object);
}

bool object_is(struct reader *reader, jobject object, jweak other)
{
    return uses_jni(reader) ? (*reader->env)->IsSameObject(reader->env, object, other)
                            : referent_of(other) == (uintptr_t)object;
}

jclass object_class(struct reader *reader, jobject object)
{
    if (uses_jni(reader))
        return (*reader->env)->GetObjectClass(reader->env, object);
    uintptr_t type = expand(heap.classes, AT(uint32_t, (uintptr_t)object + CLASS_OFFSET));
    uintptr_t mirror = AT(uintptr_t, type + heap.mirror);
    return checked(reader,
                   hotspot.version >= FIRST_WITH_MIRROR_HANDLE ? AT(uintptr_t, mirror) : mirror);
}

jobject object_field(struct reader *reader, jobject object, jfieldID field)
{
    if (uses_jni(reader))
        return (*reader->env)->GetObjectField(reader->env, object, field);
    uint32_t bits = AT(volatile uint32_t, place_of(object, field));
    return bits ? checked(reader, expand(heap.objects, bits)) : NULL;
}

bool object_bool(struct reader *reader, jobject object, jfieldID field)
{
    return uses_jni(reader) ? (*reader->env)->GetBooleanField(reader->env, object, field)
                            : AT(jboolean, place_of(object, field));
}

uint32_t object_int(struct reader *reader, jobject object, jfieldID field)
{
    return uses_jni(reader) ? (uint32_t)(*reader->env)->GetIntField(reader->env, object, field)
                            : AT(uint32_t, place_of(object, field));
}

uint64_t object_long(struct reader *reader, jobject object, jfieldID field)
{
    return uses_jni(reader) ? (uint64_t)(*reader->env)->GetLongField(reader->env, object, field)
                            : AT(uint64_t, place_of(object, field));
}

jsize array_length(struct reader *reader, jarray array)
{
    return uses_jni(reader) ? (*reader->env)->GetArrayLength(reader->env, array)
                            : AT(jsize, (uintptr_t)array + ARRAY_LENGTH_OFFSET);
}

/* With a coder the array is of bytes, and a unit takes two unless the coder is 0. */
static bool has_wide_units(jstring string)
{
    return !heap.string_coder || AT(jbyte, place_of(string, heap.string_coder));
}

jsize string_length(struct reader *reader, jstring string)
{
    if (uses_jni(reader))
        return (*reader->env)->GetStringLength(reader->env, string);
    jarray value = object_field(reader, string, heap.string_value);
    return value ? array_length(reader, value) >> (heap.string_coder && has_wide_units(string)) : 0;
}

void string_units(struct reader *reader, jstring string, jsize first, jsize count, jchar *units)
{
    if (uses_jni(reader)) {
        (*reader->env)->GetStringRegion(reader->env, string, first, count, units);
        return;
    }
    uintptr_t data = (uintptr_t)object_field(reader, string, heap.string_value) + ARRAY_DATA_OFFSET;
    bool wide = has_wide_units(string);
    for (jsize i = 0; i < count; i++)
        units[i] = wide ? ((const jchar *)data)[first + i] : ((const uint8_t *)data)[first + i];
}

/* No address is used again before a collection, so their count is read second. HotSpot serves
 * GetIntField from a stub that does not enter the JVM. */
uint64_t object_stamp(struct reader *reader, jobject object, jfieldID field)
{
    if (!heap.known)
        return 0;
    uint32_t bits = object_int(reader, object, field);
    return (uint64_t)*heap.collections << 32 | bits;
}
