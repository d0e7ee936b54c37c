/* Runs the threadtrace tool and reads its JSON. THREADTRACE_TEST_TOOL names another tool than the
 * one just built. */
#pragma once

#include "support/process.h"

#include <jansson.h>

/* The agent, if there is one, lies beside it. */
const char *tool_path(void);

/* Runs it to its end, whatever its status. */
struct process *tool_run(args_t arguments);

/* These need status 0, and return stdout: as text, as one value, as an array of its lines. */
const char *tool_text(args_t arguments);
json_t *tool_json(args_t arguments);
json_t *tool_json_lines(args_t arguments);

/* What `report --json` and `threads --json` print. */
json_t *report_of(const char *trace);
json_t *threads_of(const char *trace);

json_t *json_parse(const char *text);
json_t *json_parse_lines(const char *text);

/* The value at a path such as "sites.0.live", or NULL. */
json_t *json_at(json_t *value, const char *path);

/* These fail, showing `value`, if the path leads to nothing or to another type. */
const char *json_text_at(json_t *value, const char *path);
long long json_int_at(json_t *value, const char *path);

/* Among the elements of `array` that have `text` at `path`: the first or NULL, and how many. */
json_t *json_find(json_t *array, const char *path, const char *text);
size_t json_count(json_t *array, const char *path, const char *text);

/* As indented text, for a message or a search. */
const char *json_show(const json_t *value);
