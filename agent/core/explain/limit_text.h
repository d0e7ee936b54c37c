/* A limit verdict in words. Each function adds to `out`, unescaped. */
#pragma once

#include "core/base/words.h"
#include "core/verdict/limit.h"

#define HOLDER_LABEL_BYTES 256

/* "cgroup pids.max: 1,024 of 1,024, set on /pod7f3" */
void limit_add_summary(const struct limit_verdict *verdict, struct text *out);
/* "about 3 minutes", or "at most about 3 minutes" where a hidden limit may come first. */
void limit_add_time_left(const struct limit_verdict *verdict, double seconds, struct text *out);
/* The same as a finding, with the reason. */
void limit_add_forecast(const struct limit_verdict *verdict, double seconds, struct text *out);
/* A headline for a JVM with no agent to see its failures, whose cgroup has counted some. */
void limit_add_refusals(const struct limit_verdict *verdict, struct text *out);
/* What holds most of the limit, if this JVM's threads do not; else nothing. */
void limit_add_rival(const struct limit_verdict *verdict, struct text *out);
void limit_add_holder(const struct limit_verdict *verdict, const struct holder *holder,
                      struct text *out);
/* The setting to change, and a value that leaves room for `more_threads`. With no limit reached it
 * is for the one that they would pass, or else nothing. */
void limit_add_fix(const struct limit_verdict *verdict, uint64_t more_threads, struct text *out);

/* "1,024" or "1.5 GiB", as fits the budget. */
struct words budget_words(const pb_budget *budget, uint64_t amount);
