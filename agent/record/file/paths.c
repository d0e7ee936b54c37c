#include "record/file/paths.h"

#include "core/base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void path_in_folder(const char *folder, const char *pattern, char joined[PATH_MAX])
{
    struct text text = text_over(joined, PATH_MAX);
    for (const char *at = folder; *at; at++)
        text_add(&text, *at == '%' ? "%c%%" : "%c", *at);
    text_add(&text, "%s%s", !*folder || folder[strlen(folder) - 1] == '/' ? "" : "/", pattern);
}

void path_anchor(const char *pattern, char anchored[PATH_MAX])
{
    char folder[PATH_MAX];
    path_in_folder(*pattern != '/' && getcwd(folder, sizeof folder) ? folder : "", pattern,
                   anchored);
}

/* gmtime_r would load the time zone, which allocates and takes a lock that the JVM uses. */
static void add_time(struct text *text, const struct label *label)
{
    static const unsigned month_days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    uint32_t seconds = (uint32_t)(label->start_unix_us / 1000000);
    unsigned day = seconds / 86400;
    unsigned month = 0; /* since January 1970 */
    for (;; month++) {
        unsigned year = 1970 + month / 12;
        unsigned days = month_days[month % 12] + (month % 12 == 1 && year % 4 == 0 && year != 2100);
        if (day < days)
            break;
        day -= days;
    }
    text_add(text, "%u%02u%02uT%02u%02u%02uZ", 1970 + month / 12, month % 12 + 1, day + 1,
             seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

void path_expand(const char *pattern, const struct label *label, char path[PATH_MAX])
{
    struct text text = text_over(path, PATH_MAX);
    for (const char *at = pattern; *at; at++) {
        bool field = at[0] == '%' && at[1] && strchr("pt%", at[1]);
        at += field;
        if (field && *at == 'p')
            text_add(&text, "%u", label->pid);
        else if (field && *at == 't')
            add_time(&text, label);
        else
            text_add(&text, "%c", *at);
    }
}

static struct text run_name(const char *base, const struct label *label, char path[PATH_MAX])
{
    struct text text = text_over(path, PATH_MAX);
    text_add(&text, "%s.", base);
    add_time(&text, label);
    text_add(&text, "-%u-%06x", label->pid, (unsigned)(label->run_id & 0xffffff));
    return text;
}

void path_of_run(const char *base, const struct label *label, char path[PATH_MAX])
{
    run_name(base, label, path);
}

void path_of_segment(const char *base, const struct label *label, char path[PATH_MAX])
{
    struct text text = run_name(base, label, path);
    text_add(&text, ".%u", label->segment);
}

bool path_planted(const char *path)
{
    char part[PATH_MAX];
    struct stat folder;
    if (stat(*path == '/' ? "/" : ".", &folder) != 0)
        return false;
    for (size_t length = 0; path[length];) {
        length += 1 + strcspn(path + length + 1, "/");
        memcpy(part, path, length);
        part[length] = '\0';
        struct stat entry;
        if (lstat(part, &entry) != 0)
            return false;
        bool shared = folder.st_mode & (S_IWOTH | S_IWGRP);
        bool foreign = entry.st_uid != geteuid() && entry.st_uid != 0;
        if (shared && foreign && (S_ISLNK(entry.st_mode) || S_ISFIFO(entry.st_mode)))
            return true;
        if (stat(part, &folder) != 0)
            return false;
    }
    return false;
}
