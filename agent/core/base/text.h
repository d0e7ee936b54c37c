/* Builds a string in a buffer that the caller owns. It never allocates, cuts what does not fit,
 * and is always terminated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
    char *data;
    size_t capacity;
    size_t length;
    bool cut;
};

struct text text_over(char *buffer, size_t capacity);
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Adds a name from outside for a terminal or a log. Control characters, characters that reorder
 * text, and bytes that are not UTF-8 become escapes such as \n, \x1b and \u202e. */
void text_add_visible(struct text *text, const char *name);

/* Overwrites each byte that is not part of valid UTF-8 with '?'. */
void utf8_repair(char *bytes);
/* The length of the character at `bytes`, or 0 if it is not valid UTF-8. */
size_t utf8_decode(const char *bytes, uint32_t *code);
bool steers_terminal(uint32_t code);
