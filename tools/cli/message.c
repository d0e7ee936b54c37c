#include "cli/message.h"

#include "core/base/text.h"

#include <stdarg.h>
#include <stdio.h>

#define MESSAGE_BYTES 8192

int complain(const char *format, ...)
{
    char raw[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    char buffer[MESSAGE_BYTES];
    struct text visible = text_over(buffer, sizeof buffer);
    text_add_visible(&visible, raw);
    fflush(stdout); /* so that a terminal shows the two in order */
    fprintf(stderr, "threadtrace: %s\n", buffer);
    return EXIT_FAILURE;
}

void *allocated(void *block)
{
    if (!block)
        exit(complain("out of memory"));
    return block;
}
