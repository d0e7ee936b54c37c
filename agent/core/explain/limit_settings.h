/* How to give one limit a new value, in the terms of whatever set it. */
#pragma once

#include "core/explain/limit_text.h"

#define MIB (1ULL << 20)

/* Adds whole sentences. The first command in backquotes is the one to run. */
void limit_add_setting(const struct limit_verdict *verdict, const pb_budget *budget, uint64_t value,
                       struct text *out);
/* The same for the limits that cannot be read, and so have no budget. */
void limit_add_outside_setting(const struct limit_verdict *verdict, uint64_t value,
                               struct text *out);
void limit_add_outer_nproc_setting(const struct limit_verdict *verdict, struct text *out);

/* "podman" or "docker". */
const char *limit_runtime_name(const pb_limits *limits);
