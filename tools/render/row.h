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

void row_number(struct row *row, const char *key, uint64_t value);
/* In hexadecimal, with at least this many digits. */
void row_address(struct row *row, const char *key, uint64_t value, int digits);
void row_flag(struct row *row, const char *key, bool value);
void row_text(struct row *row, const char *key, const char *value);
/* In text, a null is left out. */
void row_null(struct row *row, const char *key);
/* A value that is JSON already. */
void row_rendered(struct row *row, const char *key, const char *json);
/* Each member of an object; in text, those that are set. Takes over the reference. */
void row_members(struct row *row, json_t *object);
