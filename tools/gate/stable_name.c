#include "gate/stable_name.h"

#include "cli/message.h"
#include "core/base/text.h"

#include <ctype.h>
#include <string.h>

#define LAMBDA "lambda$"

/* How many bytes from `at` on depend on where the code is. `before` is the byte before them. */
static size_t unstable_bytes(const char *at, char before)
{
    if (*at == '(' && before && before != ' ')
        return strcspn(at, ")") + (strchr(at, ')') != NULL);
    if (!strncmp(at, "+0x", strlen("+0x")))
        return strcspn(at, ")");
    if (before == '.' && !strncmp(at, LAMBDA, strlen(LAMBDA)))
        return strlen(LAMBDA);
    size_t digits = *at == '$' ? strspn(at + 1, "0123456789") : 0;
    return digits && !isalpha((unsigned char)at[1 + digits]) ? 1 + digits : 0;
}

char *stable_name(const char *label)
{
    char *kept = allocated(calloc(strlen(label) + 1, 1));
    size_t length = 0;
    for (const char *at = label; *at;) {
        size_t skipped = unstable_bytes(at, (char)(at == label ? '\0' : at[-1]));
        if (skipped)
            at += skipped;
        else
            kept[length++] = *at++;
    }
    size_t capacity = length * strlen("\\x1b") + 1;
    struct text visible = text_over(allocated(malloc(capacity)), capacity);
    text_add_visible(&visible, kept);
    free(kept);
    return visible.data;
}
