#include "core/sites/names.h"

#include "core/limits/tasks.h"
#include "core/sites/known.h"

#include <stdlib.h>

#define ADDRESS_MARK "<address>"
#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

/* Not ctype.h, which follows the JVM's locale. */
static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter_up_to(char byte, char last)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= last;
}

static bool is_word_byte(char byte)
{
    return is_digit(byte) || is_letter_up_to(byte, 'z');
}

static size_t digits_at(const char *at, bool hex)
{
    size_t length = 0;
    while (is_digit(at[length]) || (hex && is_letter_up_to(at[length], 'f')))
        length++;
    return length;
}

/* The length of the number, hash, address or UUID at `at`, or 0. */
static size_t identifier_length(const char *at, bool starts_word)
{
    size_t length = starts_word ? digits_at(at, true) : 0;
    if (length == 8 && at[8] == '-' && strspn(at, HEX_DIGITS "-") >= 36)
        return 36;
    if (length >= 5 && !is_word_byte(at[length]) && (length >= 8 || strcspn(at, DIGITS) < length))
        return length;
    length = digits_at(at, false);
    while (length && at[length] == '.' && is_digit(at[length + 1]))
        length += 1 + digits_at(at + length + 1, false);
    return length;
}

static size_t count_in(const char *text, size_t length, char byte)
{
    size_t count = 0;
    while (length--)
        count += text[length] == byte;
    return count;
}

/* The length of a socket's address at `at`, as Java prints it, or 0: "/10.0.0.7:5432", or
 * "/[0:0:0:0:0:0:0:1]:80". With neither the slash nor the port it may be a version. */
static size_t address_length(const char *at)
{
    const char *host = at + (*at == '/');
    bool bracketed = *host == '[';
    size_t length = strspn(host + bracketed, HEX_DIGITS ":");
    if (count_in(host + bracketed, length, ':') >= 7 && (!bracketed || host[1 + length] == ']')) {
        length += bracketed ? 2 : 0;
    } else {
        length = identifier_length(host, false);
        if (count_in(host, length, '.') != 3 || (host == at && host[length] != ':'))
            return 0;
    }
    size_t port = host[length] == ':' ? strspn(host + length + 1, DIGITS) : 0;
    return (size_t)(host - at) + length + (port ? 1 + port : 0);
}

struct pattern name_pattern(const char *name)
{
    struct pattern pattern;
    size_t length = 0;
    for (const char *at = name; *at && length < sizeof pattern.text - 1;) {
        bool starts_word = at == name || !is_word_byte(at[-1]);
        bool ends_scheme = at - name >= 2 && !strncmp(at - 2, "://", 3);
        size_t skipped = starts_word && !ends_scheme ? address_length(at) : 0;
        if (skipped && length + strlen(ADDRESS_MARK) < sizeof pattern.text) {
            memcpy(pattern.text + length, ADDRESS_MARK, sizeof ADDRESS_MARK);
            length += strlen(ADDRESS_MARK);
            at += skipped;
            continue;
        }
        skipped = identifier_length(at, starts_word);
        pattern.text[length++] = (char)(skipped ? '*' : *at);
        at += skipped ? skipped : 1;
    }
    pattern.text[length] = '\0';
    utf8_repair(pattern.text);
    return pattern;
}

static bool is_any_of(const char *text, const char *const *list)
{
    while (*list && strcmp(text, *list) != 0)
        list++;
    return *list;
}

bool pattern_is_default(const char *pattern)
{
    return is_any_of(pattern, default_name_patterns);
}

bool name_is_jdk_service(const char *name)
{
    return is_any_of(name, jdk_service_names);
}

static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    while (length && strchr(DIGITS, name[length - 1]))
        length--;
    return length;
}

bool names_span(const char *first, const char *last, uint64_t count)
{
    size_t stem = stem_length(first);
    return stem == stem_length(last) && !strncmp(first, last, stem) &&
           strtoull(last + stem, NULL, 10) - strtoull(first + stem, NULL, 10) + 1 >= count;
}

uint64_t name_number(const char *name)
{
    return strtoull(name + strcspn(name, DIGITS), NULL, 10);
}

bool name_may_be_cut(const pb_thread *thread)
{
    return !thread->java_id && strlen(thread->name) == TASK_NAME_BYTES - 1;
}

uint64_t thread_pool(const pb_thread *thread)
{
    if (thread->pool || thread->java_id || !(thread->flags & THREAD_FOUND))
        return thread->pool;
    for (size_t i = 0; numbered_pool_names[i]; i++) {
        size_t length = strlen(numbered_pool_names[i]);
        if (!strncmp(thread->name, numbered_pool_names[i], length) &&
            strspn(thread->name + length, DIGITS))
            return (uint64_t)(i + 1) << 60 | strtoull(thread->name + length, NULL, 10);
    }
    return 0;
}
