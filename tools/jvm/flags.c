#include "jvm/flags.h"

#include "cli/message.h"
#include "core/base/arena.h"
#include "jvm/view.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_DEFAULT_STACK_BYTES (2U << 20)
#define BLOB_MAX_BYTES (4U << 20)

/* Strings with NULs between them, and one after the last. */
struct blob {
    char *bytes;
    size_t length;
};

/* Closes the file. One that did not open gives an empty blob. */
static struct blob blob_read(int fd)
{
    struct blob blob = {allocated(malloc(BLOB_MAX_BYTES + 1)), 0};
    for (ssize_t count;
         (count = read(fd, blob.bytes + blob.length, BLOB_MAX_BYTES - blob.length)) > 0;)
        blob.length += (size_t)count;
    blob.bytes[blob.length] = '\0';
    if (fd >= 0)
        close(fd);
    return blob;
}

static struct blob proc_blob(const struct target *target, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", target->proc, name);
    return blob_read(open(path, O_RDONLY | O_CLOEXEC));
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static uint64_t size_in(const char *text)
{
    static const char units[] = "kmg";
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    return unit ? number << 10 * (unit - units + 1) : number;
}

static void take_flag(struct flags *flags, const char *flag)
{
    const char *bytes = after(flag, "-Xss");
    const char *kib = after(flag, "-XX:ThreadStackSize=");
    uint64_t stack_bytes = bytes ? size_in(bytes) : kib ? size_in(kib) << 10 : 0;
    if (stack_bytes)
        flags->stack_bytes = stack_bytes;
    if (after(flag, "-XX:+DisableAttachMechanism") || after(flag, "-XX:-DisableAttachMechanism"))
        flags->attach_disabled = flag[strlen("-XX:")] == '+';
}

static void take_flags(struct flags *flags, const char *words)
{
    while (*(words += strspn(words, " \t\n\"'"))) {
        take_flag(flags, words);
        words += strcspn(words, " \t\n");
    }
}

static void take_variable(struct flags *flags, const struct blob *environment, const char *prefix)
{
    for (size_t at = 0; at < environment->length; at += strlen(environment->bytes + at) + 1)
        if (after(environment->bytes + at, prefix))
            take_flags(flags, after(environment->bytes + at, prefix));
}

static void take_command(struct flags *flags, const struct target *target)
{
    struct blob environment = proc_blob(target, "environ");
    struct blob command = proc_blob(target, "cmdline");
    take_variable(flags, &environment, "JAVA_TOOL_OPTIONS=");
    take_variable(flags, &environment, "JDK_JAVA_OPTIONS=");
    for (size_t at = 0; at < command.length; at += strlen(command.bytes + at) + 1)
        take_flag(flags, command.bytes + at);
    take_variable(flags, &environment, "_JAVA_OPTIONS=");
    free(environment.bytes);
    free(command.bytes);
}

/* A counter that is a string follows its name at once. */
static const char *counter(const struct blob *counters, const char *name)
{
    const char *found = memmem(counters->bytes, counters->length, name, strlen(name) + 1);
    return found ? found + strlen(name) + 1 : "";
}

/* These also reflect argument files, but a JVM need not publish them. */
static void take_counters(struct flags *flags, const struct target *target)
{
    char path[PATH_MAX];
    struct view view;
    flags->has_counters = target_mapping(target, "/hsperfdata_", path);
    if (!flags->has_counters || !view_enter(target, &view))
        return;
    struct blob counters = blob_read(view_open(&view, path, O_RDONLY));
    view_leave(&view);
    if (flags->stack_bytes == LARGEST_DEFAULT_STACK_BYTES)
        take_flags(flags, counter(&counters, "java.rt.vmArgs"));
    const char *capabilities = counter(&counters, "sun.rt.jvmCapabilities");
    if (*capabilities)
        flags->attach_disabled = *capabilities == '0';
    free(counters.bytes);
}

struct flags flags_of(const struct target *target)
{
    struct flags flags = {.stack_bytes = LARGEST_DEFAULT_STACK_BYTES};
    take_command(&flags, target);
    take_counters(&flags, target);
    return flags;
}
