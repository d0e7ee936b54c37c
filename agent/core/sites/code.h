/* Whose code a frame is: the JDK's, a library's or the application's. */
#pragma once

#include "core/model/model.h"

/* In rising order of how much a frame says about who is answerable for a thread. */
enum owner {
    OWNER_NOBODY,   /* a lambda's bridge, a proxy, a native method, or not a Java frame at all */
    OWNER_PLUMBING, /* the JDK's core classes, and executors, its own or a library's */
    OWNER_JDK,
    OWNER_LIBRARY,  /* a well-known one */
    OWNER_STRANGER, /* the application, or a library that is not well known */
    OWNER_USER,     /* in one of the user's packages, or else beside a `main` method */
};

bool code_is_of_jdk(const char *class_name);

struct code;

/* `packages` are prefixes separated by ':', and may be empty. NULL if out of room. */
struct code *code_open(const struct model *model, const char *packages, struct arena *scratch);
enum owner code_owner(const struct code *code, uint32_t frame);

/* The innermost of the stack's frames that have the highest owner, up to `most`; 0 if none. */
uint32_t code_best_frame(const struct code *code, uint32_t stack, enum owner most);

/* The innermost native frame outside the C and C++ runtimes, from the origin's start routine or
 * else its native stack; failing that, the routine. */
uint32_t code_native_frame(const struct model *model, const struct origin *origin);
