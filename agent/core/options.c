#include "core/options.h"

#include "core/base/arena.h"
#include "core/format/schema.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAX_OPTIONS_BYTES (4 * PATH_MAX)
#define SMALLEST_MAXSIZE (64U << 10)
#define LARGEST_MAXSIZE (1ULL << 40)
#define MAX_GRACE_MS 60000
#define MAX_KEEP 100000
#define MAX_TASK_LIMIT 4194304
#define PATH_EXPECTED "off, or a path of under 3968 bytes with both of its quotes or none"

static char *trim_spaces(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t n = strlen(text); n && isspace((unsigned char)text[n - 1]); n--)
        text[n - 1] = '\0';
    return text;
}

/* Takes off spaces, and quotes that a shell or a word processor left around the whole text. */
static char *unwrap(char *text)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
    text = trim_spaces(text);
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        size_t width = strlen(quotes[i][0]);
        char *close =
            strncmp(text, quotes[i][0], width) ? NULL : strstr(text + width, quotes[i][1]);
        if (close && !close[width]) {
            *close = '\0';
            return trim_spaces(text + width);
        }
    }
    return text;
}

/* Cuts off the text up to the first comma outside quotes. A quote opens only where a name or a
 * value begins, so that an apostrophe in a path is just that. */
static char *next_item(char **rest)
{
    char *item = *rest;
    char *at = item;
    for (bool at_start = true; *at && *at != ','; at++) {
        char *close = at_start && (*at == '"' || *at == '\'') ? strchr(at + 1, *at) : NULL;
        at_start = *at == '=' || (at_start && isspace((unsigned char)*at));
        if (close)
            at = close;
    }
    *rest = *at ? at + 1 : NULL;
    *at = '\0';
    return item;
}

/* Reads digits, and leaves `value` at what follows them and any spaces. */
static bool read_number(const char **value, uint64_t most, uint64_t *number)
{
    char *end;
    if (!isdigit((unsigned char)**value))
        return false;
    *number = strtoull(*value, &end, 10);
    *value = end + strspn(end, " ");
    return *number <= most;
}

static bool set_count(const char *value, uint32_t least, uint32_t most, uint32_t *count)
{
    uint64_t number;
    if (!read_number(&value, most, &number) || *value || number < least)
        return false;
    *count = (uint32_t)number;
    return true;
}

static bool is_one_of(const char *value, const char *a, const char *b, const char *c)
{
    return !strcasecmp(value, a) || !strcasecmp(value, b) || !strcasecmp(value, c);
}

static bool set_path(const char *value, char path[PATH_MAX])
{
    const char *home = strncmp(value, "~/", 2) ? NULL : getenv("HOME");
    struct text text = text_over(path, PATH_MAX - 128); /* room for %t and a segment's suffix */
    if (!strcasecmp(value, "off"))
        return true;
    text_add(&text, "%s%s", home ? home : "", home ? value + 1 : value);
    return *value && *value != '"' && *value != '\'' && !text.cut;
}

static bool set_file(struct options *options, const char *value)
{
    return set_path(value, options->file);
}

static bool set_metrics(struct options *options, const char *value)
{
    return set_path(value, options->metrics);
}

static bool set_verdict(struct options *options, const char *value)
{
    return set_path(value, options->verdict);
}

static bool set_log(struct options *options, const char *value)
{
    options->json_log = !strcasecmp(value, "json");
    return options->json_log || !strcasecmp(value, "text");
}

static bool set_tasklimit(struct options *options, const char *value)
{
    /* A template may pass on the kubelet's own word for no limit. */
    options->task_limit = 0;
    return is_one_of(value, "none", "off", "-1") ||
           set_count(value, 1, MAX_TASK_LIMIT, &options->task_limit);
}

static bool set_maxsize(struct options *options, const char *value)
{
    static const char units[] = "kmgt";
    uint64_t whole;
    if (!read_number(&value, LARGEST_MAXSIZE, &whole))
        return false;
    double bytes = (double)whole;
    if (*value == '.') {
        value++;
        double place = 1;
        for (; isdigit((unsigned char)*value); value++) {
            place /= 10;
            bytes += place * (*value - '0');
        }
        value += strspn(value, " ");
    }
    const char *unit = *value ? strchr(units, tolower((unsigned char)*value)) : NULL;
    if (unit) {
        bytes *= (double)(1ULL << (10 * (unit - units + 1)));
        value += 1 + (tolower((unsigned char)value[1]) == 'i');
    }
    if ((*value && strcasecmp(value, "b") != 0) || bytes < SMALLEST_MAXSIZE ||
        bytes > (double)LARGEST_MAXSIZE)
        return false;
    options->max_bytes = (uint64_t)bytes;
    return true;
}

static bool set_depth(struct options *options, const char *value)
{
    return set_count(value, 1, MAX_DEPTH, &options->depth);
}

static bool set_keep(struct options *options, const char *value)
{
    return set_count(value, 1, MAX_KEEP, &options->keep);
}

static bool set_grace(struct options *options, const char *value)
{
    uint64_t number;
    if (!read_number(&value, MAX_GRACE_MS, &number))
        return false;
    value += strspn(value, " ");
    bool seconds = !strcasecmp(value, "s");
    options->grace_ms = (uint32_t)number * (seconds ? 1000 : 1);
    return (seconds || !strcasecmp(value, "ms") || (!*value && !number)) &&
           options->grace_ms <= MAX_GRACE_MS;
}

