/* A JVM to attach to, which runs Tenant.java, and what the tests ask of it and of the tool. */
#pragma once

#include "support/harness.h"

#include <stdlib.h>

/* Its number of threads stays as it is, unless it is asked for more. It has the agent from the
 * start only if `java` has options. */
struct process *tenant_start(struct java java);
long tenant_ask(struct process *jvm, const char *command);

const char *pid_of(const struct process *process);
bool has_thread(const struct process *jvm, const char *name);
long status_kib(const struct process *jvm, const char *key);
/* How many paths match a glob. */
size_t matches_of(const char *pattern);

/* Returns the path that the tool printed. `options` may be NULL. */
const char *attach(const char *pid, const char *options);
const char *trace_named_in(const char *output);

void assert_tool_refused(const struct process *tool, const char *cause);
/* Ends the JVM. A signal would have left a listener or a thread dump, if it left the JVM at all. */
void assert_undisturbed(struct process *jvm);
/* Has it leak this many threads, and waits until they are in the trace with their line. */
void assert_leak_is_traced(struct process *jvm, const char *trace, int threads);
