/* Finds the verb, runs it, and sees that its output arrived. */
#include "cli/message.h"
#include "cli/verb.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

extern const struct verb run_verb;
extern const struct verb report_verb;
extern const struct verb diff_verb;
extern const struct verb threads_verb;
extern const struct verb dump_verb;
extern const struct verb export_verb;
extern const struct verb inspect_verb;
extern const struct verb attach_verb;
extern const struct verb detach_verb;

static const struct verb *const verbs[] = {
    &run_verb,

    &report_verb,

    &diff_verb,

    &threads_verb,

    &dump_verb,

    &export_verb,

    &inspect_verb,

    &attach_verb,  &detach_verb, NULL,
};

static void print_usage(FILE *out)
{
    fputs("Usage: threadtrace VERB [OPTIONS] ...\n\n"
          "Finds out why a JVM cannot create a thread: the limit, the culprit and the fix.\n\n",
          out);
    for (const struct verb *const *verb = verbs; *verb; verb++)
        fprintf(out, "  %-9s %s\n", (*verb)->name, (*verb)->summary);
    fputs("\n'threadtrace VERB --help' describes a verb. --version prints the version.\n", out);
}

static int run_named(int count, char **words)
{
    for (const struct verb *const *verb = verbs; *verb; verb++)
        if (!strcmp(words[0], (*verb)->name))
            return verb_main(*verb, count, words);
    complain("unknown %s '%s'; see 'threadtrace --help'", words[0][0] == '-' ? "option" : "verb",
             words[0]);
    return EXIT_USAGE;
}

static int dispatch(int count, char **words)
{
    if (count < 1) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(words[0], "--version") || !strcmp(words[0], "-V") || !strcmp(words[0], "version"))
        return print_version();
    if (strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0 &&
        strcmp(words[0], "help") != 0)
        return run_named(count, words);
    if (count > 1)
        return run_named(2, (char *[]){words[1], "--help", NULL});
    print_usage(stdout);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        complain("cannot write the output: %s", strerror(errno));
    return status ? status : EXIT_FAILURE;
}
