#include "core/limits/parse.h"

#include "core/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GUARD_BYTES (256U << 10)
#define MIN_STACK_BYTES (16U << 10)

static const char *next_line(const char *line)
{
    const char *end = strchr(line, '\n');
    return end && end[1] ? end + 1 : NULL;
}

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* What follows `key` and its blanks at the start of a line, or "". */
static const char *value_of(const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = text; line; line = next_line(line))
        if (!length || (*line == *key && !strncmp(line, key, length) && isblank(line[length])))
            return line + length + strspn(line + length, " \t");
    return "";
}

uint64_t parse_number(const char *text, const char *key, uint64_t otherwise)
{
    const char *value = value_of(text, key);
    if (starts_with(value, "max") || starts_with(value, "unlimited"))
        return NO_LIMIT;
    if (*value < '0' || *value > '9')
        return otherwise;
    char *unit;
    uint64_t number = strtoull(value, &unit, 10);
    return starts_with(unit, " kB") ? number << 10 : number;
}

/* Copies the rest of a line. False if it had to be cut. */
static bool copy_line(const char *line, char *copy, size_t copy_bytes)
{
    struct text text = text_over(copy, copy_bytes);
    text_add(&text, "%.*s", (int)strcspn(line, "\n"), line);
    return !text.cut;
}

bool parse_status(const char *text, struct process_status *status)
{
    uint64_t resident_bytes = parse_number(text, "VmRSS:", 0);
    uint64_t file_bytes = parse_number(text, "RssFile:", 0);
    *status = (struct process_status){
        .parent = (uint32_t)parse_number(text, "PPid:", 0),
        .uid = (uint32_t)parse_number(text, "Uid:", 0),
        .threads = (uint32_t)parse_number(text, "Threads:", 0),
        .size_bytes = parse_number(text, "VmSize:", 0),
        .data_bytes = parse_number(text, "VmData:", 0),
        .unreclaimable_bytes = resident_bytes > file_bytes ? resident_bytes - file_bytes : 0,
        .capabilities = strtoull(value_of(text, "CapEff:"), NULL, 16),
        .seccomp = parse_number(text, "Seccomp:", 0) != 0,
    };
    /* A process whose first thread has ended shows as Z while the others run. */
    status->zombie = *value_of(text, "State:") == 'Z' && status->threads == 1;
    copy_line(value_of(text, "Name:"), status->name, sizeof status->name);
    utf8_repair(status->name);
    return status->threads > 0;
}

uint32_t parse_loadavg_tasks(const char *text)
{
    const char *slash = strchr(text, '/');
    return slash ? (uint32_t)parse_number(slash + 1, "", 0) : 0;
}

uint64_t parse_outer_uid(const char *text, uint32_t uid)
{
    for (const char *line = text; line; line = next_line(line)) {
        char *rest;
        uint64_t inner = strtoull(line, &rest, 10);
        uint64_t outer = strtoull(rest, &rest, 10);
        uint64_t count = strtoull(rest, &rest, 10);
        if (uid >= inner && uid - inner < count)
            return outer + uid - inner;
    }
    return NO_LIMIT;
}

static const char *next_field(const char *field)
{
    field += strcspn(field, " ");
    return field + strspn(field, " ");
}

uint64_t parse_hard_limit(const char *text, const char *key)
{
    return parse_number(next_field(value_of(text, key)), "", 0);
}

bool parse_mapping(const char *line, struct mapping *mapping)
{
    char *rest;
    mapping->start = strtoull(line, &rest, 16);
    if (*rest != '-')
        return false;
    mapping->end = strtoull(rest + 1, &rest, 16);
    const char *field = next_field(rest);
    if (mapping->end <= mapping->start || strcspn(field, " ") != strlen("rwxp"))
        return false;
    mapping->readable = field[0] == 'r';
    mapping->writable = field[1] == 'w';
    mapping->shared = field[3] == 's';
    for (int skipped = 0; skipped < 4; skipped++) /* permissions, offset, device, inode */
        field = next_field(field);
    mapping->anonymous = !*field || *field == '[';
    mapping->path = field;
    return true;
}

bool mappings_are_a_stack(const struct mapping *low, const struct mapping *high)
{
    return low->end == high->start && low->anonymous && high->anonymous && !low->readable &&
           low->end - low->start <= MAX_GUARD_BYTES && high->writable &&
           high->end - high->start >= MIN_STACK_BYTES;
}

/* The kernel writes a space as \040 and a backslash as \134. */
static const char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; to++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0'));
            from += 4;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
    return path;
}

bool parse_mount(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");
    for (int skipped = 0; skipped < 3; skipped++) /* id, parent, device */
        strsep(&line, " ");
    char *root = strsep(&line, " ");
    char *point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " "); /* the source */
    if (!point || !tail)
        return false;
    mount->options = tail;
    mount->root = unescape(root);
    mount->point = unescape(point);
    return true;
}

bool list_has(const char *list, const char *word)
{
    for (;; list++) {
        size_t length = strcspn(list, ",:\n");
        if (length == strlen(word) && !strncmp(list, word, length))
            return true;
        list += length;
        if (*list != ',')
            return false;
    }
}

int parse_cgroup(const char *text, const char *controller, char *path, size_t path_bytes)
{
    int version = 0;
    for (const char *line = text; line; line = next_line(line)) {
        const char *controllers = line + strcspn(line, ":\n");
        if (*controllers++ != ':')
            continue;
        const char *cgroup = controllers + strcspn(controllers, ":\n");
        if (!starts_with(cgroup++, ":/"))
            continue;
        /* Where both versions are mounted, a controller that v1 has is missing from v2. */
        if (list_has(controllers, controller))
            return copy_line(cgroup, path, path_bytes) ? 1 : 0;
        if (*controllers == ':')
            version = copy_line(cgroup, path, path_bytes) ? 2 : 0;
    }
    return version;
}

const char *path_below(const char *path, const char *folder)
{
    if (!strcmp(folder, "/"))
        return strcmp(path, "/") ? path : "";
    if (!starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return !*rest || *rest == '/' ? rest : NULL;
}
