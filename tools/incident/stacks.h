/* Names, Java frames and stacks, each kept once however many threads have it. Equal things have
 * equal pointers, which are good as long as the arena. */
#pragma once

#include "core/base/map.h"
#include "core/base/table.h"
#include "core/format/schema.h"

#include <stdbool.h>

struct frame {
    const char *class_name, *method, *file; /* `file` is NULL if it is not known */
    int32_t line;                           /* as in the schema */
};

struct stack {
    size_t depth;
    size_t truncated;             /* a flag, as wide as a pointer as every byte is hashed */
    const struct frame *frames[]; /* innermost first */
};

/* Zeroed but for the arena, it is empty. */
struct stack_table {
    struct arena *arena;
    struct map names, frames, stacks; /* each by a 64-bit hash of its bytes */
    struct map spellings;             /* frames by a hash of how they were printed */
};

/* A frame that is being read, field by field. */
struct frame_parts {
    char class_name[1024], method[512], file[256];
    int32_t line;
};

/* A stack that is being read. Zeroed, it is empty. */
struct stack_builder {
    size_t depth;
    size_t truncated;
    const struct frame *frames[MAX_DEPTH];
};

/* Cut to MAX_NAME_BYTES, with '?' for each byte that is not UTF-8. */
const char *name_keep(struct stack_table *table, const char *name, size_t length);

/* Adds a frame as Java prints one: "java.base/java.lang.Thread.run(Thread.java:840)". False if the
 * text is no frame. */
bool stack_add(struct stack_table *table, struct stack_builder *builder, const char *text);
/* The same from its parts, which it empties. */
void stack_add_parts(struct stack_table *table, struct stack_builder *builder,
                     struct frame_parts *parts);
/* Empties the builder. NULL if it had no frame. */
const struct stack *stack_take(struct stack_table *table, struct stack_builder *builder);

/* `method` may be NULL for any. */
bool frame_is(const struct frame *frame, const char *class_name, const char *method);
