/* What the tests of limits share. */
#pragma once

#include "support/harness.h"

/* Few threads of the JVM's own and little memory, whatever the machine's size. */
#define SMALL_JVM                                                                                  \
    ARGS("-Xmx64m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:CICompilerCount=1",        \
         "-XX:ReservedCodeCacheSize=16m", "-XX:CompressedClassSpaceSize=16m",                      \
         "-XX:-CreateCoredumpOnCrash", "-XX:+IgnoreUnrecognizedVMOptions")

/* Both return the report. The second also finds the same verdict in the JVM's log. */
json_t *assert_limit(json_t *report, const char *limit);
json_t *assert_traced_limit(struct process *jvm, const char *limit);

void assert_cause(json_t *report, const char *cause);
/* Used and maximum are both this. */
void assert_full(json_t *report, long long max);
/* What the first holder whose label has `part` holds. */
long long held_by(json_t *report, const char *part);

const char *verdict_of(json_t *report);

/* The first command of the report's fix that begins with this word. */
const char *fix_command(json_t *report, const char *program);

/* Starts Fill.java on a small, traced JVM. `jdk` may be 0. */
struct process *fill_start(int jdk, args_t prefix, args_t flags, args_t steps);

/* Command prefixes that hide what a container hides: outer cgroups, and other processes. */
args_t with_ancestors_hidden(void);
args_t as_pid_one(void);
/* A new container, in a new pod that it cannot see. */
args_t in_container(unsigned pod_tasks, unsigned container_tasks);
/* Starts so many tasks of `sleep` behind a prefix, and waits until they are there. */
void start_sleepers(args_t prefix, unsigned count);
