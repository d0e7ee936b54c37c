/* Hands a request to the agent in a running JVM, through jattach. That sends SIGQUIT to a JVM
 * that has no attach listener yet, which ends a process that is not ready for it. */
#pragma once

#include "cli/target.h"
#include "core/options.h"

/* The most that HotSpot takes for a library's path, or for its options. */
#define ATTACH_ARGUMENT_BYTES 1024

/* Whether it is safe to send a request. On false it has explained why not. */
bool attach_is_safe(const struct target *target, bool starts_writer);

/* Returns the agent's enum attach_result, or -1 after complaining that it was not reached. */
int attach_send(const struct target *target, const char *options);

/* The trace that the JVM has open, by a path that works from here. False, quietly, if none. */
bool attach_find_trace(const struct target *target, char path[PATH_MAX]);
/* Prints the news and that path, with a warning if it leads into a container. */
void attach_print_trace(const struct target *target, const char *news, const char *path);
