#include "render/row.h"

#include "render/json.h"

#include <stdlib.h>

struct row row_begin(bool json)
{
    return (struct row){.json = json};
}

void row_end(struct row *row)
{
    if (row->json)
        line_char('}');
    line_end();
}

void row_address(struct row *row, const char *key, uint64_t value, int digits)
{
    row_key(row, key);
    line_text(row->json ? "\"0x" : "0x");
    line_hexadecimal(value, digits);
    if (row->json)
        line_char('"');
}

void row_rendered(struct row *row, const char *key, const char *json)
{
    row_key(row, key);
    line_long_text(json);
}

static void row_value(struct row *row, const char *key, json_t *value)
{
    char *json = json_render(value, JSON_COMPACT);
    row_rendered(row, key, json);
    free(json);
}

static bool is_set(const json_t *value)
{
    return json_is_true(value) || json_integer_value(value) || json_string_length(value) ||
           json_array_size(value) || json_object_size(value);
}

static void drop_unset(json_t *value)
{
    const char *key;
    void *next;
    json_t *member;
    json_object_foreach_safe(value, next, key, member)
    {
        drop_unset(member);
        if (!is_set(member))
            json_object_del(value, key);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        drop_unset(json_array_get(value, i));
}

void row_members(struct row *row, json_t *object)
{
    if (!row->json)
        drop_unset(object);
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) row_value(row, key, json_incref(value));
    json_decref(object);
}
