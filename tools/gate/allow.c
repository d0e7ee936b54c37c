#include "gate/allow.h"

#include "cli/message.h"
#include "core/sites/names.h"
#include "gate/stable_name.h"
#include "render/json.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#define SITE_MARK "site:"
#define TEST_MARK " test:"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define FILE_MAX_BYTES (16U << 20)

/* It has either `site`, perhaps with `test`, or `frame` if it can be one. */
struct rule {
    char *text;
    char *site, *frame;
    const char *test; /* within `site`'s block */
    bool matched;
    struct rule *prev, *next;
};

struct allow {
    struct rule *sites, *patterns;
};

struct allow *allow_create(void)
{
    return allocated(calloc(1, sizeof(struct allow)));
}

static void free_rules(struct rule *rule)
{
    for (struct rule *next; rule; rule = next) {
        next = rule->next;
        free(rule->text);
        free(rule->site);
        free(rule->frame);
        free(rule);
    }
}

void allow_destroy(struct allow *allow)
{
    free_rules(allow->sites);
    free_rules(allow->patterns);
    free(allow);
}

/* Without the spaces and the quotes around it. The caller frees it. */
static char *trimmed(const char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    size_t quoted = length >= 2 && strchr("\"'", *text) && text[length - 1] == *text;
    return allocated(strndup(text + quoted, length - 2 * quoted));
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

/* Threads are often named after their product, and so are its packages. Were such a word a frame
 * too, "shop" would excuse all of com.shop. */
static bool is_plain_word(const char *text)
{
    return !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789")];
}

/* Takes over `text`. */
static void add_rule(struct allow *allow, char *text)
{
    struct rule *rule = allocated(calloc(1, sizeof *rule));
    rule->text = text;
    const char *site = after(text, SITE_MARK);
    if (site == text) {
        rule->frame = is_plain_word(text) ? NULL : stable_name(after(text, "at "));
        DL_APPEND(allow->patterns, rule);
        return;
    }
    rule->site = stable_name(site + strspn(site, " "));
    char *test = strstr(rule->site, TEST_MARK);
    if (test) {
        *test = '\0';
        rule->test = test + strlen(TEST_MARK);
    }
    DL_APPEND(allow->sites, rule);
}

bool allow_add(struct allow *allow, const char *pattern)
{
    char *text = trimmed(pattern);
    if (*text) {
        add_rule(allow, text);
        return true;
    }
    free(text);
    complain("--allow takes a thread's name or a frame, and this one is empty");
    return false;
}

/* The caller frees it. NULL after a complaint. */
static char *read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    char *text = allocated(calloc(FILE_MAX_BYTES + 2, 1));
    size_t bytes = file ? fread(text, 1, FILE_MAX_BYTES + 1, file) : 0;
    const char *problem = !file || ferror(file)    ? strerror(errno)
                          : strlen(text) < bytes   ? "it is not text in UTF-8"
                          : bytes > FILE_MAX_BYTES ? "it is larger than 16 MiB"
                                                   : NULL;
    if (file)
        fclose(file);
    if (!problem)
        return text;
    complain("cannot read the patterns in %s: %s", path, problem);
    free(text);
    return NULL;
}

bool allow_add_file(struct allow *allow, const char *path)
{
    char *text = read_text(path);
    if (!text)
        return false;
    char *rest = (char *)after(text, BYTE_ORDER_MARK);
    for (char *line; (line = strsep(&rest, "\r\n"));) {
        char *pattern = trimmed(line);
        if (*pattern && line[strspn(line, " \t")] != '#')
            add_rule(allow, pattern);
        else
            free(pattern);
    }
    free(text);
    return true;
}

static bool splits_a_word(const char *text, const char *at)
{
    return at > text && (isalnum((unsigned char)at[-1]) || at[-1] == '_') &&
           (isalnum((unsigned char)*at) || *at == '_');
}

/* As whole words within the text, or as a glob on all of it. */
static bool matches(const char *pattern, const char *text)
{
    if (!pattern || !*pattern)
        return false;
    for (const char *at = text; (at = strstr(at, pattern)); at++)
        if (!splits_a_word(text, at) && !splits_a_word(text, at + strlen(pattern)))
            return true;
    return strpbrk(pattern, "*?[") && fnmatch(pattern, text, 0) == 0;
}

bool allow_matches_name(struct allow *allow, const char *thread_name)
{
    bool any = false;
    for (struct rule *rule = allow->patterns; rule; rule = rule->next)
        if (matches(rule->text, thread_name) || !strcmp(rule->text, name_pattern(thread_name).text))
            any = rule->matched = true;
    return any;
}

bool allow_matches_frame(struct allow *allow, const char *frame)
{
    bool any = false;
    for (struct rule *rule = allow->patterns; rule; rule = rule->next)
        if (matches(rule->frame, frame))
            any = rule->matched = true;
    return any;
}

bool allow_matches_site(struct allow *allow, const char *site, const char *test)
{
    bool any = false;
    for (struct rule *rule = allow->sites; rule; rule = rule->next)
        if (!strcmp(rule->site, site) && (!test || !rule->test || !strcmp(rule->test, test)))
            any = rule->matched = true;
    return any;
}

json_t *allow_line(const char *site, const char *test)
{
    return allocated(json_sprintf(SITE_MARK "%s%s%s", site, *test ? TEST_MARK : "", test));
}

json_t *allow_unmatched(const struct allow *allow)
{
    json_t *texts = allocated(json_array());
    const struct rule *const lists[] = {allow->patterns, allow->sites};
    for (size_t i = 0; i < 2; i++)
        for (const struct rule *rule = lists[i]; rule; rule = rule->next)
            if (!rule->matched)
                json_array_append_new(texts, json_text(rule->text));
    return texts;
}

/* The set of the file's lines for sites, or NULL after a complaint. */
static json_t *lines_in(const char *path)
{
    struct allow *held = allow_create();
    json_t *lines = NULL;
    if (access(path, F_OK) != 0 || allow_add_file(held, path))
        lines = allocated(json_object());
    for (const struct rule *rule = held->sites; rule; rule = rule->next)
        json_object_set_new(lines, rule->text, json_true());
    allow_destroy(held);
    return lines;
}

static bool append_missing(FILE *file, json_t *held, const json_t *lines)
{
    bool in_a_line = fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
    fseek(file, 0, SEEK_END);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const char *line = json_string_value(json_array_get(lines, i));
        if (json_object_get(held, line))
            continue;
        json_object_set_new(held, line, json_true());
        fprintf(file, "%s%s\n", in_a_line ? "\n" : "", line);
        in_a_line = false;
    }
    bool written = !ferror(file);
    return fclose(file) == 0 && written;
}

bool allow_append(const char *path, const json_t *lines)
{
    json_t *held = lines_in(path);
    if (!held)
        return false;
    FILE *file = fopen(path, "a+e");
    bool written = file && append_missing(file, held, lines);
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    json_decref(held);
    return written;
}
