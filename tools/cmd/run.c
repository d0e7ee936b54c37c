/* `run`: runs a command with the agent in each of its JVMs, then reports on their traces. */
#include "cli/message.h"
#include "cmd/reporting.h"
#include "jvm/command.h"
#include "jvm/library.h"
#include "jvm/settings.h"
#include "read/runs.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <unistd.h>

#define VARIABLE "JAVA_TOOL_OPTIONS"
/* JDK 8 ignores the whole of a variable that is this long, the user's own options too. */
#define VARIABLE_MAX_BYTES 1024
#define SPARE_VARIABLE "_JAVA_OPTIONS"
/* Any user may leave a trace in it, but not list it or touch another's. */
#define DROP_BOX_MODE 01733
#define DEFAULTS "keep=100000"
/* A test's frame lies far out, beyond those of a framework such as Spring. */
#define GATE_DEFAULTS DEFAULTS ",depth=1024,grace=500ms"
#define MAX_PATHS_SHOWN 8

enum {
    OPTION_AGENT,
    OPTION_REPORTING,
};

/* A command may change its user, so both the agent and the traces' folder are open to all. */
struct stage {
    char folder[PATH_MAX - 64]; /* new, in the temporary folder */
    char library[PATH_MAX];
    bool copied; /* the library is a copy in the folder */
    struct settings settings;
};

/* Whether all users have this access to an absolute path, and may pass the folders above it. */
static bool is_open_to_all(const char *path, mode_t access)
{
    char part[PATH_MAX];
    snprintf(part, sizeof part, "%s", path);
    for (char *slash; (slash = strrchr(part, '/')); access = S_IXOTH) {
        struct stat status;
        if (stat(part, &status) != 0 || !(status.st_mode & access))
            return false;
        *slash = '\0';
    }
    return true;
}

static bool make_folder(struct stage *stage)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || access(parent, W_OK) != 0 ||
        (geteuid() == 0 && !is_open_to_all(parent, S_IXOTH)))
        parent = "/tmp";
    snprintf(stage->folder, sizeof stage->folder, "%s/threadtrace-XXXXXX", parent);
    if (mkdtemp(stage->folder) && chmod(stage->folder, DROP_BOX_MODE) == 0)
        return true;
    complain("cannot make a folder for traces in %s: %s; set TMPDIR", parent, strerror(errno));
    return false;
}

/* A JVM cuts the path of an agent at the first '='. */
static bool needs_copy(const struct stage *stage)
{
    struct statvfs system;
    return (strchr(stage->library, '=') ||
            (geteuid() == 0 && !is_open_to_all(stage->library, S_IROTH))) &&
           statvfs(stage->folder, &system) == 0 && !(system.f_flag & ST_NOEXEC);
}

static bool copy_library(struct stage *stage)
{
    int library = open(stage->library, O_RDONLY | O_CLOEXEC);
    snprintf(stage->library, sizeof stage->library, "%s/" LIBRARY_STEM ".so", stage->folder);
    stage->copied = library >= 0 && library_copy(library, AT_FDCWD, stage->library);
    if (!stage->copied)
        complain("cannot copy the agent to %s: %s", stage->library, strerror(errno));
    if (library >= 0)
        close(library);
    return stage->copied;
}

/* A JVM splits the variable at spaces, except between quotes, which may open and close anywhere. */
static void add_as_one_word(struct text *out, const char *text)
{
    for (size_t plain; *text; text += plain) {
        plain = strcspn(text, " \t\r\n\v\f\"'");
        if (plain) {
            text_add(out, "%.*s", (int)plain, text);
        } else {
            char quote = *text == '"' ? '\'' : '"';
            text_add(out, "%c%c%c", quote, *text, quote);
            plain = 1;
        }
    }
}

static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);
    return value ? value : "";
}

static void export_agent(const struct stage *stage)
{
    static char buffer[3 * sizeof *stage];
    struct text value = text_over(buffer, sizeof buffer);
    text_add(&value, "-agentpath:");
    add_as_one_word(&value, stage->library);
    text_add(&value, "=");
    add_as_one_word(&value, stage->settings.text);
    const char *name = value.length + 1 + strlen(value_of(VARIABLE)) < VARIABLE_MAX_BYTES
                           ? VARIABLE
                           : SPARE_VARIABLE;
    char *joined = NULL;
    int length = asprintf(&joined, "%s%s%s", buffer, *value_of(name) ? " " : "", value_of(name));
    setenv(name, allocated(length < 0 ? NULL : joined), true);
    free(joined);
}

static bool prepare(struct stage *stage)
{
    struct settings *settings = &stage->settings;
    if (!library_find(stage->library) || !settings_anchor_paths(settings) || !make_folder(stage))
        return false;
    if (needs_copy(stage) && !copy_library(stage))
        return false;
    if (!settings->names_file &&
        !settings_set_path(settings, "file", stage->folder, OPTIONS_DEFAULT_FILE))
        return false;
    export_agent(stage);
    return true;
}

