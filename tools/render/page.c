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

static int columns_of(const char *text, size_t bytes)
{
    int columns = 0;
    for (size_t at = 0; at < bytes;) {
        uint32_t code = 0;
        size_t length = utf8_decode(text + at, &code);
        columns += code >= FIRST_WIDE_CODE ? 2 : 1;
        at += length ? length : 1;
    }
    return columns;
}

/* What closes the part of a word that `at` opens: a command, a name or a frame's brackets. */
static const char *closer_of(const char *word, const char *at)
{
    if (*at == '`' || *at == '"')
        return strchr(at + 1, *at);
    return *at == '(' && at > word ? strchr(at, ')') : NULL;
}

/* Whether the word after the space at `at` is more of a path, as in "/srv/my app/logs". */
static bool path_goes_on(const char *word, const char *at)
{
    return *word == '/' && *at && !strchr(",;:", at[-1]) && at[1] != '/' &&
           memchr(at + 1, '/', strcspn(at + 1, " "));
}

static bool is_date(const char *word, const char *end)
{
    return end - word == (ptrdiff_t)strlen("2026-03-01") && word[4] == '-' && word[7] == '-';
}

/* The end of a word, with the spaces that someone would copy or search for as part of it. */
static const char *word_end(const char *word)
{
    const char *at = word;
    while (*at && (*at != ' ' || path_goes_on(word, at) || is_date(word, at))) {
        const char *closer = closer_of(word, at);
        at = (closer ? closer : at) + 1;
    }
    return at;
}

/* How much of the text goes on the next line: a word, however long, and those that fit after it.
 * A native frame such as "void run(int) const (libfoo.so+0x11a0)" may begin at any word, so all up
 * to its end counts as one. */
static size_t line_bytes(const char *text, int columns)
{
    const char *end = word_end(text);
    for (const char *offset; (offset = strstr(end, "+0x"));)
        end = word_end(offset);
    for (const char *next; *end; end = next) {
        next = word_end(end + 1);
        if (columns_of(text, (size_t)(next - text)) > columns)
            break;
    }
    return (size_t)(end - text);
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
    do {
        size_t bytes = line_bytes(at, PAGE_COLUMNS - indent);
        put(page, INK_BOLD, lead, strlen(lead));
        fprintf(page->out, "%*s", indent - (int)strlen(lead), "");
        put(page, ink, at, bytes);
        fputc('\n', page->out);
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
