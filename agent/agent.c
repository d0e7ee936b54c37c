/* The entry points. The JVM calls them one at a time. */
#include "probes/probes.h"
#include "record/loaded_elf.h"
#include "record/log.h"
#include "record/recorder.h"

#include <jvmti.h>
#include <string.h>

typedef jint entry_point(JavaVM *vm, char *text, void *reserved);

static struct options options;

struct copy_search {
    const char *name;
    entry_point *entry;
};

static int find_first_copy(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct copy_search *search = context;
    struct loaded_elf elf = loaded_elf_of(library);
    if (!loaded_elf_has_soname(&elf, "libthreadtrace.so"))
        return 0;
    if (!loaded_elf_holds(library, (uintptr_t)&options))
        search->entry = (entry_point *)loaded_elf_export(&elf, search->name);
    return 1;
}

/* If another copy of this library was loaded first, that one's entry point. Two that each hooked
 * the JVM would trace each other. musl's dlopen could not find it: it goes by the file, which
 * `attach` may have deleted, and not by the soname. */
static entry_point *first_copy(const char *name)
{
    struct copy_search search = {name, NULL};
    dl_iterate_phdr(find_first_copy, &search);
    return search.entry;
}

static bool parse(const char *text)
{
    char message[512];
    struct text error = text_over(message, sizeof message);
    bool parsed = options_parse(text, &options, &error);
    if (!parsed)
        log_message("%s", message);
    return parsed;
}

static bool start(JavaVM *vm, bool attached)
{
    log_use_json(options.json_log);
    const char *obstacle = probes_start(vm, &options, attached);
    if (obstacle)
        log_message("not tracing, as %s", obstacle);
    return !obstacle;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved)
{
    entry_point *first = first_copy("Agent_OnLoad");
    if (first)
        return first(vm, text, reserved);
    if (!parse(text))
        return JNI_ERR;
    if (recorder_active())
        log_message("the agent was given twice; the first one's options hold");
    else
        start(vm, false); /* a fault of the environment must not stop the JVM */
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *text, void *reserved)
{
    entry_point *first = first_copy("Agent_OnAttach");
    if (first)
        return first(vm, text, reserved);
    if (text && !strcmp(text, OPTIONS_DETACH)) {
        if (!recorder_active())
            return ATTACH_NOT_TRACING;
        return probes_stop() ? ATTACH_DONE : ATTACH_CANNOT_WRITE;
    }
    if (!parse(text))
        return ATTACH_BAD_OPTIONS;
    if (recorder_active())
        return ATTACH_ALREADY_TRACING;
    if (!start(vm, true))
        return ATTACH_CANNOT_START;
    if (recorder_writing())
        return ATTACH_DONE;
    probes_stop();
    return ATTACH_CANNOT_WRITE;
}
