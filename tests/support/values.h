/* Strings and argument lists that last until the test ends, so that no test frees them. */
#pragma once

#include <stddef.h>

/* A list of strings that ends in NULL. A NULL list is an empty one. */
typedef const char *const *args_t;
#define ARGS(...) ((args_t)(const char *const[]){__VA_ARGS__, NULL})

/* The given lists, end to end. */
#define JOIN(...)                                                                                  \
    args_join((args_t[]){__VA_ARGS__}, sizeof((args_t[]){__VA_ARGS__}) / sizeof(args_t))
args_t args_join(const args_t *lists, size_t count);

/* The list as one line, for messages. */
const char *args_text(args_t list);

char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* How often `part` occurs in `text`. */
size_t count_of(const char *text, const char *part);

/* Returns `object`, which the leak checker will not report. */
void *keep(void *object);
