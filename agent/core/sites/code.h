/* Whose code a frame is: the JDK's, a library's or the application's. */
#pragma once

#include "core/model/model.h"

/* In rising order of how much a frame says about who is answerable for a thread. */
enum owner {
    OWNER_NOBODY,   /* a lambda's bridge, a proxy, a native method, or not a Java frame at all */
    OWNER_PLUMBING, /* the JDK's core classes, and executors, its own or a library's */
    OWNER_JDK,
    OWNER_LIBRARY,     /* a well-known one */
    OWNER_STRANGER,    /* the application, or a library that is not well known */
    OWNER_APPLICATION, /* from a folder of classes, or from a main jar that bundles no library */
    OWNER_USER,        /* in one of the user's packages, or else in that of a `main` method */
};

bool code_is_of_jdk(const char *class_name);

struct code;

/* `packages` are prefixes separated by ':', and may be empty. NULL if out of room. */
struct code *code_open(const struct model *model, const char *packages, struct arena *scratch);
/* Lists, in the empty `out`, the packages that no frame is in. If that is all of them, the
 * application was found as if none had been given. */
void code_add_unmatched_packages(const struct code *code, struct text *out);
enum owner code_owner(const struct code *code, uint32_t frame);
/* Whether the frame may be the application's. */
bool code_is_own(const struct code *code, uint32_t frame);

/* The innermost of the frames that have the highest owner; 0 if none has any. */
uint32_t code_best_among(const struct code *code, const uint32_t *frames, size_t count);
uint32_t code_best_frame(const struct code *code, uint32_t stack);

/* Mixes a frame's line into a hash. One line may have several frames, from several loaders. */
uint64_t code_hash_line(const struct model *model, uint32_t frame, uint64_t hash);

/* The innermost native frame outside the C and C++ runtimes, from the origin's start routine or
 * else its native stack; failing that, the routine. */
uint32_t code_native_frame(const struct model *model, const struct origin *origin);
