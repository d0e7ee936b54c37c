/* Small steps for picking a line of text apart. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

/* What follows `word` if the text begins with it, else NULL. */
static inline const char *after_start(const char *text, const char *word)
{
    for (; *word; word++, text++)
        if (*text != *word)
            return NULL;
    return text;
}

/* What follows the first `word` in the text, or NULL. */
static inline const char *after(const char *text, const char *word)
{
    const char *found = strstr(text, word);
    return found ? found + strlen(word) : NULL;
}

/* Each of these reads the start of `text`, which may be NULL, and gives 0 if it finds no number. */

/* Decimal, or hexadecimal after 0x. */
uint64_t number_at(const char *text);
/* A number with an optional k, as HotSpot prints sizes. */
uint64_t bytes_at(const char *text);
/* "12.34" or "12,34" times `unit`: HotSpot prints the decimal mark of its locale. */
uint64_t decimal_at(const char *text, uint64_t unit);
