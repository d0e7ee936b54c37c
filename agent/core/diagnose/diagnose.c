#include "core/diagnose/internal.h"

static struct diagnosis *diagnose_at(const struct model *model, bool at_failure,
                                     const char *packages, struct arena *scratch)
{
    struct diagnosis *diagnosis = arena_alloc(scratch, sizeof *diagnosis);
    struct grouping *grouping = arena_alloc(scratch, sizeof *grouping);
    struct code *code = code_open(model, packages ? packages : model->process->packages, scratch);
    if (!diagnosis || !grouping || !code)
        return NULL;
    diagnosis->model = grouping->model = model;
    diagnosis->at_failure = grouping->at_failure = at_failure;
    diagnosis->time_us = grouping->time_us = at_failure ? model->failure_us : model->now_us;
    diagnosis->grouping = grouping;
    grouping->arena = scratch;
    grouping->code = code;
    bool done = origins_place(grouping) && pools_list(grouping) && namesakes_place(grouping) &&
                census_take(diagnosis) && cause_decide(diagnosis) && findings_write(diagnosis);
    return done ? diagnosis : NULL;
}

struct diagnosis *diagnose(const struct model *model, const char *packages, struct arena *scratch)
{
    return diagnose_at(model, model->failure != NULL, packages, scratch);
}

struct diagnosis *diagnose_now(const struct model *model, const char *packages,
                               struct arena *scratch)
{
    return diagnose_at(model, false, packages, scratch);
}

const struct site *diagnosis_site_of(const struct diagnosis *diagnosis, const struct thread *thread)
{
    return &group_of_thread(diagnosis->grouping, thread)->site;
}

static void visit_stack(const pb_stack *stack, void (*visit)(void *context, uint32_t frame),
                        void *context)
{
    for (size_t i = 0; i < stack->n_frame; i++)
        visit(context, stack->frame[i]);
}

/* Of a long line of ancestors, the nearest and the one with the site's line are enough. */
#define MAX_ANCESTORS 4

void site_each_frame(const struct diagnosis *diagnosis, const struct site *site,
                     void (*visit)(void *context, uint32_t frame), void *context)
{
    const struct model *model = diagnosis->model;
    const struct origin *origin = site->origin;
    uint32_t anchor = diagnosis->grouping->places[origin->is.id].anchor;
    visit_stack(model_stack(model, origin->is.native_stack), visit, context);
    visit_stack(model_stack(model, origin->is.java_stack), visit, context);
    for (size_t shown = 1; anchor && origin->is.id > anchor; shown++) {
        origin = model_origin(model, shown < MAX_ANCESTORS ? origin->is.parent : anchor);
        visit_stack(model_stack(model, origin->is.java_stack), visit, context);
    }
}

bool diagnosis_cause_is(const struct diagnosis *diagnosis, const char *cause)
{
    return !strcmp(diagnosis->cause, cause);
}
