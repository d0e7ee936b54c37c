#include "render/page.h"

#include "cli/message.h"
#include "core/base/text.h"

#include <stdarg.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define FIRST_WIDE_CODE 0x1100 /* counting all from here on as two columns is never too few */
#define SPARK_LEVELS 8

static const char *const inks[] = {
    [INK_PLAIN] = "",          [INK_BOLD] = "\033[1m",  [INK_ALARM] = "\033[1;31m",
    [INK_GOOD] = "\033[1;32m", [INK_FAINT] = "\033[2m",
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

struct page page_open(FILE *out)
{
    const char *locale = *variable("LC_ALL")     ? variable("LC_ALL")
                         : *variable("LC_CTYPE") ? variable("LC_CTYPE")
                                                 : variable("LANG");
    return (struct page){
        .out = out,
        .colour =
            isatty(fileno(out)) && !*variable("NO_COLOR") && strcmp(variable("TERM"), "dumb") != 0,
        .unicode = strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8"),
    };
}

static void put(const struct page *page, enum ink ink, const char *text, size_t length)
{
    bool inked = page->colour && ink != INK_PLAIN && length;
    fprintf(page->out, "%s%.*s%s", inked ? inks[ink] : "", (int)length, text,
            inked ? "\033[0m" : "");
}

static size_t bytes_that_fit(const char *text, int columns)
{
    size_t bytes = 0;
    while (text[bytes]) {
        uint32_t code;
        size_t length = utf8_decode(text + bytes, &code);
        columns -= code >= FIRST_WIDE_CODE ? 2 : 1;
        if (columns < 0)
            break;
        bytes += length ? length : 1;
    }
    return bytes;
}

/* How much of the text goes on the next line. A word moves down whole if it fits there. */
static size_t line_bytes(const char *text, int columns)
{
    size_t fit = bytes_that_fit(text, columns);
    if (!text[fit])
        return fit;
    const char *space = memrchr(text + 1, ' ', fit);
    if (space && bytes_that_fit(space + 1, columns) >= strcspn(space + 1, " "))
        return (size_t)(space - text);
    const char *word = space ? space + 1 : text;
    const char *mark = memrchr(word, '(', (size_t)(text + fit + 1 - word));
    if (!mark && space)
        return (size_t)(space - text);
    if (!mark || mark == text)
        mark = memrchr(text + 1, '.', fit);
    return mark ? (size_t)(mark - text) : fit;
}

void page_paragraph(const struct page *page, const char *lead, int indent, enum ink ink,
                    const char *format, ...)
{
    char *raw = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&raw, format, arguments);
    va_end(arguments);
    allocated(length < 0 ? NULL : raw);
    size_t capacity = 4 * (size_t)length + 1;
    struct text visible = text_over(allocated(malloc(capacity)), capacity);
    text_add_visible(&visible, raw);

    const char *at = visible.data;
    int hang = 0; /* for the rest of a broken word */
    do {
        size_t bytes = line_bytes(at, PAGE_COLUMNS - indent - hang);
        put(page, INK_BOLD, lead, strlen(lead));
        fprintf(page->out, "%*s", indent + hang - (int)strlen(lead), "");
        put(page, ink, at, bytes);
        fputc('\n', page->out);
        hang = at[bytes] == ' ' ? 0 : 2;
        at += bytes + strspn(at + bytes, " ");
        lead = "";
    } while (*at);
    free(visible.data);
    free(raw);
}

void page_site(const struct page *page, int indent, bool blamed, const char *label,
               const char *name)
{
    page_paragraph(page, "", indent, blamed ? INK_ALARM : INK_PLAIN, *name ? "%s, \"%s\"" : "%s%s",
                   label, name);
}

void page_heading(const struct page *page, const char *format, ...)
{
    char line[PAGE_COLUMNS + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputc('\n', page->out);
    put(page, INK_BOLD, line, strlen(line));
    fputc('\n', page->out);
}

void page_spark(const struct page *page, const uint32_t *values, size_t count)
{
    static const char *const blocks[SPARK_LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[SPARK_LEVELS] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    uint64_t highest = 1;
    for (size_t i = 0; i < count; i++)
        highest = values[i] > highest ? values[i] : highest;
    for (size_t column = 0; column < SPARK_COLUMNS; column++) {
        uint64_t value = values[((column + 1) * count - 1) / SPARK_COLUMNS];
        size_t level = (value * (SPARK_LEVELS - 1) + highest - 1) / highest;
        fputs(page->unicode ? blocks[level] : marks[level], page->out);
    }
}
