/* `threads`: a row for each OS thread's life. Rows are written as threads end, and then for those
 * that remain, so that nothing is kept for a thread that has ended. */
#include "cli/message.h"
#include "cli/verb.h"
#include "load/load.h"
#include "render/frames.h"
#include "render/thread.h"

#include <fnmatch.h>
#include <inttypes.h>

#define NAME_COLUMNS 24
#define KIND_COUNT (KIND(AGENT) + 1U)

enum {
    OPTION_JSON,
    OPTION_ALIVE,
    OPTION_NAME,
    OPTION_KIND,
    OPTION_SINCE,
    OPTION_UNTIL,
    OPTION_STACKS,
    OPTION_ALL
};

struct listing {
    bool json, stacks, alive_only;
    const char *name; /* or NULL */
    uint32_t kinds;   /* a bit for each that is wanted; 0 for all */
    struct trace trace;
    struct origin_cache origins;
    bool headed;
};

static bool is_wanted(const struct listing *listing, const pb_thread *thread)
{
    if (thread->ended && (listing->alive_only || thread->end_us < listing->trace.since_us))
        return false;
    if (thread->start_us > listing->trace.until_us)
        return false;
    if (listing->kinds && (thread->kind >= KIND_COUNT || !(listing->kinds >> thread->kind & 1)))
        return false;
    return !listing->name || strstr(thread->name, listing->name) ||
           fnmatch(listing->name, thread->name, 0) == 0;
}

static void print_json(struct listing *listing, const struct model *model, const pb_thread *thread)
{
    struct row row = row_begin(true);
    row_number(&row, "tid", thread->tid);
    row_text(&row, "name", thread->name);
    row_flag(&row, "alive", !thread->ended);
    row_creation(&row, thread);
    row_java(&row, model, thread);
    row_number(&row, "start_unix_us", process_unix_us(model->process, thread->start_us));
    row_number(&row, "start_us", thread->start_us);
    if (thread->ended)
        row_number(&row, "end_us", thread->end_us);
    else
        row_null(&row, "end_us");
    row_number(&row, "cpu_us", thread->cpu_us);
    if (thread->state)
        row_text(&row, "state", state_name(thread->state));
    else
        row_null(&row, "state");
    row_origin(&row, &listing->origins, model, thread->origin);
    row_end(&row);
}

static void print_heading(struct listing *listing)
{
    if (!listing->json && !listing->headed)
        printf("%7s %7s %-10s %7s %7s %-12s %8s %8s  %-*s %s\n", "TID", "PARENT", "KIND", "JAVA ID",
               "STACK", "STARTED", "LIVED", "CPU", NAME_COLUMNS, "NAME", "CREATED AT");
    listing->headed = true;
}

/* In the largest unit of which there are at least ten. */
static void print_duration(uint64_t us)
{
    static const struct {
        uint64_t us;
        const char *name;
    } units[] = {{86400000000, "d"}, {3600000000, "h"}, {60000000, "min"},
                 {1000000, "s"},     {1000, "ms"},      {1, "us"}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(units) && us < 10 * units[i].us)
        i++;
    line_char(' ');
    line_number(us / units[i].us, 7 - (int)strlen(units[i].name));
    line_char(' ');
    line_text(units[i].name);
}

static void print_text(struct listing *listing, const struct model *model, const pb_thread *thread)
{
    print_heading(listing);
    line_number(thread->tid, 7);
    line_char(' ');
    line_number(thread->parent_tid, 7);
    line_char(' ');
    line_spaces(11 - line_visible(kind_name(thread->kind)));
    if (thread->java_id)
        line_number(thread->java_id, 7);
    else
        line_text("      -");
    line_char(' ');
    line_number(thread->stack_bytes >> 10, 6);
    line_text("K ");
    if (thread->flags & THREAD_OLDER)
        line_text("earlier     ");
    else
        line_clock(process_unix_us(model->process, thread->start_us), 3);
    if (thread->ended)
        print_duration(thread->end_us - thread->start_us);
    else
        line_text("    alive");
    print_duration(thread->cpu_us);
    line_spaces(2);
    int spare = NAME_COLUMNS - line_visible(thread->name);
    const char *caller = origin_caller(&listing->origins, model, thread->origin);
    if (*caller) {
        line_spaces(spare);
        line_char(' ');
        line_text(caller);
    }
    line_end();
    uint32_t ids[ORIGIN_MAX_FRAMES];
    if (listing->stacks)
        print_frames(model, ids, origin_frames(model, model_origin(model, thread->origin), ids));
}

