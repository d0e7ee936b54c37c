#include "render/line.h"

#include "cli/moment.h"
#include "render/frames.h"
#include "render/json.h"

#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_ESCAPE_BYTES 4 /* for one byte: \x1b */

static char pending[4096];
static size_t pending_bytes;

void lines_prepare(void)
{
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    __fsetlocking(stdout, FSETLOCKING_BYCALLER);
}

void line_flush(void)
{
    fwrite_unlocked(pending, 1, pending_bytes, stdout);
    pending_bytes = 0;
}

char *line_room(size_t bytes)
{
    if (bytes > sizeof pending - pending_bytes)
        line_flush();
    pending_bytes += bytes;
    return pending + pending_bytes - bytes;
}

void line_char(char character)
{
    *line_room(1) = character;
}

void line_end(void)
{
    line_char('\n');
    line_flush();
}

void line_long_text(const char *text)
{
    line_flush();
    fputs_unlocked(text, stdout);
}

void line_text(const char *text)
{
    size_t at = pending_bytes;
    while (*text && at < sizeof pending)
        pending[at++] = *text++;
    pending_bytes = at;
    if (*text)
        line_long_text(text);
}

void line_spaces(int count)
{
    while (count-- > 0)
        line_char(' ');
}

static inline void add_digits(uint64_t value, unsigned base, int columns, char filler)
{
    int digits = 1;
    for (uint64_t rest = value; rest >= base; rest /= base)
        digits++;
    for (; columns > digits; columns--)
        line_char(filler);
    for (char *first = line_room((size_t)digits); digits; value /= base)
        first[--digits] = "0123456789abcdef"[value % base];
}

void line_number(uint64_t value, int columns)
{
    add_digits(value, 10, columns, ' ');
}

void line_hexadecimal(uint64_t value, int digits)
{
    add_digits(value, 16, digits, '0');
}

/* The end of what needs no escape, in a terminal or in JSON. */
static const char *plain_end(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return text;
}

int line_visible(const char *name)
{
    const char *end = plain_end(name);
    if (!*end) {
        line_text(name);
        return (int)(end - name);
    }
    char buffer[LONGEST_ESCAPE_BYTES * FRAME_TEXT_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    text_add_visible(&text, name);
    line_text(buffer);
    int characters = 0;
    for (size_t i = 0; i < text.length; i++)
        characters += (buffer[i] & 0xc0) != 0x80;
    return characters;
}

void line_json_text(const char *name)
{
    if (*plain_end(name)) {
        char *json = json_render(json_text(name), 0);
        line_text(json);
        free(json);
        return;
    }
    line_char('"');
    line_text(name);
    line_char('"');
}

void line_clock(uint64_t unix_us, int decimals)
{
    static uint64_t known_second = UINT64_MAX;
    static char date[48];
    if (unix_us / 1000000 != known_second) {
        known_second = unix_us / 1000000;
        struct text text = text_over(date, sizeof date);
        text_add_date(&text, unix_us, 0);
    }
    line_text(strchr(date, ' ') + 1);
    line_char('.');
    add_digits(unix_us % 1000000 / (decimals == 3 ? 1000 : 1), 10, decimals, '0');
}
