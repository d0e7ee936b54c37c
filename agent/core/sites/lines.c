#include "core/sites/lines.h"

#include "core/sites/internal.h"

#include <sys/param.h>

/* Of a long line of ancestors, the nearest and the one with the site's line are enough. */
#define MAX_ANCESTORS 4
#define SEVERAL 3
/* A library's thread is taken to start up to this many helpers of its own. */
#define MAX_HELPERS 16

static uint32_t own_stack(const struct origin *origin)
{
    return origin->is.built_stack ? origin->is.built_stack : origin->is.java_stack;
}

static bool builds_shared_pool(const struct model *model, uint32_t frame)
{
    enum sign sign = sign_of(model, frame);
    return sign == SIGN_STATIC || sign == SIGN_CACHED_WORKER || sign == SIGN_CAPPED_WORKER;
}

pb_stack line_stack(const struct sites *sites, const struct origin *origin)
{
    pb_stack stack = *model_stack(sites->model, own_stack(origin));
    for (size_t i = 0; origin->is.kind == KIND(JAVA) && i < stack.n_frame; i++)
        if (builds_shared_pool(sites->model, stack.frame[i]))
            stack.n_frame = i + 1;
    return stack;
}

/* A server's worker or acceptor was started once, and what it starts is not the doing of that line.
 * But the threads of a leaked client multiply, and so do the helpers that they start. */
static bool parent_is_answerable(const struct sites *sites, const struct origin *origin)
{
    const struct origin_facts *own = &sites->origins[origin->is.id];
    const struct origin_facts *parent = &sites->origins[origin->is.parent];
    const struct origin *above = model_origin(sites->model, origin->is.parent);
    if (!origin->is.java_stack && !origin->is.built_stack)
        return parent->frame;
    if (!code_is_own(sites->code, parent->frame) ||
        code_owner(sites->code, parent->frame) <= code_owner(sites->code, own->frame))
        return false;
    bool in_task = sign_depth(sites->model, own_stack(origin), SIGN_TASK);
    if (code_is_own(sites->code, own->frame))
        return !in_task && parent->staying >= SEVERAL && !parent->newest->is.pool &&
               parent->staying >= own->live / MAX_HELPERS;
    if (!in_task && !origin->is.built_stack)
        return true;
    bool pooled = above->is.built_stack || above->totals.pools_closed ||
                  (parent->newest && parent->newest->is.pool);
    return (pooled ? parent->pools : above->totals.created) >= SEVERAL;
}

void line_choose(const struct sites *sites, const struct origin *origin)
{
    struct origin_facts *facts = &sites->origins[origin->is.id];
    pb_stack stack = line_stack(sites, origin);
    bool is_shared =
        stack.n_frame && builds_shared_pool(sites->model, stack.frame[stack.n_frame - 1]);
    facts->frame = code_best_among(sites->code, stack.frame, stack.n_frame);
    facts->anchor = origin->is.id;
    if (is_shared && code_owner(sites->code, facts->frame) <= OWNER_PLUMBING)
        facts->frame = stack.frame[stack.n_frame - 1];
    if (!is_shared && parent_is_answerable(sites, origin)) {
        facts->frame = sites->origins[origin->is.parent].frame;
        facts->anchor = sites->origins[origin->is.parent].anchor;
    }
}

static void visit_stack(const struct model *model, uint32_t id, frame_visitor *visit, void *context)
{
    const pb_stack *stack = model_stack(model, id);
    for (size_t i = 0; i < stack->n_frame; i++)
        visit(context, stack->frame[i]);
}

void origin_each_frame(const struct sites *sites, const struct origin *origin, frame_visitor *visit,
                       void *context)
{
    const struct model *model = sites->model;
    uint32_t anchor = sites->origins[origin->is.id].anchor;
    visit_stack(model, origin->is.native_stack, visit, context);
    visit_stack(model, origin->is.java_stack, visit, context);
    for (size_t shown = 1; anchor && origin->is.id > anchor; shown++) {
        origin = model_origin(model, shown < MAX_ANCESTORS ? origin->is.parent : anchor);
        visit_stack(model, origin->is.java_stack, visit, context);
    }
}

bool origin_is_from_main(const struct sites *sites, const struct origin *origin)
{
    const struct model *model = sites->model;
    const pb_stack *stack = model_stack(model, own_stack(origin));
    if (stack->truncated || !stack->n_frame)
        return model_origin(model, origin->is.parent)->is.kind == KIND(MAIN);
    const pb_frame *bottom = model_frame(model, stack->frame[stack->n_frame - 1]);
    return !strcmp(model_text(model, bottom->method), "main") ||
           sign_of(model, stack->frame[stack->n_frame - 1]) == SIGN_STATIC;
}

static bool has_method(const struct model *model, const pb_stack *stack, const pb_frame *wanted)
{
    for (size_t i = 0; i < stack->n_frame; i++) {
        const pb_frame *frame = model_frame(model, stack->frame[i]);
        if (frame->class_name == wanted->class_name && frame->method == wanted->method)
            return true;
    }
    return false;
}

