/* JSON through Jansson. The constructors return a new reference and never NULL. */
#pragma once

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* A string from outside. Bytes that are not UTF-8 become '?'. */
json_t *json_text(const char *text);
/* Jansson's integers are signed, so the largest values become INT64_MAX. */
json_t *json_unsigned(uint64_t count);
/* "0x7f3a10", since many readers of JSON keep only 53 bits of a number. */
json_t *json_address(uint64_t address);
/* Any protobuf-c message: every scalar field, enums by name, and the messages that are set. */
json_t *json_message(const void *message);

/* A member of an object: 0 or "" if there is none. */
uint64_t json_count_of(const json_t *object, const char *key);
const char *json_text_of(const json_t *object, const char *key);
void json_add_to(json_t *object, const char *key, uint64_t more);
/* The values of an object, in the order in which they were added. */
json_t *json_values(json_t *object);
/* Takes over `array`, and returns its first `most` values in order. */
json_t *json_sorted(json_t *array, size_t most, int (*compare)(const void *, const void *));

/* These two take over the reference, and escape all that could steer a terminal. `flags` are
 * Jansson's, such as JSON_COMPACT or JSON_INDENT(2). The caller frees what json_render returns;
 * json_print ends with a newline. */
char *json_render(json_t *value, size_t flags);
void json_print(FILE *out, json_t *value, size_t flags);
