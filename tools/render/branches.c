#include "render/branches.h"

#include "cli/message.h"
#include "core/sites/lines.h"
#include "core/sites/names.h"
#include "render/frames.h"
#include "render/line.h"

#include <inttypes.h>
#include <sys/stat.h>

static bool has_a_branch(const struct origin *origin)
{
    uint32_t kind = origin->is.kind;
    return (origin->is.java_stack || origin->is.native_stack) &&
           (kind == KIND(JAVA) || kind == KIND(NATIVE) || kind == KIND(ATTACHED));
}

static void take_from(uint64_t *count, uint64_t part)
{
    *count -= part < *count ? part : *count;
}

/* `by_origin` has a place for each origin's id, and `rest` for each site's other threads. */
static void count_threads(const struct diagnosis *diagnosis, struct branch *by_origin,
                          struct branch *rest)
{
    const struct model *model = diagnosis->model;
    for (size_t rank = 0; rank < diagnosis->sites.count; rank++) {
        const struct site *site = diagnosis->sites.all[rank];
        rest[rank] = (struct branch){.site = site, .created = site->created};
        for (size_t i = 0; i < site->live; i++) {
            uint32_t id = site->threads[i]->is.origin;
            (has_a_branch(model_origin(model, id)) ? &by_origin[id] : &rest[rank])->live++;
        }
    }
    for (uint32_t id = 0; id < model->origin_end; id++) {
        const struct origin *origin = model->origins[id];
        if (!origin || !has_a_branch(origin))
            continue;
        struct thread any = {.is = PB_INIT(THREAD)};
        any.is.origin = id;
        struct branch *branch = &by_origin[id];
        branch->site = site_of_thread(&diagnosis->sites, &any);
        branch->origin = origin;
        branch->created = diagnosis->sites.at_failure ? origin->totals.created_at_failure
                                                      : origin->totals.created;
        take_from(&rest[branch->site->rank].created, branch->created);
    }
}

static double share_of(const struct branch *branch, const struct branch *all)
{
    double live = (double)branch->live / ((double)all->live + 1);
    double created = (double)branch->created / ((double)all->created + 1);
    return live > created ? live : created;
}

static int compare_shares(const void *one, const void *other, void *all)
{
    return (share_of(one, all) < share_of(other, all)) -
           (share_of(one, all) > share_of(other, all));
}

struct branch *branches_of(const struct diagnosis *diagnosis, size_t *count)
{
    size_t origins = diagnosis->model->origin_end;
    struct branch *branches =
        allocated(calloc(origins + diagnosis->sites.count + 1, sizeof *branches));
    count_threads(diagnosis, branches, branches + origins);
    struct branch all = {0};
    *count = 0;
    for (size_t i = 0; i < origins + diagnosis->sites.count; i++) {
        all.live += branches[i].live;
        all.created += branches[i].created;
        if (branches[i].live || branches[i].created)
            branches[(*count)++] = branches[i];
    }
    qsort_r(branches, *count, sizeof *branches, compare_shares, &all);
    return branches;
}

struct frame_list {
    uint32_t *ids;
    size_t count;
};

static void append_frame(void *context, uint32_t frame)
{
    struct frame_list *list = context;
    if (list->count < BRANCH_MAX_FRAMES)
        list->ids[list->count++] = frame;
}

size_t branch_frames(const struct diagnosis *diagnosis, const struct branch *branch,
                     enum branch_stack which, uint32_t ids[BRANCH_MAX_FRAMES])
{
    if (!branch->origin)
        return 0;
    if (which == STACK_BUILT) {
        const pb_stack *built = model_stack(diagnosis->model, branch->origin->is.built_stack);
        for (size_t i = 0; i < built->n_frame; i++)
            ids[i] = built->frame[i];
        return built->n_frame;
    }
    struct frame_list list = {ids, 0};
    origin_each_frame(&diagnosis->sites, branch->origin, append_frame, &list);
    return list.count;
}

