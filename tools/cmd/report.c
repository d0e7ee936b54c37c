/* `report`: the diagnosis of one JVM, or of several. */
#include "cli/message.h"
#include "cmd/reporting.h"

enum {
    OPTION_PACKAGES,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_TOP,
    OPTION_REPORTING,
};

static bool parse_top(const char *text, size_t *max_sites)
{
    if (!text)
        return true;
    *max_sites = strtoul(text, NULL, 10);
    if (*max_sites && !text[strspn(text, "0123456789")])
        return true;
    complain("--top takes a number of sites from 1 up, not '%s'", text);
    return false;
}

static int run(const struct arguments *arguments)
{
    const char *const *options = arguments->options;
    struct reporting reporting = {.packages = options[OPTION_PACKAGES]};
    if (!moment_parse("--since", options[OPTION_SINCE], &reporting.request.since) ||
        !moment_parse("--until", options[OPTION_UNTIL], &reporting.request.until) ||
        !parse_top(options[OPTION_TOP], &reporting.max_sites) ||
        !reporting_open(&reporting, arguments, OPTION_REPORTING, false))
        return EXIT_USAGE;
    /* The newest segment has all that a report needs, unless the window opens before it. */
    reporting.request.source.all_segments = options[OPTION_SINCE] || options[OPTION_UNTIL];
    int status = reporting_write(&reporting, arguments->operands);
    reporting_close(&reporting);
    return status;
}

const struct verb report_verb = {
    .name = "report",
    .operands = "FILE...",
    .summary = "Say which limit was hit, who holds the threads, and what to do",
    .details = "FILE is a trace, a thread dump, an hs_err file, a log, a JFR recording, a folder\n"
               "of them, or - for standard input. The files of one JVM give one report. With\n"
               "several JVMs it ranks the sites across them and lists those affected.\n" MOMENT_HELP
                   GATE_HELP,
    .options =
        {
            [OPTION_PACKAGES] = {"packages", "LIST", "your own packages, such as com.shop:org.acme",
                                 0},
            [OPTION_SINCE] = {"since", "TIME", "count failures and new threads from then", 0},
            [OPTION_UNTIL] = {"until", "TIME", "report as if the trace ended then", 0},
            [OPTION_TOP] = {"top", "N", "list this many sites (10; in JSON, all)", 0},
            REPORTING_OPTIONS(OPTION_REPORTING),
        },
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run,
};
