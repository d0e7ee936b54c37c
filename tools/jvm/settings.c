#include "jvm/settings.h"

#include "cli/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Of two options with one name, the later counts. */
static bool append(struct settings *settings, const char *more, size_t length)
{
    char buffer[512];
    struct text error = text_over(buffer, sizeof buffer);
    struct text text = {settings->text, sizeof settings->text, strlen(settings->text), false};
    text_add(&text, "%s%.*s", text.length && length ? "," : "", (int)length, more);
    if (text.cut)
        text_add(&error, "the options are too long");
    else if (options_parse(settings->text, &settings->parsed, &error))
        return true;
    complain("%s", buffer);
    return false;
}

/* Quotes around a whole list mean nothing, but would make it one option within a longer list. */
static bool append_word(struct settings *settings, const char *word)
{
    size_t length = strlen(word);
    bool wrapped = (*word == '"' || *word == '\'') && strchr(word + 1, *word) == word + length - 1;
    return wrapped ? append(settings, word + 1, length - 2) : append(settings, word, length);
}

bool settings_parse(struct settings *settings, const char *defaults, const char *const *words)
{
    settings->text[0] = '\0';
    bool parsed = append_word(settings, defaults);
    while (parsed && *words)
        parsed = append_word(settings, *words++);
    settings->names_file = parsed && strcmp(settings->parsed.file, OPTIONS_DEFAULT_FILE) != 0;
    return parsed;
}

bool settings_set_path(struct settings *settings, const char *name, const char *folder,
                       const char *file)
{
    char path[2 * PATH_MAX];
    struct text pattern = text_over(path, sizeof path);
    for (const char *at = folder[1] ? folder : ""; *at; at++)
        text_add(&pattern, *at == '%' ? "%c%%" : "%c", *at);
    text_add(&pattern, "/%s", file);
    const char *quote = !strchr(path, ',') ? "" : strchr(path, '"') ? "'" : "\"";
    char option[sizeof path + 32];
    snprintf(option, sizeof option, "%s=%s%s%s", name, quote, path, quote);
    return append(settings, option, strlen(option));
}

static bool anchor(struct settings *settings, const char *name, const char *path)
{
    char folder[PATH_MAX];
    if (!*path || *path == '/')
        return true;
    if (getcwd(folder, sizeof folder))
        return settings_set_path(settings, name, folder, path);
    complain("cannot tell where %s=%s leads: %s", name, path, strerror(errno));
    return false;
}

bool settings_anchor_paths(struct settings *settings)
{
    return (!settings->names_file || anchor(settings, "file", settings->parsed.file)) &&
           anchor(settings, "metrics", settings->parsed.metrics) &&
           anchor(settings, "verdict", settings->parsed.verdict);
}
