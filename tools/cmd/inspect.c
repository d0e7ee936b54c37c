/* `inspect`: the report on a running JVM that has no agent. */
#include "cli/message.h"
#include "cli/moment.h"
#include "cli/verb.h"
#include "read/live.h"
#include "render/report.h"

#define DEFAULT_INTERVAL_US 2000000
#define MAX_INTERVAL_US 3600000000LL

enum {
    OPTION_JSON,
    OPTION_INTERVAL,
};

static int run(const struct arguments *arguments)
{
    const char *interval = arguments->options[OPTION_INTERVAL];
    int64_t interval_us = DEFAULT_INTERVAL_US;
    if (interval && (!duration_parse(interval, &interval_us) || interval_us < 0 ||
                     interval_us > MAX_INTERVAL_US)) {
        complain("--interval takes a time of up to an hour, such as 10s or 2m, not '%s'", interval);
        return EXIT_USAGE;
    }
    struct target target;
    if (!target_find(arguments->operands[0], &target))
        return EXIT_FAILURE;
    struct model *model = live_model(&target, (uint64_t)interval_us);
    if (!model)
        return complain("process %d ended while it was being inspected", target.pid);

    struct arena *scratch = allocated(arena_create(REPORT_SCRATCH_BYTES));
    struct report report = {.diagnosis = allocated(diagnose(model, NULL, scratch))};
    report_print(&report, arguments->options[OPTION_JSON]);
    arena_destroy(scratch);
    model_destroy(model);
    return EXIT_SUCCESS;
}

const struct verb inspect_verb = {
    .name = "inspect",
    .operands = "PID",
    .summary = "Report on a running JVM that has no agent, from /proc alone",
    .details = "It sends no signal, so it is safe on a JVM that is at its limit. Run it on the\n"
               "host to see the limits above a container.\n",
    .options =
        {
            [OPTION_JSON] = {"json", NULL, "print JSON"},
            [OPTION_INTERVAL] = {"interval", "TIME", "watch for growth this long (2s; 0 for none)"},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
