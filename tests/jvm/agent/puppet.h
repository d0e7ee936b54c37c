/* Drives tests/jvm/java/agent/Puppet.java, and looks at what it leaves. */
#pragma once

#include "support/harness.h"

#include <glob.h>

/* Returns once the JVM is ready. `java.main` is ignored. */
struct process *puppet_start(struct java java);
/* Returns once the command is done. */
void puppet_do(struct process *puppet, const char *command);

/* The first thread of that name, which must be there. */
json_t *thread_named(json_t *threads, const char *name);
size_t threads_named(const char *trace, const char *name);
/* Whether the trace can be read, and has a thread of that name. */
bool trace_has_thread(const char *trace, const char *name);

/* How many of `what` the verify option compared, none of which may differ. */
long verified(json_t *report, const char *what);

/* The files in the scratch folder that match a pattern. */
glob_t scratch_files(const char *pattern);
long long file_bytes(const char *path);
