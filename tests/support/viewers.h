/* The programs that read threadtrace's exports, as witnesses. */
#pragma once

#include "support/values.h"

#include <jansson.h>

/* Runs `export` with these arguments and `-o`, and returns the path of the scratch file. */
const char *exported(const char *name, args_t arguments);

/* Runs a script of tests/viewers, which drives "chromium" or "firefox-esr", and returns what it
 * found. Fails on an error in the browser. `arguments` begin with the script's name. */
json_t *in_browser(const char *browser, args_t arguments);

/* What page.js finds in an exported page, which must make no request. `search` is for the table of
 * sites. */
json_t *page_shows(const char *page, const char *search);

/* promtool's checks, and that no series is given twice. */
void assert_valid_metrics(const char *path);

/* Adds up the value at `path` of each element. */
long long json_sum(json_t *array, const char *path);
