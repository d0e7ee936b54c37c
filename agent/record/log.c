#include "record/log.h"

#include "core/explain/log.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FULL_PIPE_WAIT_MS 100

static struct stat standard_error; /* zeroed if there is none */
static atomic_bool uses_json;

/* A JVM that was started without stderr may have given the number to a file of its own by now. One
 * that was inherited cannot be close-on-exec. */
__attribute__((constructor)) static void note_standard_error(void)
{
    if (fcntl(STDERR_FILENO, F_GETFD) == 0)
        fstat(STDERR_FILENO, &standard_error);
}

static bool still_standard_error(void)
{
    struct stat now;
    return standard_error.st_mode && fstat(STDERR_FILENO, &now) == 0 &&
           now.st_dev == standard_error.st_dev && now.st_ino == standard_error.st_ino;
}

void log_use_json(bool json)
{
    uses_json = json;
}

void log_lines(const char *lines)
{
    struct pollfd out = {.fd = STDERR_FILENO, .events = POLLOUT};
    /* A pipe that has room at all takes PIPE_BUF bytes in one piece. */
    if (poll(&out, 1, FULL_PIPE_WAIT_MS) == 1 && out.revents == POLLOUT && still_standard_error())
        (void)!write(STDERR_FILENO, lines, strnlen(lines, PIPE_BUF));
}

void log_message(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    char line[sizeof message + 256];
    struct text text = text_over(line, sizeof line);
    (uses_json ? log_message_as_json : log_message_as_text)(message, &text);
    log_lines(line);
}
