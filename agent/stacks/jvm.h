/* The JVM that the agent runs in, and look-ups of its classes' members. */
#pragma once

#include <jvmti.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct jvm {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    atomic_bool ready; /* the members that the probes read have been found */
};

extern struct jvm jvm;

/* A series of look-ups, none of which leaves an exception. `missing` says if any failed. Make them
 * from code of the boot loader, or FindClass would run a class loader of the application's. */
struct lookup {
    JNIEnv *env;
    jclass type; /* whose members are looked up */
    bool missing;
};

/* Makes the class the one at hand, and returns a global reference to it. */
jclass lookup_class(struct lookup *lookup, const char *name);
jfieldID lookup_field(struct lookup *lookup, const char *name, const char *signature);
jmethodID lookup_method(struct lookup *lookup, const char *name, const char *signature);
jmethodID lookup_static_method(struct lookup *lookup, const char *name, const char *signature);
/* For a member that only some versions have: a look-up whose failure is not noted in `lookup`. */
#define IF_PRESENT(lookup) (&(struct lookup){.env = (lookup)->env, .type = (lookup)->type})

/* Frees what JVMTI has returned, or nothing if given NULL. */
void jvm_release(void *memory);
uint32_t jvm_identity_hash(jobject object);
/* Whether the agent could allocate this much on the Java heap without being the one to fill it. */
bool jvm_heap_has_room(jlong bytes);
