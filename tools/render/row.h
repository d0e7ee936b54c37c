/* Writes a line of named values to stdout, as a JSON object or as key=value text. There is a line
 * for each thread or event, so no Jansson object is built. */
#pragma once

#include "render/line.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct row {
    bool json;
    bool has_fields;
};

struct row row_begin(bool json);
void row_end(struct row *row);

/* These are inline, so that each key is copied as a literal. */
#define ROW_INLINE static inline __attribute__((always_inline))

ROW_INLINE void row_key(struct row *row, const char *key)
{
    if (row->json) {
        line_char(row->has_fields ? ',' : '{');
        line_word("\"");
        line_word(key);
        line_word("\":");
    } else {
        line_word(" ");
        line_word(key);
        line_word("=");
    }
    row->has_fields = true;
}

ROW_INLINE void row_number(struct row *row, const char *key, uint64_t value)
{
    row_key(row, key);
    line_number(value < INT64_MAX ? value : INT64_MAX, 0); /* as json_unsigned does */
}

ROW_INLINE void row_text(struct row *row, const char *key, const char *value)
{
    row_key(row, key);
    line_json_text(value);
}

/* In text, a flag that is not set is left out. */
ROW_INLINE void row_flag(struct row *row, const char *key, bool value)
{
    if (value) {
        row_key(row, key);
        line_word("true");
    } else if (row->json) {
        row_key(row, key);
        line_word("false");
    }
}

/* Likewise a null. */
ROW_INLINE void row_null(struct row *row, const char *key)
{
    if (row->json) {
        row_key(row, key);
        line_word("null");
    }
}

/* In hexadecimal, with at least this many digits. */
void row_address(struct row *row, const char *key, uint64_t value, int digits);
/* A value that is JSON already. */
void row_rendered(struct row *row, const char *key, const char *json);
/* Each member of an object; in text, those that are set. Takes over the reference. */
void row_members(struct row *row, json_t *object);
