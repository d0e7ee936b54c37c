#include "render/row.h"

#include "cli/moment.h"
#include "render/frames.h"
#include "render/json.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_ESCAPE_BYTES 4 /* for one byte: \x1b */

void rows_prepare(void)
{
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    __fsetlocking(stdout, FSETLOCKING_BYCALLER);
}

static void put(const char *text)
{
    fputs_unlocked(text, stdout);
}

static inline void put_digits(uint64_t value, unsigned base, int least)
{
    char digits[24];
    char *const end = digits + sizeof digits;
    char *first = end;
    for (; value || end - first < least; value /= base)
        *--first = "0123456789abcdef"[value % base];
    fwrite_unlocked(first, 1, (size_t)(end - first), stdout);
}

static void put_key(struct row *row, const char *key)
{
    putchar_unlocked(!row->json ? ' ' : row->has_fields ? ',' : '{');
    if (row->json)
        putchar_unlocked('"');
    put(key);
    if (row->json)
        putchar_unlocked('"');
    putchar_unlocked(row->json ? ':' : '=');
    row->has_fields = true;
}

struct row row_begin(bool json)
{
    return (struct row){.json = json};
}

void row_end(struct row *row)
{
    put(row->json ? "}\n" : "\n");
}

void row_number(struct row *row, const char *key, uint64_t value)
{
    put_key(row, key);
    put_digits(value < INT64_MAX ? value : INT64_MAX, 10, 1); /* as json_unsigned does */
}

void row_address(struct row *row, const char *key, uint64_t value, int digits)
{
    put_key(row, key);
    put(row->json ? "\"0x" : "0x");
    put_digits(value, 16, digits);
    if (row->json)
        putchar_unlocked('"');
}

void row_rendered(struct row *row, const char *key, const char *json)
{
    put_key(row, key);
    put(json);
}

void row_flag(struct row *row, const char *key, bool value)
{
    if (value || row->json)
        row_rendered(row, key, value ? "true" : "false");
}

void row_null(struct row *row, const char *key)
{
    if (row->json)
        row_rendered(row, key, "null");
}

static void row_value(struct row *row, const char *key, json_t *value)
{
    char *json = json_render(value, JSON_COMPACT);
    row_rendered(row, key, json);
    free(json);
}

void row_text(struct row *row, const char *key, const char *value)
{
    const char *at = value;
    while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
        at++;
    if (*at) {
        row_value(row, key, json_text(value));
        return;
    }
    put_key(row, key);
    putchar_unlocked('"');
    put(value);
    putchar_unlocked('"');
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

int print_visible(const char *name)
{
    char buffer[LONGEST_ESCAPE_BYTES * FRAME_TEXT_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    text_add_visible(&text, name);
    put(buffer);
    int characters = 0;
    for (size_t i = 0; i < text.length; i++)
        characters += (buffer[i] & 0xc0) != 0x80;
    return characters;
}

void print_clock(uint64_t unix_us, int decimals)
{
    static uint64_t known_second = UINT64_MAX;
    static char date[48];
    if (unix_us / 1000000 != known_second) {
        known_second = unix_us / 1000000;
        struct text text = text_over(date, sizeof date);
        text_add_date(&text, unix_us, 0);
    }
    put(strchr(date, ' ') + 1);
    putchar_unlocked('.');
    put_digits(unix_us % 1000000 / (decimals == 3 ? 1000 : 1), 10, decimals);
}
