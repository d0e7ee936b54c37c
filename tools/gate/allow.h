/* The patterns that excuse threads from a gate. docs/testing.md describes them. A function that
 * adds or writes patterns has complained if it returns false. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct allow;

struct allow *allow_create(void);
void allow_destroy(struct allow *allow);

bool allow_add(struct allow *allow, const char *pattern);
bool allow_add_file(struct allow *allow, const char *path);

/* Each of these notes every pattern that matches. Frames, sites and tests are stable names. */
bool allow_matches_name(struct allow *allow, const char *thread_name);
bool allow_matches_frame(struct allow *allow, const char *frame);
/* With a NULL test, any line for the site matches. */
bool allow_matches_site(struct allow *allow, const char *site, const char *test);

/* The line that excuses this site's threads in this test, which may be "". A new reference. */
json_t *allow_line(const char *site, const char *test);

/* The patterns that have matched nothing, as a new array. */
json_t *allow_unmatched(const struct allow *allow);

/* Appends those of the strings in `lines` that the file lacks. It makes the file if need be. */
bool allow_append(const char *path, const json_t *lines);