static bool set_warn(struct options *options, const char *value)
{
    uint64_t percent = 0;
    if (strcasecmp(value, "off") != 0 &&
        (!read_number(&value, 100, &percent) || (*value && strcmp(value, "%") != 0)))
        return false;
    options->warn_percent = (uint32_t)percent;
    return true;
}

static bool set_onfailure(struct options *options, const char *value)
{
    options->exit_on_failure = !strcasecmp(value, "exit");
    return options->exit_on_failure || !strcasecmp(value, "report");
}

static bool set_packages(struct options *options, const char *value)
{
    static const char separators[] = ":;, ";
    struct text text = text_over(options->packages, sizeof options->packages);
    while (*(value += strspn(value, separators))) {
        size_t length = strcspn(value, separators);
        size_t kept = length;
        while (kept && strchr(".*", value[kept - 1]))
            kept--;
        if (!kept)
            return false;
        text_add(&text, "%s%.*s", text.length ? ":" : "", (int)kept, value);
        value += length;
    }
    utf8_repair(options->packages);
    return text.length && !text.cut;
}

static bool set_stacks(struct options *options, const char *value)
{
    options->raw_walk = !strcasecmp(value, "fast");
    return options->raw_walk || !strcasecmp(value, "jvmti");
}

static bool set_verify(struct options *options, const char *value)
{
    options->verify = !*value || is_one_of(value, "on", "true", "yes");
    return options->verify || is_one_of(value, "off", "false", "no");
}

static const struct option_kind {
    const char *name;
    bool (*set)(struct options *options, const char *value);
    const char *expected;
} kinds[] = {
    {"file", set_file, PATH_EXPECTED},
    {"maxsize", set_maxsize, "a size from 64k to 1t, such as 64m"},
    {"keep", set_keep, "a number of earlier runs from 1 to 100000"},
    {"depth", set_depth, "a number of frames from 1 to 1024"},
    {"warn", set_warn, "a whole percentage up to 100, or off"},
    {"onfailure", set_onfailure, "report or exit"},
    {"metrics", set_metrics, PATH_EXPECTED},
    {"verdict", set_verdict, PATH_EXPECTED},
    {"log", set_log, "text or json"},
    {"tasklimit", set_tasklimit, "a number of tasks from 1 to 4194304, or none"},
    {"packages", set_packages, "package names with ':' between them, such as com.shop:org.acme"},
    {"grace", set_grace, "0 or a time up to 60s, such as 500ms or 2s"},
    {"stacks", set_stacks, "fast or jvmti"},
    {"verify", set_verify, "on or off"},
};

static void add_quoted(struct text *error, const char *value)
{
    char shown[96];
    struct text text = text_over(shown, sizeof shown);
    text_add_visible(&text, value);
    text_add(error, "'%s%s'", shown, text.cut ? "..." : "");
}

/* In "file=a.ttrace depth=9", the second option would silently become part of the path. */
static const char *swallowed_option(const char *value)
{
    for (const char *at = value; (at = strpbrk(at, " \t\n;:&")); at++)
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            size_t length = strlen(kinds[i].name);
            if (!strncasecmp(at + 1, kinds[i].name, length) && at[1 + length] == '=')
                return kinds[i].name;
        }
    return NULL;
}

static bool set_option(const struct option_kind *kind, const char *value, struct options *options,
                       struct text *error)
{
    const char *swallowed = swallowed_option(value);
    if (swallowed) {
        text_add(error, "put a comma between the options %s and %s", kind->name, swallowed);
        return false;
    }
    if (kind->set(options, value))
        return true;
    text_add(error, "option %s needs %s, not ", kind->name, kind->expected);
    add_quoted(error, value);
    return false;
}

static bool parse_item(char *item, struct options *options, struct text *error)
{
    char *value = item + strcspn(item, "=");
    if (*value)
        *value++ = '\0';
    const char *name = trim_spaces(item);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (!strcasecmp(name, kinds[i].name))
            return set_option(&kinds[i], unwrap(value), options, error);
    text_add(error, "unknown option ");
    add_quoted(error, name);
    text_add(error, "; options are NAME=VALUE with commas between them, and the names are");
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        text_add(error, "%s %s", i ? "," : "", kinds[i].name);
    return false;
}

bool options_parse(const char *text, struct options *options, struct text *error)
{
    *options = (struct options){.file = OPTIONS_DEFAULT_FILE,
                                .max_bytes = 64U << 20,
                                .raw_walk = true,
                                .depth = 128,
                                .warn_percent = 80,
                                .keep = 8};
    char buffer[MAX_OPTIONS_BYTES];
    struct text copy = text_over(buffer, sizeof buffer);
    text_add(&copy, "%s", text ? text : "");
    if (copy.cut) {
        text_add(error, "the options are longer than %d bytes", MAX_OPTIONS_BYTES - 1);
        return false;
    }
    for (char *rest = unwrap(buffer); rest;) {
        char *item = unwrap(next_item(&rest));
        if (*item && !parse_item(item, options, error))
            return false;
    }
    return true;
}
