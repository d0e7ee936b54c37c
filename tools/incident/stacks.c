#include "incident/stacks.h"

#include "core/base/text.h"
#include "incident/maps.h"
#include "incident/parse.h"

#include <stdio.h>
#include <sys/param.h>

#define MAX_FRAME_BYTES 2048

/* The table's copy of these bytes. */
static const void *keep(struct stack_table *table, struct map *map, const void *bytes, size_t count)
{
    uint64_t hash = XXH3_64bits(bytes, count);
    uintptr_t kept = map_get(map, hash);
    if (!kept) {
        kept = (uintptr_t)memcpy(allocated(arena_alloc(table->arena, count)), bytes, count);
        map_put(map, table->arena, hash, kept);
    }
    return (const void *)kept;
}

const char *name_keep(struct stack_table *table, const char *name, size_t length)
{
    char clean[MAX_NAME_BYTES];
    length = MIN(length, sizeof clean - 1);
    memcpy(clean, name, length);
    clean[length] = '\0';
    utf8_repair(clean);
    return keep(table, &table->names, clean, length + 1);
}

/* What follows the last slash, which ends the name of a class loader or a module. */
static const char *without_module(const char *start, const char *end)
{
    const char *slash = memrchr(start, '/', (size_t)(end - start));
    return slash ? slash + 1 : start;
}

/* A hidden class ends in an address, and a lambda's in a serial number too. */
static const char *read_class(struct stack_table *table, const char *start, const char *end)
{
    const char *last = without_module(start, end);
    if (last > start && is_digit(*last))
        end = last - 1;
    start = without_module(start, end);
    const char *lambda = memmem(start, (size_t)(end - start), "$$Lambda", strlen("$$Lambda"));
    return name_keep(table, start, (size_t)((lambda ? lambda + strlen("$$Lambda") : end) - start));
}

/* Reads "Thread.java:840", "java.base@17/Native Method" and the like. */
static void read_place(struct stack_table *table, const char *start, const char *end,
                       struct frame *frame)
{
    start = without_module(start, end);
    const char *colon = memrchr(start, ':', (size_t)(end - start));
    if (after_start(start, "Native Method"))
        frame->line = -1;
    else if (colon)
        frame->line = (int32_t)MIN(number_at(colon + 1), INT32_MAX);
    if (frame->line >= 0 && !after_start(start, "Unknown Source"))
        frame->file = name_keep(table, start, (size_t)((colon ? colon : end) - start));
}

static const struct frame *read_frame(struct stack_table *table, const char *text)
{
    const char *open = strchr(text, '(');
    const char *close = open ? strchr(open, ')') : NULL;
    const char *dot = close ? memrchr(text, '.', (size_t)(open - text)) : NULL;
    if (!dot || memchr(text, ' ', (size_t)(dot - text)))
        return NULL;
    struct frame parts;
    memset(&parts, 0, sizeof parts); /* every byte is hashed */
    parts.class_name = read_class(table, text, dot);
    parts.method = name_keep(table, dot + 1, (size_t)(open - dot - 1));
    read_place(table, open + 1, close, &parts);
    return keep(table, &table->frames, &parts, sizeof parts);
}

bool stack_add(struct stack_table *table, struct stack_builder *builder, const char *text)
{
    size_t length = strlen(text);
    uint64_t hash = XXH3_64bits(text, length);
    const struct frame *frame = (const struct frame *)map_get(&table->spellings, hash);
    if (!frame) {
        if (length > MAX_FRAME_BYTES || !(frame = read_frame(table, text)))
            return false;
        map_put(&table->spellings, table->arena, hash, (uintptr_t)frame);
    }
    if (builder->depth < MAX_DEPTH)
        builder->frames[builder->depth++] = frame;
    else
        builder->truncated = true;
    return true;
}

void stack_add_parts(struct stack_table *table, struct stack_builder *builder,
                     struct frame_parts *parts)
{
    char text[MAX_FRAME_BYTES];
    const char *file = *parts->file ? parts->file : "Unknown Source";
    snprintf(text, sizeof text, "%s.%s(%s:%d)", parts->class_name, parts->method,
             parts->line < 0 ? "Native Method" : file, parts->line);
    if (*parts->class_name)
        stack_add(table, builder, text);
    *parts->class_name = *parts->method = *parts->file = '\0';
    parts->line = 0;
}

const struct stack *stack_take(struct stack_table *table, struct stack_builder *builder)
{
    _Static_assert(offsetof(struct stack, frames) == offsetof(struct stack_builder, frames),
                   "a builder begins with its stack");
    size_t bytes = sizeof(struct stack) + builder->depth * sizeof builder->frames[0];
    const struct stack *stack = builder->depth ? keep(table, &table->stacks, builder, bytes) : NULL;
    builder->depth = builder->truncated = 0;
    return stack;
}

bool frame_is(const struct frame *frame, const char *class_name, const char *method)
{
    return (!method || !strcmp(frame->method, method)) && !strcmp(frame->class_name, class_name);
}
