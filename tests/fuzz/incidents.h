/* What the targets for thread dumps, hs_err files, logs and recordings share. */
#pragma once

#include "incident/scan.h"

/* Has `feed` give the bytes to a scan, and then reports on each incident that was found. */
void fuzz_scan(void (*feed)(struct scan *scan, struct stack_table *table, struct text *error,
                            char *bytes, size_t size),
               const char *opening, const uint8_t *data, size_t size);
/* The same for lines of text. `opening` comes before them, to send them to one parser. */
void fuzz_lines(const char *opening, const uint8_t *data, size_t size);
