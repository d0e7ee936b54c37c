#include "support/values.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct kept {
    void *object;
    struct kept *next;
};

static struct kept *volatile all_kept;

void *keep(void *object)
{
    struct kept *kept = malloc(sizeof *kept);
    if (!kept || !object)
        abort();
    *kept = (struct kept){object, all_kept};
    all_kept = kept;
    return object;
}

char *format(const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    if (vasprintf(&text, pattern, arguments) < 0)
        abort();
    va_end(arguments);
    return keep(text);
}

static size_t args_count(args_t list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

args_t args_join(const args_t *lists, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += args_count(lists[i]);
    const char **joined = keep(calloc(total + 1, sizeof *joined));
    const char **next = joined;
    for (size_t i = 0; i < count; i++)
        for (args_t item = lists[i]; item && *item; item++)
            *next++ = *item;
    return joined;
}

const char *args_text(args_t list)
{
    const char *text = "";
    for (args_t item = list; item && *item; item++)
        text = format("%s%s%s", text, item == list ? "" : " ", *item);
    return text;
}

size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + strlen(part), part))
        count++;
    return count;
}
