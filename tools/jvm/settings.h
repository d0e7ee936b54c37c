/* The agent's options on their way from the command line to a JVM. A function that returns false
 * has complained. */
#pragma once

#include "core/options.h"

struct settings {
    char text[3 * PATH_MAX]; /* for the agent */
    struct options parsed;
    bool names_file; /* the user chose where the trace goes */
};

/* Takes `defaults`, then each of the user's words, a list that ends with NULL. */
bool settings_parse(struct settings *settings, const char *defaults, const char *const *words);
/* Sets the option `name` to this path. */
bool settings_set_path(struct settings *settings, const char *name, const char *folder,
                       const char *file);
/* Makes relative paths lead from our working folder, not from the JVM's. */
bool settings_anchor_paths(struct settings *settings);
