/* `run`: runs a command with the agent in each of its JVMs, then reports on their traces. */
#include "cli/message.h"
#include "cli/verb.h"
#include "jvm/command.h"
#include "jvm/library.h"
#include "jvm/settings.h"
#include "read/runs.h"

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

extern const struct verb report_verb;

enum {
    OPTION_AGENT,
    OPTION_JSON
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

static void report(const struct stage *stage, uint64_t since_unix_us, bool json)
{
    size_t count;
    char **paths = runs_find(stage->settings.parsed.file, since_unix_us, &count);
    if (count) {
        char **words = allocated(calloc(count + 3, sizeof *words));
        words[0] = "report";
        words[1] = json ? "--json" : "--";
        memcpy(words + 2, paths, count * sizeof *paths);
        verb_main(&report_verb, (int)count + 2, words);
        free(words);
    }
    if (count == 1)
        complain("the trace is %s", paths[0]);
    else if (count)
        complain("%zu JVMs ran; their traces are %s", count, stage->settings.parsed.file);
    else if (stage->settings.names_file)
        complain("no trace to report on in %s: no JVM ran, or it could not write a file there",
                 stage->settings.parsed.file);
    else
        complain("no JVM ran, or none that kept " VARIABLE " in its environment");
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
    free(paths);
}

static int run(const struct arguments *arguments)
{
    static struct stage stage;
    const char *const words[] = {arguments->options[OPTION_AGENT], NULL};
    if (!settings_parse(&stage.settings, "keep=1000", words))
        return EXIT_USAGE;
    struct timeval began;
    gettimeofday(&began, NULL);
    struct ending ending = {.status = EXIT_FAILURE};
    if (prepare(&stage))
        ending = command_run(arguments->operands);
    if (ending.ran)
        report(&stage, (uint64_t)began.tv_sec * 1000000 + (uint64_t)began.tv_usec,
               arguments->options[OPTION_JSON]);
    if (ending.left_running) {
        /* A JVM whose agent has gone would not start. */
        complain("the command left processes running; their JVMs are traced to %s",
                 stage.settings.parsed.file);
        return ending.status;
    }
    if (stage.copied)
        unlink(stage.library);
    rmdir(stage.folder); /* if it is empty */
    return ending.status;
}

const struct verb run_verb = {
    .name = "run",
    .operands = "-- COMMAND...",
    .summary = "Run a command with the agent in its JVMs, then report",
    .details = "The agent goes in through " VARIABLE ", so COMMAND may be a script or a\n"
               "build tool. Unless file= is given, traces go to a new folder in TMPDIR or /tmp.\n"
               "The exit status is the command's.\n",
    .options =
        {
            [OPTION_AGENT] = {"options", "LIST", "the agent's, such as file=a.ttrace,depth=64",
                              'o'},
            [OPTION_JSON] = {"json", NULL, "print the report as JSON"},
        },
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .wraps_command = true,
    .run = run,
};
