#include "probes/common/process.h"

#include "core/base/arena.h"
#include "record/libc.h"
#include "record/recorder.h"
#include "stacks/hotspot.h"
#include "stacks/jvm.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The types of counts differ between versions, but their low 32 bits come first in all. */
static const struct {
    const char *name;
    size_t bytes;
} wanted_flags[] = {
    {"ThreadStackSize", 8},
    {"VMThreadStackSize", 8},
    {"CompilerThreadStackSize", 8},
    {"InitialHeapSize", 8},
    {"MaxHeapSize", 8},
    {"ReservedCodeCacheSize", 8},
    {"CompressedClassSpaceSize", 8},
    {"ParallelGCThreads", 4},
    {"ConcGCThreads", 4},
    {"CICompilerCount", 4},
    {"ActiveProcessorCount", 4},
    {"UseDynamicNumberOfGCThreads", 1},
    {"UseDynamicNumberOfCompilerThreads", 1},
    {"UseContainerSupport", 1},
    {"UseTransparentHugePages", 1},
    {"UseSerialGC", 1},
    {"UseParallelGC", 1},
    {"UseG1GC", 1},
    {"UseZGC", 1},
    {"UseShenandoahGC", 1},
    {"ExitOnOutOfMemoryError", 1},
};

static struct {
    pb_process process;
    pb_flag flags[COUNT_OF(wanted_flags)];
    pb_flag *flag_list[COUNT_OF(wanted_flags)];
    struct text strings;
    char string_space[8192];
} described;

static char *keep(const char *value)
{
    struct text *strings = &described.strings;
    char *copy = strings->data + strings->length;
    text_add(strings, "%s", value);
    utf8_repair(copy);
    if (strings->length + 1 < strings->capacity)
        strings->data[++strings->length] = '\0';
    return copy;
}

static char *keep_property(const char *name)
{
    char *value = NULL;
    (*jvm.jvmti)->GetSystemProperty(jvm.jvmti, name, &value);
    char *copy = keep(value ? value : "");
    jvm_release(value);
    return copy;
}

static void describe_machine(pb_process *process)
{
    struct utsname system = {0};
    uname(&system);
    process->host = keep(system.nodename);
    process->kernel = keep(system.release);
    process->machine = keep(system.machine);
    process->libc = keep(libc_version());
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        process->cpus = (uint32_t)CPU_COUNT(&cpus);
}

static void describe_tls(pb_process *process)
{
    struct tls_use tls = libc_tls_use();
    process->tls_library = keep(tls.largest_library);
    process->tls_bytes = tls.largest_bytes;
}

pb_process *process_describe(const struct options *options, bool attached)
{
    described.strings = text_over(described.string_space, sizeof described.string_space);
    pb_process *process = &described.process;
    *process = (pb_process)PB_INIT(PROCESS);
    process->uid = getuid();
    process->program = keep(program_invocation_short_name);
    process->agent_version = THREADTRACE_VERSION;
    process->attached = attached;
    process->packages = keep(options->packages);
    process->jvm_name = keep_property("java.vm.name");
    process->jvm_version = keep_property("java.vm.version");
    process->jvm_vendor = keep_property("java.vm.vendor");
    process->java_home = keep_property("java.home");
    process->libjvm = keep(hotspot.path);
    describe_machine(process);
    describe_tls(process);
    return process;
}

static void record_with_flags(pb_process *process)
{
    process->flag = described.flag_list;
    process->n_flag = 0;
    for (size_t i = 0; i < COUNT_OF(wanted_flags); i++) {
        const void *value = exported_flag(wanted_flags[i].name);
        if (!value)
            continue;
        pb_flag *flag = process->flag[process->n_flag++] = &described.flags[i];
        *flag = (pb_flag)PB_INIT(FLAG);
        flag->name = (char *)wanted_flags[i].name;
        flag->value = wanted_flags[i].bytes == 8   ? AT(int64_t, value)
                      : wanted_flags[i].bytes == 4 ? AT(int32_t, value)
                                                   : AT(uint8_t, value);
    }
    recorder_put_event(process);
}

void process_record_flags(void)
{
    described.process.jvm_vendor = keep_property("java.vm.vendor"); /* unset at load, on some */
    record_with_flags(&described.process);
}

void process_record_stillborn(void)
{
    if (!described.process.flag)
        record_with_flags(&described.process);
}
