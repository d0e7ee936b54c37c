/* Reads Java objects, through JNI or straight from the heap. The second way calls nothing and
 * writes nothing, but is safe only while objects_hold_still(). */
#pragma once

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* Without `env` it reads the heap, and each of its objects is a bare address. */
struct reader {
    JNIEnv *env;
    bool stuck; /* it met something that takes JNI, so its results are void */
};

/* Once, after hotspot_learn_layout. `field` holds a string. */
void objects_learn_layout(JNIEnv *env, jobject example, jfieldID field);
/* Whether the heap's layout is known, and nothing in it can move before the caller returns. */
bool objects_hold_still(JNIEnv *env);

/* What a JNI reference stands for, to a reader of the heap. */
jobject object_of(struct reader *reader, jobject reference);
void object_release(struct reader *reader, jobject object);
bool object_is(struct reader *reader, jobject object, jweak other);
jclass object_class(struct reader *reader, jobject object);

jobject object_field(struct reader *reader, jobject object, jfieldID field);
bool object_bool(struct reader *reader, jobject object, jfieldID field);
uint32_t object_int(struct reader *reader, jobject object, jfieldID field);
uint64_t object_long(struct reader *reader, jobject object, jfieldID field);

jsize array_length(struct reader *reader, jarray array);
jsize string_length(struct reader *reader, jstring string);
void string_units(struct reader *reader, jstring string, jsize first, jsize count, jchar *units);

/* Two equal stamps show that a field referred to the same object both times. This is far cheaper
 * than reading that object. 0 if the heap's layout is not known. */
uint64_t object_stamp(struct reader *reader, jobject object, jfieldID field);
