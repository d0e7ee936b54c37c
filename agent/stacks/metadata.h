/* Reads HotSpot's description of a method, without entering the JVM. The method must be one that
 * cannot be unloaded meanwhile, such as one on the caller's own stack. Any thread may call. */
#pragma once

#include "stacks/peek.h"

/* The addresses of a method's parts. The first three are Symbols, and `file` may be 0. */
struct method_parts {
    uintptr_t class_name, name, file;
    uintptr_t bytecodes;
    size_t bytecode_bytes; /* 0 for a native method */
    bool has_lines;
};

struct method_parts method_read(struct peek *peek, uintptr_t method);
/* As a stack trace gives it: 0 if unknown, -1 in a native method. */
int32_t method_line(struct peek *peek, const struct method_parts *method, uint32_t bci);
/* Copies a Symbol's modified UTF-8, cut to fit, and returns the buffer. */
char *symbol_read(struct peek *peek, uintptr_t symbol, char *buffer, size_t room_bytes);

/* A method that was inlined into compiled code, or the compiled method itself. */
struct scope {
    uintptr_t method;
    uint32_t bci;
    uint32_t caller; /* the offset of the next scope out, or 0 */
};

/* The offset of the innermost scope at a return address. There must be one. */
uint32_t scope_at(struct peek *peek, uintptr_t blob, uintptr_t pc);
struct scope scope_read(struct peek *peek, uintptr_t blob, uint32_t offset);

/* The function that a native method of java.lang.Thread is bound to now, or NULL. */
void *thread_native_function(const char *method_name);
