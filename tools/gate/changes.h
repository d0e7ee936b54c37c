/* Compares the sites of two reports. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Takes two arrays of sites as a fleet's summary has them, and returns a new array of those that
 * are new, gone, changed or moved, the largest change first. docs/verbs.md has the fields.
 * `by_name` pairs sites by their threads' names, for a side that has no lines. */
json_t *changes_between(const json_t *before, const json_t *after, bool by_name);
