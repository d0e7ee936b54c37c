/* Java's names as UTF-8 and as interned texts. Those that take a JNIEnv or a class need a thread
 * that may use JNI; any thread may call the others. */
#pragma once

#include <jni.h>
#include <stddef.h>
#include <stdint.h>

/* Room for the name of a class, a method or a file. A longer one is cut. */
#define JAVA_NAME_BYTES 1024

struct java_string {
    jstring object;
    jsize units;
    /* What java_string_utf8 needs. Room for any name would cost each thread a page of stack. */
    uint32_t room_bytes;
};

/* The string that a field refers to. Null is taken as empty. */
struct java_string java_string_in(JNIEnv *env, jobject object, jfieldID field);
/* Writes it out, cutting one past MAX_NAME_BYTES with an ellipsis, and returns the length. What
 * UTF-8 in a C string cannot hold, a NUL or half a surrogate pair, becomes U+FFFD. */
size_t java_string_utf8(JNIEnv *env, struct java_string string, char *utf8);
/* Both of those in one. Returns `utf8`. */
char *java_field_text(JNIEnv *env, jobject object, jfieldID field, char utf8[JAVA_NAME_BYTES]);

/* Interns a string in the JVM's modified UTF-8, which it overwrites. */
uint32_t java_text_id(char *modified_utf8);

/* Rewrites any form of a class's name as "java.util.Map$Entry", without the address that ends the
 * name of a lambda or another hidden class. Returns `name`. */
char *java_class_name_tidy(char *name);
/* A class's tidy name, to be freed with jvm_release. NULL on an error. */
char *java_class_name(jclass type);
