/* Java's names as UTF-8 and as interned texts. Call from a thread that may use JVMTI, or
 * that may use the reader. */
#pragma once

#include "stacks/objects.h"

#include <stddef.h>
#include <stdint.h>

struct java_string {
    jstring object;
    jsize units;
    /* What java_string_utf8 needs. Room for any name would cost each thread a page of stack. */
    uint32_t room_bytes;
};

/* The string that a field refers to. Null is taken as empty. */
struct java_string java_string_in(struct reader *reader, jobject object, jfieldID field);
/* Writes it out, cutting one past MAX_NAME_BYTES with an ellipsis, and returns the length. What
 * UTF-8 in a C string cannot hold, a NUL or half a surrogate pair, becomes U+FFFD. */
size_t java_string_utf8(struct reader *reader, struct java_string string, char *utf8);

/* Interns and frees a string that JVMTI returned. NULL gives 0. */
uint32_t java_text_id(jvmtiEnv *jvmti, char *modified_utf8);

/* "java.util.Map$Entry", without the address that ends a lambda's name. Free it with Deallocate,
 * or with java_text_id. NULL on an error. */
char *java_class_name(jvmtiEnv *jvmti, jclass type);