/* As a shell takes it. */
static void add_quoted(struct text *out, const char *path)
{
    bool plain = true;
    for (const char *at = path; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("/._-+,:@%=", *at);
    text_add(out, "%s", plain ? " " : " '");
    for (const char *at = path; *at; at++)
        text_add(out, *at == '\'' ? "'\\%c'" : "%c", *at);
    text_add(out, "%s", plain ? "" : "'");
}

/* Cuts the first path down to the innermost folder that holds them all. */
static void cut_to_common_folder(char **paths)
{
    size_t shared = strlen(paths[0]);
    for (char **path = paths + 1; *path; path++)
        while (strncmp(paths[0], *path, shared) != 0)
            shared--;
    char *slash = memrchr(paths[0], '/', shared);
    slash[slash == paths[0]] = '\0';
}

static void say_where(const struct stage *stage, char **paths, size_t count)
{
    if (count == 1) {
        complain("the trace is %s", paths[0]);
    } else if (count) {
        static char buffer[MAX_PATHS_SHOWN * PATH_MAX];
        struct text words = text_over(buffer, sizeof buffer);
        /* A folder of the user's may hold other runs too. */
        bool each = stage->settings.names_file && count <= MAX_PATHS_SHOWN;
        if (!each)
            cut_to_common_folder(paths);
        for (size_t i = 0; i < (each ? count : 1); i++)
            add_quoted(&words, paths[i]);
        complain("%zu JVMs ran; their traces are%s%s", count, each ? "" : " in", buffer);
    } else if (stage->settings.names_file) {
        complain("no trace to report on in %s: no JVM ran, or it could not write a file there",
                 stage->settings.parsed.file);
    } else {
        complain("no JVM ran, or none that kept " VARIABLE " in its environment");
    }
}

static int report(const struct stage *stage, const struct reporting *reporting,
                  uint64_t since_unix_us, bool left_running)
{
    size_t count;
    char **paths = runs_find(stage->settings.parsed.file, since_unix_us, &count);
    if (count > stage->settings.parsed.keep)
        gate_doubt(reporting->gate, "More JVMs ran than keep=%u, so traces may have been deleted.",
                   stage->settings.parsed.keep);
    int status = reporting_write(reporting, paths);
    fflush(stdout);
    if (left_running)
        complain("the command left processes running; any JVM among them is still traced");
    say_where(stage, paths, count);
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
    free(paths);
    return status;
}

static int run_and_report(struct stage *stage, const struct reporting *reporting, char **command)
{
    struct timeval began;
    gettimeofday(&began, NULL);
    struct ending ending = {.status = EXIT_FAILURE};
    if (prepare(stage))
        ending = command_run(command);
    int status = EXIT_SUCCESS;
    if (ending.ran)
        status =
            report(stage, reporting, (uint64_t)began.tv_sec * 1000000 + (uint64_t)began.tv_usec,
                   ending.left_running);
    /* A JVM whose agent has gone would not start. */
    if (stage->copied && !ending.left_running)
        unlink(stage->library);
    if (!ending.left_running)
        rmdir(stage->folder); /* if it is empty */
    bool status_is_ours = gate_is_wanted(reporting->gate) || reporting->output;
    return ending.status || !status_is_ours ? ending.status : status;
}

static int run(const struct arguments *arguments)
{
    static struct stage stage;
    struct reporting reporting = {0};
    if (!reporting_open(&reporting, arguments, OPTION_REPORTING, true))
        return EXIT_USAGE;
    const char *const words[] = {arguments->options[OPTION_AGENT], NULL};
    int status = EXIT_USAGE;
    const char *defaults = gate_is_wanted(reporting.gate) ? GATE_DEFAULTS : DEFAULTS;
    bool parsed = settings_parse(&stage.settings, defaults, words);
    if (parsed && !*stage.settings.parsed.file)
        complain("'run' reports on the traces, so it cannot take file=off");
    else if (parsed)
        status = run_and_report(&stage, &reporting, arguments->operands);
    reporting_close(&reporting);
    return status;
}

const struct verb run_verb = {
    .name = "run",
    .operands = "-- COMMAND...",
    .summary = "Run a command with the agent in its JVMs, then report",
    .details = "The agent goes in through " VARIABLE ", so COMMAND may be a script or a\n"
               "build tool. Unless file= is given, traces go to a new folder in TMPDIR or /tmp.\n"
               "The exit status is the command's, or if that is 0, that of --fail-on.\n" GATE_HELP,
    .options =
        {
            [OPTION_AGENT] = {"options", "LIST", "the agent's, such as file=a.ttrace,depth=64",
                              'o'},
            REPORTING_OPTIONS(OPTION_REPORTING),
        },
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .wraps_command = true,
    .run = run,
};
