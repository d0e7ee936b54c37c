#include "core/base/text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct text text_over(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.data = buffer, .capacity = capacity};
}

void text_add(struct text *text, const char *format, ...)
{
    if (text->cut)
        return;
    size_t room = text->capacity - text->length;
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(text->data + text->length, room, format, arguments);
    va_end(arguments);
    text->cut = wanted < 0 || (size_t)wanted >= room;
    if (!text->cut) {
        text->length += (size_t)wanted;
        return;
    }
    utf8_repair(text->data + text->length);
    text->length += strlen(text->data + text->length);
}

size_t utf8_decode(const char *bytes, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)bytes;
    *code = at[0];
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc0 || at[0] > 0xf4)
        return 0;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    uint32_t value = at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (at[i] & 0x3fU);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return 0;
    *code = value;
    return length;
}

bool steers_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void text_add_visible(struct text *text, const char *name)
{
    while (*name && !text->cut) {
        uint32_t code;
        size_t length = utf8_decode(name, &code);
        if (code == '\n' || code == '\t' || code == '\r') {
            text_add(text, "\\%c", code == '\n' ? 'n' : code == '\t' ? 't' : 'r');
        } else if (!length || steers_terminal(code)) {
            text_add(text, code > 0xff ? "\\u%04x" : "\\x%02x", code);
        } else if (length < text->capacity - text->length) {
            memcpy(text->data + text->length, name, length);
            text->length += length;
            text->data[text->length] = '\0';
        } else {
            text->cut = true;
        }
        name += length ? length : 1;
    }
}

void utf8_repair(char *bytes)
{
    while (*bytes) {
        uint32_t code;
        size_t length = (unsigned char)*bytes < 0x80 ? 1 : utf8_decode(bytes, &code);
        if (length)
            bytes += length;
        else
            *bytes++ = '?';
    }
}