static void list_thread(void *context, const struct model *model, const struct thread *thread)
{
    struct listing *listing = context;
    if (is_wanted(listing, &thread->is))
        (listing->json ? print_json : print_text)(listing, model, &thread->is);
}

static void list_the_living(void *context, const struct model *model)
{
    struct listing *listing = context;
    model_for_each_thread (model, thread)
        if (!thread->is.ended)
            list_thread(listing, model, thread);
    print_heading(listing);
    origin_cache_clear(&listing->origins);
}

static bool refuse_kind(const char *word, size_t length)
{
    char buffer[256];
    struct text kinds = text_over(buffer, sizeof buffer);
    for (uint32_t kind = 0; kind < KIND_COUNT; kind++)
        text_add(&kinds, "%s%s", kind ? ", " : "", kind_name(kind));
    complain("--kind: '%.*s' is none of %s", (int)length, word, buffer);
    return false;
}

static bool parse_kinds(const char *list, uint32_t *kinds)
{
    for (const char *word = list; word && *(word += strspn(word, ", "));) {
        size_t length = strcspn(word, ", ");
        uint32_t kind = 0;
        while (kind < KIND_COUNT && (strlen(kind_name(kind)) != length ||
                                     strncasecmp(kind_name(kind), word, length) != 0))
            kind++;
        if (kind == KIND_COUNT)
            return refuse_kind(word, length);
        *kinds |= 1U << kind;
        word += length;
    }
    return !list || *kinds || refuse_kind(list, strlen(list));
}

static int list(struct listing *listing, const struct trace_request *request)
{
    lines_prepare();
    struct trace *trace = &listing->trace;
    if (!trace_load(request, trace))
        return EXIT_FAILURE;
    const pb_loss *loss = &trace->model->loss;
    if (loss->dropped || loss->unwritten)
        complain("%s: the agent lost %" PRIu64 " events, so threads may be missing", trace->name,
                 loss->dropped + loss->unwritten);
    if (trace->first_segment && !listing->alive_only)
        complain("%s: threads that ended before segment %u are not listed%s", trace->name,
                 trace->first_segment,
                 request->source.all_segments ? "" : "; --all-segments reads those on disk");
    trace_free(trace);
    return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
    const char *const *options = arguments->options;
    struct listing *listing = allocated(calloc(1, sizeof *listing));
    listing->json = options[OPTION_JSON];
    listing->stacks = options[OPTION_STACKS];
    listing->alive_only = options[OPTION_ALIVE];
    listing->name = options[OPTION_NAME];
    struct trace_request request = {
        .source = {.path = arguments->operands[0],
                   .all_segments = options[OPTION_ALL],
                   .streams_output = true},
        .window_only = true,
        .hooks = {.on_end = list_thread, .on_run_end = list_the_living, .context = listing},
    };
    bool understood = parse_kinds(options[OPTION_KIND], &listing->kinds) &&
                      moment_parse("--since", options[OPTION_SINCE], &request.since) &&
                      moment_parse("--until", options[OPTION_UNTIL], &request.until);
    int status = understood ? list(listing, &request) : EXIT_USAGE;
    origin_cache_clear(&listing->origins);
    free(listing);
    return status;
}

const struct verb threads_verb = {
    .name = "threads",
    .operands = "TRACE",
    .summary = "List the life of each OS thread in a trace",
    .details =
        "Threads come in the order in which they ended, and those still alive come last.\n"
        "KINDS: java, native, attached, main, primordial, gc, compiler, vm, agent.\n" MOMENT_HELP,
    .options =
        {
            [OPTION_JSON] = {"json", NULL, "print a JSON object a line"},
            [OPTION_ALIVE] = {"alive", NULL, "only those not seen to end"},
            [OPTION_NAME] = {"name", "PATTERN",
                             "only names that contain it, or match it as a glob"},
            [OPTION_KIND] = {"kind", "KINDS", "only these kinds, separated by commas"},
            [OPTION_SINCE] = {"since", "TIME", "only those alive at or after this time"},
            [OPTION_UNTIL] = {"until", "TIME", "only those started by this time"},
            [OPTION_STACKS] = {"stacks", NULL, "print the stack that created each"},
            [OPTION_ALL] = {"all-segments", NULL, "begin with the run's oldest segment on disk"},
        },
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
