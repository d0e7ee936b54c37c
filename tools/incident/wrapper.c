#include "incident/wrapper.h"

#include "cli/message.h"
#include "core/base/arena.h"
#include "incident/json_walk.h"
#include "incident/parse.h"

void prefix_learn(struct prefix *prefix, const char *line, const char *content)
{
    while (content > line && (content[-1] == ' ' || content[-1] == '\t'))
        content--;
    copy_cut(prefix->text, sizeof prefix->text, line, (size_t)(content - line));
}

static const char *skip_digits(const char *text)
{
    while (is_digit(*text))
        text++;
    return text;
}

/* A container runtime marks a full line with F, and each part of a long one but the last with P. */
static bool is_part_mark(const char *at)
{
    return (*at == 'F' || *at == 'P') && (!at[1] || at[1] == ' ');
}

/* What follows the pattern, or the whole line if it does not begin so. */
static const char *match(const char *pattern, const char *whole)
{
    const char *line = whole;
    while (*pattern) {
        if (is_digit(*pattern) && is_digit(*line)) {
            pattern = skip_digits(pattern);
            line = skip_digits(line);
        } else if (*pattern == ' ' && *line == ' ') {
            pattern = skip_blanks(pattern);
            line = skip_blanks(line);
        } else if (*pattern == *line || (is_part_mark(pattern) && is_part_mark(line))) {
            pattern++;
            line++;
        } else {
            return whole;
        }
    }
    return line;
}

const char *prefix_strip(const struct prefix *prefix, const char *line)
{
    line = skip_blanks(match(prefix->text, line));
    return *prefix->text && after_start(line, "#011") ? line + strlen("#011")
                                                      : line; /* syslog's tab */
}

/* Docker and Fluent Bit, journald, and the JSON encoders of Logback, Log4j and Google Cloud. */
static const char *const text_keys[] = {"log",         "MESSAGE",           "message",
                                        "stack_trace", "error.stack_trace", "stacktrace",
                                        "stackTrace",  "exception",         "textPayload"};

struct record {
    char *text;
    size_t length;
};

/* Unescaped, the texts and a line end after each are no longer than the record. */
static void add_text(void *context, const struct json_walk *walk, const char *text, size_t length)
{
    struct record *record = context;
    for (size_t i = 0; i < COUNT_OF(text_keys); i++) {
        if (!strcmp(json_key(walk, 0), text_keys[i])) {
            memcpy(record->text + record->length, text, length);
            record->length += length;
            record->text[record->length++] = '\n';
        }
    }
}

static void ignore(void *context, const struct json_walk *walk)
{
    (void)context;
    (void)walk;
}

char *record_unwrap(const char *line, size_t length)
{
    if (*line != '{' || line[length - 1] != '}')
        return NULL;
    struct record record = {allocated(malloc(2 * length)), 0};
    char unused[128];
    struct text error = text_over(unused, sizeof unused);
    struct json_walk walk;
    json_walk_begin(&walk, (struct json_visitor){add_text, ignore, &record, length}, "", &error);
    json_walk_feed(&walk, line, length);
    json_walk_end(&walk);
    record.text[record.length] = '\0';
    if (walk.state == JSON_DONE && record.length)
        return record.text;
    free(record.text);
    return NULL;
}
