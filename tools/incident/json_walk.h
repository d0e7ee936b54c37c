/* Walks one JSON value as its bytes arrive, in fixed memory. */
#pragma once

#include "core/base/text.h"

#include <string.h>

#define JSON_MAX_NESTING 64
#define JSON_KEY_BYTES 24

struct json_walk;

/* An element of an array counts as being under the array's key. */
struct json_visitor {
    /* A string, a number or "true". `text` is not terminated. */
    void (*value)(void *context, const struct json_walk *walk, const char *text, size_t length);
    /* The end of an object. */
    void (*close)(void *context, const struct json_walk *walk);
    void *context;
    size_t max_token_bytes;
};

struct json_walk {
    struct json_visitor visitor;
    enum {
        JSON_GOING,
        JSON_DONE,
        JSON_BROKEN,
        JSON_REFUSED, /* it is past a limit */
    } state;
    struct yajl_handle_t *parser;
    struct text *error;
    size_t nesting, objects, token_bytes;
    char keys[JSON_MAX_NESTING + 1][JSON_KEY_BYTES];
};

/* The value is taken to be under `key`. `error` gets the cause of a refusal. */
void json_walk_begin(struct json_walk *walk, struct json_visitor visitor, const char *key,
                     struct text *error);
/* Returns how many of the bytes belong to the value. */
size_t json_walk_feed(struct json_walk *walk, const char *bytes, size_t count);
void json_walk_end(struct json_walk *walk);

/* The key that the current value is under, or that of an object so many levels above it. */
static inline const char *json_key(const struct json_walk *walk, size_t levels_up)
{
    return levels_up <= walk->objects ? walk->keys[walk->objects - levels_up] : "";
}

/* Copies as much of a value as fits, and terminates it. Returns the buffer. */
char *copy_cut(char *buffer, size_t capacity, const char *text, size_t length);
/* The same into an array, for a function whose value is in `text` and `length`. */
#define COPY_VALUE(array) copy_cut(array, sizeof(array), text, length)

static inline bool same_word(const char *key, const char *wanted)
{
    return *key == *wanted && !strcmp(key, wanted);
}
