#include "cli/verb.h"

#include "cli/message.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

/* What getopt_long returns for the verb's first option: past every letter. */
#define FIRST_CODE 256

struct grammar {
    struct option longs[VERB_MAX_OPTIONS + 3];
    char letters[2 * VERB_MAX_OPTIONS + 8];
};

static int option_count(const struct verb *verb)
{
    int count = 0;
    while (count < VERB_MAX_OPTIONS && verb->options[count].name)
        count++;
    return count;
}

static struct grammar grammar_of(const struct verb *verb)
{
    struct grammar grammar = {
        .longs = {{"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}}};
    char *letters = stpcpy(grammar.letters, verb->wraps_command ? "+:hV" : ":hV");
    for (int i = 0; i < option_count(verb); i++) {
        const struct verb_option *option = &verb->options[i];
        grammar.longs[2 + i] = (struct option){
            option->name, option->value ? required_argument : no_argument, NULL, FIRST_CODE + i};
        if (option->letter)
            letters += sprintf(letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    return grammar;
}

static void print_option(const struct verb_option *option)
{
    char form[64];
    snprintf(form, sizeof form, "--%s %s", option->name, option->value ? option->value : "");
    if (option->letter)
        printf("  -%c, %-20s %s\n", option->letter, form, option->help);
    else
        printf("      %-20s %s\n", form, option->help);
}

static int print_help(const struct verb *verb)
{
    printf("Usage: threadtrace %s %s%s\n\n%s.\n\n", verb->name,
           option_count(verb) ? "[OPTIONS] " : "", verb->operands, verb->summary);
    for (int i = 0; i < option_count(verb); i++)
        print_option(&verb->options[i]);
    print_option(&(struct verb_option){"help", NULL, "print this help", .letter = 'h'});
    print_option(&(struct verb_option){"version", NULL, "print the version", .letter = 'V'});
    if (verb->details)
        printf("\n%s", verb->details);
    return EXIT_SUCCESS;
}

int print_version(void)
{
    puts("threadtrace " THREADTRACE_VERSION);
    return EXIT_SUCCESS;
}

static int misuse(const struct verb *verb, const char *problem, const char *word)
{
    complain("%s: %s '%s'; see 'threadtrace %s --help'", verb->name, problem, word, verb->name);
    return EXIT_USAGE;
}

/* Words what getopt_long refused. `word` is the last one that it finished. */
static int refuse_option(const struct verb *verb, int code, const char *word)
{
    if (code == ':')
        return misuse(verb, "a value must follow", word);
    if (optopt >= FIRST_CODE)
        return misuse(verb, "no value belongs in", word);
    return misuse(verb, "unknown option", optopt ? (char[]){'-', (char)optopt, '\0'} : word);
}

static int index_of(const struct verb *verb, int code)
{
    for (int i = 0; i < option_count(verb); i++)
        if (verb->options[i].letter == code)
            return i;
    return code - FIRST_CODE;
}

static int parse_and_run(const struct verb *verb, int count, char **words,
                         struct arguments arguments)
{
    const struct grammar grammar = grammar_of(verb);
    size_t given[VERB_MAX_OPTIONS] = {0};
    optind = 0;
    for (int code; (code = getopt_long(count, words, grammar.letters, grammar.longs, NULL)) >= 0;) {
        if (code == 'h')
            return print_help(verb);
        if (code == 'V')
            return print_version();
        if (code == '?' || code == ':')
            return refuse_option(verb, code, words[optind - 1]);
        int index = index_of(verb, code);
        if (optarg && arguments.options[index] && !verb->options[index].repeats)
            return misuse(verb, "more than one value for", verb->options[index].name);
        arguments.options[index] = optarg ? optarg : "";
        if (optarg)
            arguments.lists[index][given[index]++] = optarg;
    }
    arguments.operands = words + optind;
    arguments.operand_count = count - optind;
    if (arguments.operand_count < verb->min_operands)
        return misuse(verb, "expected", verb->operands);
    if (arguments.operand_count > verb->max_operands)
        return misuse(verb, "unexpected", arguments.operands[verb->max_operands]);
    return verb->run(&arguments);
}

int verb_main(const struct verb *verb, int count, char **words)
{
    const char **lists = allocated(calloc(VERB_MAX_OPTIONS * (size_t)count, sizeof *lists));
    struct arguments arguments = {0};
    for (int i = 0; i < VERB_MAX_OPTIONS; i++)
        arguments.lists[i] = lists + i * count;
    int status = parse_and_run(verb, count, words, arguments);
    free(lists);
    return status;
}
