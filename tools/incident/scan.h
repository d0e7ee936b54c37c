/* Finds the dumps, hs_err reports and failed starts in lines of text, whatever else is there, and
 * adds them to the incidents. */
#pragma once

#include "incident/incident.h"

#define SCAN_LOOK_BACK_BYTES (32U << 10)

struct scan;

/* `name` is the file's, and must outlive the incidents. `error` gets the cause of a refusal. */
struct scan *scan_open(struct incidents *incidents, const char *name, struct text *error);
/* Returns the incident that the text ends with, or NULL if nothing was found. */
struct incident *scan_close(struct scan *scan);

/* Takes whole lines, and changes them. There is room for one byte after them. */
void scan_lines(struct scan *scan, char *lines, size_t bytes);
/* Offers the beginning or the middle of a long line, which is terminated. Returns how much of it
 * was taken: only a dump in JSON can be read before its line ends. */
size_t scan_part_of_line(struct scan *scan, const char *part, size_t bytes);
/* Whether scan_lines would make nothing of these lines, but perhaps of their last
 * SCAN_LOOK_BACK_BYTES. This is far faster. */
bool scan_can_skip(const struct scan *scan, const char *lines, size_t bytes);

/* For a dump that comes inside another file: reads it as taken at that time. */
void scan_dump_at(struct scan *scan, char *lines, size_t bytes, struct instant at);
/* Adds a snapshot that is of the same JVM as the dumps before it, and frees its threads. */
void scan_add(struct scan *scan, struct snapshot *snapshot);