/* The format has no way to escape its separator. */
static void print_label(const char *label)
{
    char buffer[FRAME_TEXT_BYTES];
    struct text text = text_over(buffer, sizeof buffer);
    text_add(&text, "%s", label);
    for (char *at = buffer; (at = strchr(at, ';'));)
        *at = ':';
    line_visible(buffer);
    line_flush();
}

static void print_stack(const struct model *model, const uint32_t *ids, size_t depth,
                        const char *names, uint64_t threads)
{
    while (depth--) {
        char buffer[FRAME_TEXT_BYTES];
        struct text frame = text_over(buffer, sizeof buffer);
        model_describe_frame(model, ids[depth], &frame);
        print_label(buffer);
        putchar(';');
    }
    putchar('[');
    print_label(names);
    printf("] %" PRIu64 "\n", threads);
}

static void print_branch(const struct diagnosis *diagnosis, const struct branch *branch,
                         uint64_t threads)
{
    if (!branch->origin) {
        print_label(branch->site->label);
        printf(" %" PRIu64 "\n", threads);
        return;
    }
    uint32_t ids[BRANCH_MAX_FRAMES];
    size_t depth = branch_frames(diagnosis, branch, STACK_BUILT, ids);
    if (!depth)
        depth = branch_frames(diagnosis, branch, STACK_STARTED, ids);
    print_stack(diagnosis->model, ids, depth, branch->site->name_pattern, threads);
}

struct second_reading {
    const struct diagnosis *diagnosis;
    uint64_t printed_threads;
};

static void print_at_sweep(void *context, const struct model *model, const pb_event *event)
{
    struct second_reading *reading = context;
    const struct model *last = reading->diagnosis->model;
    if (event->body_case != EVENT(SWEEP) || event->sweep->generation != model->generation + 1 ||
        !event->sweep->n_kept || model->generation >= last->generation ||
        model->process->run_id != last->process->run_id || model->since_us != last->since_us)
        return;
    bool past_failure = reading->diagnosis->sites.at_failure && model->failure &&
                        model->failure_us == last->failure_us;
    for (uint32_t id = 1; id < model->origin_end; id++) {
        const struct origin *origin = model->origins[id];
        if (!origin || !has_a_branch(origin) || sweep_keeps(event->sweep, ID_ORIGIN, id))
            continue;
        uint64_t threads =
            past_failure ? origin->totals.created_at_failure : origin->totals.created;
        uint32_t ids[ORIGIN_MAX_FRAMES];
        const pb_stack *built = model_stack(model, origin->is.built_stack);
        size_t depth = built->n_frame ? built->n_frame : origin_frames(model, origin, ids);
        if (threads)
            print_stack(model, built->n_frame ? built->frame : ids, depth,
                        name_pattern(origin->totals.name).text, threads);
        reading->printed_threads += threads;
    }
}

/* The model has only the sum of the origins that sweeps gave up, so a file is read once more for
 * their stacks. Returns how many threads those had. */
static uint64_t print_swept(const struct diagnosis *diagnosis, struct trace_request request)
{
    struct second_reading reading = {diagnosis, 0};
    request.hooks = (struct trace_hooks){.on_event = print_at_sweep, .context = &reading};
    struct stat status;
    struct trace trace;
    if (diagnosis->model->generation && strcmp(request.source.path, "-") != 0 &&
        stat(request.source.path, &status) == 0 && S_ISREG(status.st_mode) &&
        trace_read(&request, &trace))
        trace_free(&trace);
    return reading.printed_threads;
}

void branches_print_folded(const struct diagnosis *diagnosis, const struct trace_request *request,
                           bool live_only)
{
    const struct site *of_swept = site_of_origin(&diagnosis->sites, diagnosis->model->origins[0]);
    uint64_t swept_threads = live_only ? 0 : print_swept(diagnosis, *request);
    size_t count;
    struct branch *branches = branches_of(diagnosis, &count);
    for (const struct branch *branch = branches; branch < branches + count; branch++) {
        uint64_t threads = live_only ? branch->live : branch->created;
        if (!branch->origin && branch->site == of_swept)
            take_from(&threads, swept_threads);
        if (threads)
            print_branch(diagnosis, branch, threads);
    }
    free(branches);
}
