#include "incident/tidy.h"

#include "incident/parse.h"

typedef signed char chunk __attribute__((vector_size(16)));

/* A length up to which there is only ASCII, with no control character but tabs and line feeds. */
static size_t plain_bytes(const char *text, size_t bytes)
{
    size_t at = 0;
    for (chunk next; at + sizeof next <= bytes; at += sizeof next) {
        memcpy(&next, text + at, sizeof next);
        next = (next < ' ') & (next != '\t') & (next != '\n');
        uint64_t odd[2];
        memcpy(odd, &next, sizeof odd);
        if (odd[0] | odd[1])
            break;
    }
    return at;
}

size_t text_tidy(char *lines, size_t bytes)
{
    size_t plain = plain_bytes(lines, bytes);
    char *out = lines + plain;
    lines[bytes] = '\0';
    for (const char *at = out; at < lines + bytes; at++) {
        if (*at == '\033' && at[1] == '[') {
            at += 2 + strspn(at + 2, "0123456789;");
            at -= *at != 'm' && *at != 'K';
        } else if (*at == '\xc2' && at[1] == '\xa0') {
            *out++ = ' ';
            at++;
        } else if (*at == '\xef' && after_start(at, "\xef\xbb\xbf")) {
            at += 2;
        } else if (*at == '\r') {
            if (at[1] != '\n' && at[1] != '\r')
                *out++ = '\n';
        } else if (*at) {
            *out++ = *at;
        }
    }
    return (size_t)(out - lines);
}