/* The acceptor may be starting a thread at the moment, so any sample of it will do. Its loop is one
 * of the first two methods outside the JDK. */
static bool was_seen_accepting(const struct sites *sites, const pb_stack *starter)
{
    const struct model *model = sites->model;
    for (uint32_t id = 1; id < model->stack_end; id++) {
        const pb_stack *sample = model_stack(model, id);
        size_t depth = sign_depth(model, id, SIGN_ACCEPT);
        for (size_t tried = 0; depth && depth < sample->n_frame && tried < 2; depth++) {
            const pb_frame *frame = model_frame(model, sample->frame[depth]);
            if (code_is_of_jdk(model_text(model, frame->class_name)))
                continue;
            if (has_method(model, starter, frame))
                return true;
            tried++;
        }
    }
    return false;
}

bool origin_is_from_acceptor(const struct sites *sites, const struct origin *origin)
{
    const struct model *model = sites->model;
    const pb_stack *stack = model_stack(model, origin->is.java_stack);
    for (size_t i = 0; i < stack->n_frame; i++) {
        const pb_frame *frame = model_frame(model, stack->frame[i]);
        if (contains_any(model_text(model, frame->class_name), server_marks) ||
            contains_any(model_text(model, frame->method), server_marks))
            return true;
    }
    return stack->n_frame && was_seen_accepting(sites, stack);
}

/* A compiler's bridge, or a lambda on one line, gives several frames the same file and number. */
static bool is_same_line(const struct model *model, uint32_t one, uint32_t other)
{
    const pb_frame *a = model_frame(model, one), *b = model_frame(model, other);
    return a->line > 0 && a->line == b->line && a->class_name == b->class_name;
}

struct walk {
    const struct model *model;
    const struct code *code;
    uint32_t line;
    bool passed;
    size_t caller_count;
    struct path path;
};

static void step_outward(void *context, uint32_t frame)
{
    struct walk *walk = context;
    enum owner owner = code_owner(walk->code, frame);
    if (walk->passed) {
        enum owner least =
            walk->path.is_shared ? OWNER_APPLICATION : code_owner(walk->code, walk->line);
        if (owner >= MIN(least, OWNER_APPLICATION) &&
            !is_same_line(walk->model, frame, walk->line) && walk->caller_count < MAX_CALLERS)
            walk->path.callers[walk->caller_count++] = frame;
    } else if (frame == walk->line) {
        walk->passed = true;
    } else if (owner >= OWNER_JDK) {
        if (!walk->path.maker && owner >= OWNER_LIBRARY)
            walk->path.maker = frame;
        walk->path.entry = frame;
    }
}

/* The origin of the site that has ended the most threads, among those that keep hardly any. */
static const struct origin *most_careful(const struct sites *sites, const struct site *site)
{
    const struct origin *best = NULL;
    for (uint32_t next = site->first_origin; next; next = sites->origins[next - 1].next_origin) {
        const struct origin *origin = model_origin(sites->model, next - 1);
        if (origin->totals.ended >= SEVERAL &&
            sites->origins[next - 1].staying * 16ULL < origin->totals.ended &&
            (!best || origin->totals.ended > best->totals.ended))
            best = origin;
    }
    return best;
}

static void find_parting(const struct sites *sites, const struct site *site, struct path *path)
{
    const struct model *model = sites->model;
    const struct origin *careful = most_careful(sites, site);
    if (!careful || site->origin->totals.ended * 4 > sites->origins[site->origin->is.id].live)
        return;
    pb_stack keeps = line_stack(sites, site->origin), ends = line_stack(sites, careful);
    size_t depth = 0;
    while (depth < keeps.n_frame && depth < ends.n_frame &&
           code_hash_line(model, keeps.frame[depth], 0) ==
               code_hash_line(model, ends.frame[depth], 0))
        depth++;
    uint32_t forgetful = code_best_among(sites->code, keeps.frame + depth, keeps.n_frame - depth);
    uint32_t other = code_best_among(sites->code, ends.frame + depth, ends.n_frame - depth);
    if (code_is_own(sites->code, forgetful) &&
        code_hash_line(model, forgetful, 0) != code_hash_line(model, other, 0)) {
        path->forgetful = forgetful;
        path->careful = code_is_own(sites->code, other) ? other : 0;
    }
}

struct path site_path(const struct sites *sites, const struct site *site)
{
    struct walk walk = {sites->model, sites->code, .line = site->frame};
    pb_stack own = line_stack(sites, site->anchor);
    walk.path.is_shared =
        own.n_frame < model_stack(sites->model, own_stack(site->anchor))->n_frame &&
        code_owner(sites->code, site->frame) < OWNER_APPLICATION;
    if (site->anchor != site->origin)
        visit_stack(sites->model, own_stack(site->origin), step_outward, &walk);
    visit_stack(sites->model, own_stack(site->anchor), step_outward, &walk);
    if (!walk.passed)
        return (struct path){0};
    find_parting(sites, site, &walk.path);
    return walk.path;
}
