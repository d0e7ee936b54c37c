/* The agent's messages on the JVM's standard error. They need no memory, and are dropped rather
 * than wait long on a full pipe, or go to a file that has taken the number since the agent was
 * loaded. Any thread may call. */
#pragma once

#include <stdbool.h>

/* From now on log_message writes JSON, or text. */
void log_use_json(bool json);
/* Whole lines, ready to print. */
void log_lines(const char *lines);
/* One line that starts with "threadtrace: ", with control characters made visible. */
void log_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
