/* A verb describes its command line as data. Parsing, --help, --version and the messages about a
 * wrong command line all come from that description. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define VERB_MAX_OPTIONS 12
#define ANY_NUMBER INT_MAX

struct verb_option {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls its value; NULL if it takes none */
    const char *help;  /* at most 52 columns */
    char letter;       /* optional short form */
    bool repeats;      /* it may be given more than once */
};

struct arguments {
    /* By position in the verb's options: NULL if not given, and "" for one that takes no value. */
    const char *options[VERB_MAX_OPTIONS];
    const char **lists[VERB_MAX_OPTIONS]; /* every value of each option, then NULL */
    char **operands;                      /* ends with NULL */
    int operand_count;
};

struct verb {
    const char *name;
    const char *operands; /* "TRACE..." */
    const char *summary;  /* a phrase of at most 66 columns */
    const char *details;  /* optional whole lines, for the end of its help */
    struct verb_option options[VERB_MAX_OPTIONS];
    int min_operands, max_operands;
    bool wraps_command; /* options after the first operand are not ours */
    int (*run)(const struct arguments *arguments); /* returns the exit status */
};

/* `words[0]` is the verb's name. Returns the exit status. */
int verb_main(const struct verb *verb, int count, char **words);

int print_version(void);
