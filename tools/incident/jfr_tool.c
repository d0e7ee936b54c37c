#include "incident/jfr_tool.h"

#include "cli/message.h"
#include "incident/jfr_events.h"
#include "incident/parse.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* The parser begins a long value again with each piece, so the pieces are large. */
#define PIECE_BYTES (4U << 20)
#define SUFFIX ".jfr"

struct jfr_tool {
    char copy[PATH_MAX];
    struct jfr_events events;
    char piece[PIECE_BYTES];
};

/* The tool takes no pipe and no gzip, and until JDK 17 no name without its suffix. */
static bool make_copy(struct jfr_tool *tool, struct input *input, struct text *error)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    snprintf(tool->copy, sizeof tool->copy, "%s/threadtrace-XXXXXX" SUFFIX, folder);
    int fd = mkostemps(tool->copy, (int)strlen(SUFFIX), O_CLOEXEC);
    FILE *copy = fd < 0 ? NULL : allocated(fdopen(fd, "w"));
    ssize_t count;
    while (copy && !ferror(copy) &&
           (count = input_read(input, tool->piece, PIECE_BYTES, true, error)) > 0)
        fwrite(tool->piece, 1, (size_t)count, copy);
    if ((!copy || (ferror(copy) | fclose(copy))) && !error->length)
        text_add(error,
                 "is a JFR recording, and cannot be copied to %s for the jfr tool: %s; set TMPDIR",
                 folder, strerror(errno));
    if (error->length && fd >= 0)
        unlink(tool->copy);
    return !error->length;
}

/* Options that are meant for the user's own JVMs, such as an agent, are kept from this one. */
static char **plain_environment(void)
{
    size_t count = 0, kept = 0;
    while (environ[count])
        count++;
    char **plain = allocated(calloc(count + 1, sizeof *plain));
    for (char **each = environ; *each; each++)
        if (!after_start(*each, "JAVA_TOOL_OPTIONS=") && !after_start(*each, "_JAVA_OPTIONS="))
            plain[kept++] = *each;
    return plain;
}

/* Returns 0 or an errno. */
static int start(struct jfr_tool *tool, int output, int errors, pid_t *child)
{
    char program[PATH_MAX];
    const char *home = getenv("JAVA_HOME");
    snprintf(program, sizeof program, "%s/bin/jfr", home ? home : "");
    char *command[] = {home && access(program, X_OK) == 0 ? program : "jfr",
                       "print",
                       "--json",
                       "--stack-depth",
                       "64",
                       "--events",
                       JFR_EVENTS,
                       tool->copy,
                       NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    char **environment = plain_environment();
    int failure = posix_spawnp(child, command[0], &actions, NULL, command, environment);
    free(environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static void explain_failure(struct jfr_tool *tool, FILE *errors, struct text *error)
{
    rewind(errors);
    char *line = fgets(tool->piece, 300, errors);
    if (line)
        line[strcspn(line, "\n")] = '\0';
    text_add(error,
             "is a JFR recording that the jfr tool could not read (%s). It may be cut short, "
             "or need the tool of a newer JDK",
             line ? line : "it gave no reason");
}

static void run(struct jfr_tool *tool, struct scan *scan, struct stack_table *table,
                struct text *error)
{
    int ends[2];
    FILE *errors = tmpfile();
    if (!errors || pipe2(ends, O_CLOEXEC) != 0)
        exit(complain("cannot run the jfr tool: %s", strerror(errno)));
    pid_t child;
    int failure = start(tool, ends[1], fileno(errors), &child);
    close(ends[1]);
    FILE *output = allocated(fdopen(ends[0], "r"));
    jfr_events_begin(&tool->events, scan, table, error);
    for (size_t count; tool->events.walk.state == JSON_GOING && !error->length &&
                       (count = fread(tool->piece, 1, PIECE_BYTES, output));) {
        unlink(tool->copy); /* the tool has it open, and a signal now leaves nothing behind */
        json_walk_feed(&tool->events.walk, tool->piece, count);
    }
    fclose(output);
    int status = 0;
    if (!failure)
        waitpid(child, &status, 0);
    if (failure || (WIFEXITED(status) && WEXITSTATUS(status) == 127))
        text_add(error, "is a JFR recording, which needs a JDK's jfr tool; set JAVA_HOME, or put "
                        "the tool on PATH");
    else if (!tool->events.first_unix_us && !error->length && tool->events.walk.state == JSON_DONE)
        text_add(error,
                 "is a JFR recording with no thread events; record with the default profile");
    else if (!tool->events.first_unix_us && !error->length)
        explain_failure(tool, errors, error);
    jfr_events_end(&tool->events);
    fclose(errors);
}

void jfr_tool_scan(struct input *input, struct scan *scan, struct stack_table *table,
                   struct text *error)
{
    struct jfr_tool *tool = allocated(calloc(1, sizeof *tool));
    if (make_copy(tool, input, error)) {
        run(tool, scan, table, error);
        unlink(tool->copy);
    }
    free(tool);
}
