/* `diff`: how the sites changed between two runs, or two moments of one. */
#include "cli/message.h"
#include "cmd/reporting.h"
#include "core/base/words.h"
#include "gate/changes.h"
#include "render/fleet.h"
#include "render/json.h"
#include "render/page.h"

#include <unistd.h>

#define INDENT 9

enum {
    OPTION_JSON,
    OPTION_PACKAGES,
};

struct side {
    char *path;
    struct trace_request request;
    struct fleet *fleet;
    bool has_lines; /* its source says where threads were started */
    json_t *summary;
};

/* A file may have an '@' in its name, so the name as a whole comes first. */
static bool parse_side(char *operand, struct side *side)
{
    side->path = operand;
    char *at = strrchr(operand, '@');
    if (!at || access(operand, F_OK) == 0)
        return true;
    *at = '\0';
    if (strcmp(operand, "-") != 0 && access(operand, F_OK) != 0) {
        *at = '@';
        return true;
    }
    side->request.source.all_segments = true;
    return moment_parse("the '@' after a trace", at + 1, &side->request.until);
}

static void take_report(void *context, const struct report *report)
{
    struct side *side = context;
    const struct sites *sites = &report->diagnosis->sites;
    side->has_lines |= sites->model->source->type == SOURCE(TRACE);
    for (size_t i = 0; i < sites->count; i++)
        side->has_lines |= sites->all[i]->origin->is.java_stack != 0;
    fleet_add(side->fleet, report);
}

/* Half of a folder would show as sites that are gone, so all of it must be read. */
static bool read_side(struct side *side, const char *packages)
{
    struct collection traces = collection_find((char *[]){side->path, NULL});
    side->fleet = fleet_create();
    bool complete = reports_visit(&traces, side->request, packages, take_report, side);
    side->summary = fleet_finish(side->fleet, 0);
    collection_free(&traces);
    return complete && side->summary;
}

static json_t *side_json(const struct side *side)
{
    const json_t *instances = json_object_get(side->summary, "instances");
    json_t *notes = allocated(json_array());
    for (size_t i = 0; i < json_array_size(instances); i++)
        json_array_extend(notes, json_object_get(json_array_get(instances, i), "notes"));
    return allocated(json_pack("{sosOsOso}", "jvms", json_unsigned(json_array_size(instances)),
                               "live", json_object_get(side->summary, "live"), "lost_events",
                               json_object_get(side->summary, "lost_events"), "notes", notes));
}

static struct words growth_words(const json_t *change, const char *key)
{
    double per_minute = json_number_value(json_object_get(change, key));
    return per_minute > 0 ? rate_words(per_minute) : (struct words){"none"};
}

static void print_change(const struct page *page, const json_t *change)
{
    uint64_t before = json_count_of(change, "before");
    uint64_t after = json_count_of(change, "after");
    char pools[2 * sizeof(struct words) + 8] = "-";
    if (json_count_of(change, "pools_before") || json_count_of(change, "pools_after"))
        snprintf(pools, sizeof pools, "%s to %s",
                 count_words(json_count_of(change, "pools_before")).text,
                 count_words(json_count_of(change, "pools_after")).text);
    struct words growth[] = {growth_words(change, "growth_per_minute_before"),
                             growth_words(change, "growth_per_minute_after")};
    printf("%-8s %7s %7s %+7lld %14s  %s", json_text_of(change, "change"), count_words(before).text,
           count_words(after).text, (long long)after - (long long)before, pools, growth[0].text);
    printf(strcmp(growth[0].text, growth[1].text) ? " to %s\n" : "\n", growth[1].text);
    const char *label = json_text_of(change, "label");
    const char *label_before = json_text_of(change, "label_before");
    page_site(page, INDENT, false, label, json_text_of(change, "name"));
    if (*label_before && strcmp(label, label_before) != 0)
        page_paragraph(page, "", INDENT, INK_FAINT, "was %s", label_before);
}

static void print_diff(const json_t *diff)
{
    const json_t *sides[] = {json_object_get(diff, "before"), json_object_get(diff, "after")};
    const json_t *changes = json_object_get(diff, "sites");
    size_t count = json_array_size(changes);
    struct page page = page_open(stdout);
    page_paragraph(&page, "", 0, INK_BOLD, "Live threads went from %s to %s. %s site%s.",
                   count_words(json_count_of(sides[0], "live")).text,
                   count_words(json_count_of(sides[1], "live")).text,
                   count ? count_words(count).text : "No", count > 1 ? "s differ" : " differs");
    if (count)
        page_heading(&page, "%-8s %7s %7s %7s %14s  %s", "", "BEFORE", "AFTER", "CHANGE", "POOLS",
                     "GROWTH");
    for (size_t i = 0; i < count; i++)
        print_change(&page, json_array_get(changes, i));
    if (json_is_true(json_object_get(diff, "by_name")))
        page_paragraph(&page, "Note", INDENT, INK_PLAIN,
                       "One side does not say where threads were started, so sites are paired by "
                       "the names of their threads.");
    if (json_count_of(sides[0], "jvms") != json_count_of(sides[1], "jvms"))
        page_paragraph(&page, "Note", INDENT, INK_PLAIN, "The number of JVMs went from %s to %s.",
                       count_words(json_count_of(sides[0], "jvms")).text,
                       count_words(json_count_of(sides[1], "jvms")).text);
    if (json_count_of(sides[0], "lost_events") || json_count_of(sides[1], "lost_events"))
        page_paragraph(&page, "Note", INDENT, INK_PLAIN, "Events were lost, so counts may be off.");
}

static json_t *diff_of(const struct side *before, const struct side *after)
{
    bool by_name = before->has_lines != after->has_lines;
    json_t *changes = changes_between(json_object_get(before->summary, "sites"),
                                      json_object_get(after->summary, "sites"), by_name);
    return allocated(json_pack("{sososbso}", "before", side_json(before), "after", side_json(after),
                               "by_name", by_name, "sites", changes));
}

static int run(const struct arguments *arguments)
{
    struct side before = {0};
    struct side after = {0};
    if (!parse_side(arguments->operands[0], &before) || !parse_side(arguments->operands[1], &after))
        return EXIT_USAGE;
    if (!strcmp(before.path, "-") && !strcmp(after.path, "-")) {
        complain("diff: standard input can be read only once");
        return EXIT_USAGE;
    }
    const char *packages = arguments->options[OPTION_PACKAGES];
    bool read = read_side(&before, packages) && read_side(&after, packages);
    json_t *diff = read ? diff_of(&before, &after) : NULL;
    if (diff && arguments->options[OPTION_JSON])
        json_print(stdout, json_incref(diff), REPORT_JSON_FLAGS);
    else if (diff)
        print_diff(diff);
    json_decref(diff);
    json_decref(before.summary);
    json_decref(after.summary);
    return read ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct verb diff_verb = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Show the sites that are new, gone or changed between two runs",
    .details = "Each is a trace, a thread dump or a folder. TRACE@TIME is that moment of a\n"
               "trace, as in: threadtrace diff shop.ttrace@-1h shop.ttrace\n" MOMENT_HELP,
    .options =
        {
            [OPTION_JSON] = {"json", NULL, "print JSON", 0},
            [OPTION_PACKAGES] = {"packages", "LIST", "your own packages, such as com.shop:org.acme",
                                 0},
        },
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
