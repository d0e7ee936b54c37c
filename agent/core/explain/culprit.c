/* Describes the culprit, and the code that met the failure. */
#include "core/explain/findings.h"

#define MAX_CALLERS 2

/* The frames around the site's line. */
struct surroundings {
    const struct code *code;
    uint32_t line;
    bool passed;
    uint32_t callee; /* the innermost frame of a library on the way to the thread */
    uint32_t entry;  /* the frame that the line calls, unless that is only plumbing */
    uint32_t callers[MAX_CALLERS];
    size_t caller_count;
};

static void survey(void *context, uint32_t frame)
{
    struct surroundings *around = context;
    enum owner owner = code_owner(around->code, frame);
    if (around->passed) {
        if (owner >= code_owner(around->code, around->line) && around->caller_count < MAX_CALLERS)
            around->callers[around->caller_count++] = frame;
    } else if (frame == around->line) {
        around->passed = true;
    } else if (owner >= OWNER_JDK) {
        if (!around->callee && owner >= OWNER_LIBRARY)
            around->callee = frame;
        around->entry = frame;
    }
}

static struct surroundings surroundings_of(const struct diagnosis *diagnosis,
                                           const struct site *site)
{
    struct surroundings around = {.code = diagnosis->sites.code, .line = site->frame};
    site_each_frame(&diagnosis->sites, site, survey, &around);
    return around;
}

static void write_frame(struct text_builder *builder, const char *lead, uint32_t frame)
{
    if (!frame)
        return;
    struct text *out = finding_begin(builder, "");
    text_add(out, "%s ", lead);
    model_describe_frame(builder->model, frame, out);
}

static void write_native_call(struct text_builder *builder, const struct site *site)
{
    const struct model *model = builder->model;
    uint32_t routine = site->origin->is.routine;
    if (routine != code_native_frame(model, site->origin))
        write_frame(builder, "start routine", routine);
    const pb_stack *stack = model_stack(model, site->anchor->is.java_stack);
    if (stack->n_frame && model_frame(model, stack->frame[0])->line < 0)
        write_frame(builder, "through", stack->frame[0]);
}

static void write_path(struct text_builder *builder, const struct site *site)
{

    struct surroundings around = surroundings_of(builder->diagnosis, site);
    if (site->kind != KIND(JAVA))
        write_native_call(builder, site);
    if (!around.passed)
        return;
    bool inherited = site->anchor != site->origin;
    write_frame(builder, "which calls", around.entry);
    if (around.callee != around.entry)
        write_frame(builder, inherited ? "whose thread starts more in" : "which starts them in",
                    around.callee);
    for (size_t i = 0; i < around.caller_count; i++)
        write_frame(builder, "called from", around.callers[i]);
}

static const char *simple_name(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    return dot ? dot + 1 : class_name;
}

static void write_growth(struct text_builder *builder, const struct site *site)
{
    struct text *out = finding_begin(builder, "");
    if (*site->pool_class)
        text_add(out, "%s workers", simple_name(site->pool_class));
    else
        text_add(out, site->kind == KIND(JAVA) ? "threads" : "native threads");
    if (*site->name_pattern)
        text_add(out, " named \"%s\"", site->name_pattern);
    if (verdict_on(&builder->diagnosis->verdict, site)->growth_per_minute <= 0)
        return;
    text_add(out, ", +%s since ",
             rate_words(verdict_on(&builder->diagnosis->verdict, site)->growth_per_minute).text);
    finding_add_clock(builder, verdict_on(&builder->diagnosis->verdict, site)->growing_since_us);
}

static void write_activity(struct text_builder *builder, const struct activity *activity)
{
    if (!activity->alike || activity->alike * 4 < activity->sampled)
        return;
    struct text *out = finding_begin(builder, "Doing");
    text_add(out, "%u of %u sampled are %s", activity->alike, activity->sampled, activity->doing);
    if (!activity->frame)
        return;
    text_add(out, " at ");
    model_describe_frame(builder->model, activity->frame, out);
    const pb_stack *stack = model_stack(builder->model, activity->example->is.stack);
    uint32_t called = 0;
    for (size_t i = 0; i < stack->n_frame && stack->frame[i] != activity->frame; i++)
        called = stack->frame[i];
    write_frame(builder, "inside", called);
}

void write_culprit(struct text_builder *builder, const char *heading, const struct site *site)
{
    text_add(finding_begin(builder, heading), "%s", site->label);
    bool seen = origin_has_stacks(site->origin);
    if (seen || verdict_on(&builder->diagnosis->verdict, site)->growth_per_minute > 0)
        write_growth(builder, site);
    if (seen)
        write_path(builder, site);
    if (seen && site->by_name)
        text_add(finding_begin(builder, ""),
                 "%s of them have no recorded stack, and were matched by name or pool",
                 count_words(site->by_name).text);
    write_activity(builder, &site->activity);
}

void write_thrower(struct text_builder *builder)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    const struct site *thrower = diagnosis->verdict.thrower;
    if (!thrower)
        return;
    const struct origin *origin = diagnosis->verdict.refused;
    bool threw = origin->is.kind == KIND(JAVA);
    struct text *out = finding_begin(builder, threw ? "Thrown" : "Refused");
    if (thrower == diagnosis->verdict.culprit) {
        text_add(out, "at the same place");
        return;
    }
    /* Its own line, not a parent's, is what the error's stack trace shows. */
    uint32_t frame = code_best_frame(diagnosis->sites.code, origin->is.java_stack, OWNER_USER);
    if (threw && frame)
        model_describe_frame(builder->model, frame, out);
    else
        text_add(out, "%s", thrower->label);
    text_add(out, ", %s holds %s thread%s",
             diagnosis->verdict.bystander ? "a bystander: it" : "which",
             thrower->live ? count_words(thrower->live).text : "no", plural(thrower->live));
    if (diagnosis->verdict.culprit && diagnosis->verdict.culprit->failures)
        text_add(finding_begin(builder, ""), "and %s time%s at the place above",
                 count_words(diagnosis->verdict.culprit->failures).text,
                 plural(diagnosis->verdict.culprit->failures));
}

bool culprit_calls_library(const struct diagnosis *diagnosis)
{
    return diagnosis->verdict.culprit->application &&
           surroundings_of(diagnosis, diagnosis->verdict.culprit).entry;
}
