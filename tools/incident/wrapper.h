/* Takes off what a log collector has put around each line: a prefix, as from `kubectl logs
 * --timestamps` or journald, or a JSON object, as from Docker. */
#pragma once

#include <stddef.h>

/* No collector's prefix is known by name. It is whatever comes before a dump's first line, and it
 * is matched in the lines that follow with any digits in place of its own. Zeroed, it is none. */
struct prefix {
    char text[512];
};

void prefix_learn(struct prefix *prefix, const char *line, const char *content);
/* The line without the prefix, if it has it, and without indentation. */
const char *prefix_strip(const struct prefix *prefix, const char *line);

/* If the line is a record of a JSON log, returns the text in it, which may be several lines, for
 * the caller to free. Else NULL. */
char *record_unwrap(const char *line, size_t length);
