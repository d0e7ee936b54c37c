/* Starts the Java programs of tests/jvm/java on a chosen JDK. THREADTRACE_TEST_AGENT names another
 * agent than the one just built. */
#pragma once

#include "support/process.h"

#include <criterion/criterion.h>

#define DEFAULT_JDK 17

struct java {
    args_t main; /* the class, then its arguments */
    int jdk;     /* 8, 11, 17, 21, 25, 26 or 27; DEFAULT_JDK if left out */
    const char
        *options; /* the agent's; "file=" and trace_path() lead them unless they name a file */
    bool no_agent;
    args_t flags;  /* the JVM's; they come after the agent and the class path */
    args_t prefix; /* a command that execs the JVM, such as those of confine.h */
};

args_t java_command(struct java java);
struct process *java_start(struct java java);

/* Where a JVM writes its trace unless the test says otherwise. */
const char *trace_path(void);

const char *agent_path(void);
const char *class_path(void);

/* "libname.so" or "name" from tests/jvm/native. System.loadLibrary finds them too. */
const char *native_path(const char *name);

/* Both require that JDK. `name` is "java", "jstack" and so on. */
const char *jdk_home(int jdk);
const char *jdk_program(int jdk, const char *name);

/* THREADTRACE_TEST_MUSL names a folder with the native programs built for musl. The default JDK is
 * then the one for musl, and a test that needs another skips. */
bool on_musl(void);

/* Defines the tests NAME_jdk8 to NAME_jdk27. The body that follows sees `int jdk`. */
#define TestOnEachJdk(suite, name)                                                                 \
    static void suite##_##name##_on(int jdk);                                                      \
    TEST_ON_JDK(suite, name, 8)                                                                    \
    TEST_ON_JDK(suite, name, 11)                                                                   \
    TEST_ON_JDK(suite, name, 17)                                                                   \
    TEST_ON_JDK(suite, name, 21)                                                                   \
    TEST_ON_JDK(suite, name, 25)                                                                   \
    TEST_ON_JDK(suite, name, 26)                                                                   \
    TEST_ON_JDK(suite, name, 27)                                                                   \
    static void suite##_##name##_on(int jdk)

#define TEST_ON_JDK(suite, name, version)                                                          \
    Test(suite, name##_jdk##version)                                                               \
    {                                                                                              \
        suite##_##name##_on(version);                                                              \
    }
