/* `attach`: starts tracing a JVM that is already running. */
#include "jvm/attach.h"
#include "cli/message.h"
#include "cli/verb.h"
#include "jvm/settings.h"
#include "jvm/view.h"

#include <stdio.h>
#include <string.h>

/* A JVM that can be attached to can write here, as its socket is here too. */
#define DEFAULT_FOLDER "/tmp"

static bool choose_paths(const struct target *target, struct settings *settings)
{
    if (!settings->names_file &&
        !settings_set_path(settings, "file", DEFAULT_FOLDER, OPTIONS_DEFAULT_FILE))
        return false;
    if (shares_path(target, "/") && !settings_anchor_paths(settings))
        return false;
    if (strlen(settings->text) < ATTACH_ARGUMENT_BYTES)
        return true;
    complain("a running JVM takes at most %d bytes of options", ATTACH_ARGUMENT_BYTES - 1);
    return false;
}

static int refuse_second_trace(const struct target *target)
{
    char path[PATH_MAX];
    bool found = attach_find_trace(target, path);
    return complain("JVM %d is already being traced%s%s; 'threadtrace detach %d' stops that",
                    target->pid, found ? ", to " : "", found ? path : "", target->pid);
}

static int announce(const struct target *target, const struct settings *settings)
{
    if (!*settings->parsed.file) {
        printf("Watching JVM %d, with no trace. 'threadtrace detach %d' stops.\n", target->pid,
               target->pid);
        return EXIT_SUCCESS;
    }
    char path[PATH_MAX];
    attach_print_trace(target, "Tracing",
                       attach_find_trace(target, path) ? path : settings->parsed.file);
    printf("'threadtrace report' reads it at any time, and 'threadtrace detach %d' stops.\n",
           target->pid);
    return EXIT_SUCCESS;
}

static int conclude(const struct target *target, const struct settings *settings, int result)
{
    switch (result) {
    case -1:
        return EXIT_FAILURE;
    case ATTACH_DONE:
        return announce(target, settings);
    case ATTACH_ALREADY_TRACING:
        return refuse_second_trace(target);
    case ATTACH_CANNOT_WRITE:
        return complain("JVM %d (uid %u) cannot write %s; choose another path with file=PATH",
                        target->pid, target->uid, settings->parsed.file);
    case ATTACH_BAD_OPTIONS:
        return complain("the agent in JVM %d is of another version, and refused the options",
                        target->pid);
    default:
        return complain("the agent could not start in JVM %d, whose stderr says why; "
                        "'threadtrace inspect %d' needs no agent",
                        target->pid, target->pid);
    }
}

static int run(const struct arguments *arguments)
{
    static struct settings settings;
    if (!settings_parse(&settings, "", (const char *const *)arguments->operands + 1))
        return EXIT_USAGE;
    struct target target;
    if (!target_find(arguments->operands[0], &target) || !choose_paths(&target, &settings))
        return EXIT_FAILURE;
    char path[PATH_MAX];
    if (attach_find_trace(&target, path))
        return refuse_second_trace(&target);
    if (!attach_is_safe(&target, true))
        return EXIT_FAILURE;
    return conclude(&target, &settings, attach_send(&target, settings.text));
}

const struct verb attach_verb = {
    .name = "attach",
    .operands = "PID [AGENT-OPTIONS]",
    .summary = "Start tracing a JVM that is already running",
    .details = "AGENT-OPTIONS are the agent's own, such as file=/data/shop.ttrace,depth=64. By\n"
               "default the trace goes to the JVM's /tmp. Run as the JVM's user or as root, with\n"
               "jattach on PATH. It refuses a JVM so near a limit that attaching could end it.\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
