#include "support/java.h"

#include "support/check.h"
#include "support/scratch.h"

#include <stdlib.h>

const char *trace_path(void)
{
    return scratch_path("test.ttrace");
}

const char *agent_path(void)
{
    const char *chosen = getenv("THREADTRACE_TEST_AGENT");
    return readable_copy(chosen ? chosen : build_path("libthreadtrace.so"));
}

const char *class_path(void)
{
    return readable_copy(build_path("tests/classes"));
}

bool on_musl(void)
{
    return getenv("THREADTRACE_TEST_MUSL") != NULL;
}

static const char *native_folder(void)
{
    return readable_copy(on_musl() ? getenv("THREADTRACE_TEST_MUSL") : build_path("tests/native"));
}

const char *native_path(const char *name)
{
    return format("%s/%s", native_folder(), name);
}

const char *jdk_home(int jdk)
{
    if (on_musl() && jdk != DEFAULT_JDK)
        cr_skip_test("only the default JDK is built for musl");
    const char *installed = cache_path(format("%sjdk%d", on_musl() ? "musl/" : "", jdk));
    const char *nested = format("%s/lib/jvm", installed);
    const char *home = file_exists(nested) ? nested : installed;
    require(file_exists(format("%s/bin/java", home)), format("JDK %d in %s", jdk, installed));
    return home;
}

const char *jdk_program(int jdk, const char *name)
{
    return format("%s/bin/%s", jdk_home(jdk), name);
}

static args_t agent_flag(const char *options)
{
    if (!options)
        options = format("file=%s", trace_path());
    else if (!strstr(options, "file="))
        options = format("file=%s,%s", trace_path(), options);
    return JOIN(ARGS(format("-agentpath:%s=%s", agent_path(), options)));
}

args_t java_command(struct java java)
{
    return JOIN(java.prefix, ARGS(jdk_program(java.jdk ? java.jdk : DEFAULT_JDK, "java")),
                java.no_agent ? NULL : agent_flag(java.options),
                ARGS("-cp", class_path(), format("-Djava.library.path=%s", native_folder())),
                java.flags, java.main);
}

struct process *java_start(struct java java)
{
    return process_start(java_command(java));
}
