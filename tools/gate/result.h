/* Writes a gate's result to stdout: for people, or as JUnit XML for a CI server. */
#pragma once

#include "core/base/text.h"

#include <jansson.h>

void result_print(const json_t *result);
void result_print_junit(const json_t *result);

/* One sentence on what was found. */
void result_add_headline(struct text *out, const json_t *result);
/* "3 threads in 2 pools, named "pool-*-thread-*"", or what else there is to say of a finding. */
void result_add_summary(struct text *out, const json_t *finding);
