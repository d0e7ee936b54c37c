/* Everything a test needs to run real programs. Each Criterion test is a process of its own, and
 * whatever these functions return, start or create lasts until that process ends, however it ends.
 * They fail the test instead of returning an error. Call them from the test's first thread.
 *
 *     TestOnEachJdk(threads, a_started_thread_is_listed)
 *     {
 *         process_succeed(java_start((struct java){.jdk = jdk, .main = ARGS("Echo")}));
 *         json_t *threads = tool_json_lines(ARGS("threads", "--json", trace_path()));
 *         cr_assert(json_find(threads, "name", "main"));
 *     }
 */
#pragma once

#include "support/check.h"
#include "support/confine.h"
#include "support/java.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/tool.h"
#include "support/values.h"
