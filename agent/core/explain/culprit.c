/* The few lines that have a part in the fault: built here, not closed there, stuck here. */
#include "core/explain/findings.h"
#include "core/sites/lines.h"

const char *state_words(uint32_t state)
{
    /* JVMTI's bits, most telling first. */
    static const struct {
        uint32_t bit;
        const char *doing;
    } states[] = {
        {0x400, "blocked on a lock"},
        {0x40, "sleeping"},
        {STATE_WAITING, "waiting"},
        {0x400000, "in native code or I/O"},
    };
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (state & states[i].bit)
            return states[i].doing;
    return "running";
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

static const char *simple_name(const char *class_name)
{
    const char *dot = strrchr(class_name, '.');
    return dot ? dot + 1 : class_name;
}

static void write_path(struct text_builder *builder, const struct site *site)
{
    struct path path = site_path(&builder->diagnosis->sites, site);
    const char *makes =
        site->origin->is.built_stack ? "which builds the pool in" : "which starts them in";
    if (site->kind != KIND(JAVA))
        write_native_call(builder, site);
    write_frame(builder, "which calls", path.entry);
    if (path.maker != path.entry)
        write_frame(builder, site->anchor != site->origin ? "whose thread starts more in" : makes,
                    path.maker);
    if (path.forgetful && builder->diagnosis->verdict.cause == CAUSE_LEAK) {
        write_frame(builder, "never closed when called from", path.forgetful);
        write_frame(builder, "closed when called from", path.careful);
        return;
    }
    for (size_t i = 0; i < MAX_CALLERS; i++)
        write_frame(builder, path.is_shared && !i ? "a shared one, used from" : "called from",
                    path.callers[i]);
}

static void write_growth(struct text_builder *builder, const struct site *site)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    const struct site_verdict *judged = verdict_on(&diagnosis->verdict, site);
    struct text *out = finding_begin(builder, "");
    if (*site->pool_class)
        text_add(out, "%s workers", simple_name(site->pool_class));
    else
        text_add(out, site->kind == KIND(JAVA) ? "threads" : "native threads");
    if (*site->name_pattern)
        text_add(out, " named \"%s\"", site->name_pattern);
    if (judged->rule == RULE_BOUNDED_POOL)
        text_add(out, ", %s of at most %s", count_words(site->largest_pool).text,
                 count_words(site->pool_max).text);
    if (judged->trend < TREND_GROWING && site->pools && site->activity.sampled)
        text_add(out, "; %u of %u sampled are idle", site->activity.idle, site->activity.sampled);
    if (judged->growth_per_minute > 0) {
        text_add(out, ", +%s since ", rate_words(judged->growth_per_minute).text);
        finding_add_clock(builder, judged->growing_since_us);
    } else if (judged->stopped_us) {
        text_add(out, ", added from ");
        finding_add_clock(builder, judged->growing_since_us);
        text_add(out, "; that stopped at ");
        finding_add_clock(builder, judged->stopped_us);
        text_add(out, ", %s %s",
                 duration_words(
                     (double)saturating_sub(diagnosis->sites.time_us, judged->stopped_us) / 1e6)
                     .text,
                 diagnosis->sites.at_failure ? "before the failure" : "ago");
    }
}

/* The counts of an origin start again if the agent has given it up for a while. */
static void write_pool_counts(struct text_builder *builder, const struct site *site)
{
    if (!site->origin->is.built_stack || site->pools + site->pools_closed < 2)
        return;
    struct text *out = finding_begin(builder, "");
    text_add(out, "%s%s pools were built here: %s closed",
             builder->model->generation ? "at least " : "",
             count_words(site->pools + site->pools_closed).text,
             site->pools_closed ? count_words(site->pools_closed).text : "none");
    if (site->pools_closed && site->ended)
        text_add(out, " (after %s on average)",
                 duration_words((double)site->lifetime_us / 1e6 / (double)site->ended).text);
    text_add(out, " and %s still open", count_words(site->pools).text);
}

static void write_site(struct text_builder *builder, const char *heading, const struct site *site)
{
    text_add(finding_begin(builder, heading), "%s", site->label);
    bool seen = origin_has_stacks(site->origin);
    const struct site_verdict *judged = verdict_on(&builder->diagnosis->verdict, site);
    if (seen || judged->growth_per_minute > 0 || judged->stopped_us)
        write_growth(builder, site);
    if (!seen)
        return;
    write_pool_counts(builder, site);
    write_path(builder, site);
    if (site->by_name)
        text_add(finding_begin(builder, ""),
                 "%s of them have no recorded stack, and were matched by name or pool",
                 count_words(site->by_name).text);
}

/* The frame that the spot's line calls, and a library's frame that does the waiting. */
static void write_inside(struct text_builder *builder, const struct spot *spot)
{
    const pb_stack *stack = model_stack(builder->model, spot->example->is.stack);
    size_t depth = 0;
    uint32_t waiter = 0;
    for (; depth < stack->n_frame && stack->frame[depth] != spot->frame; depth++)
        if (!waiter && code_owner(builder->diagnosis->sites.code, stack->frame[depth]) >= OWNER_JDK)
            waiter = stack->frame[depth];
    uint32_t called = depth && depth < stack->n_frame ? stack->frame[depth - 1] : 0;
    write_frame(builder, "inside", called);
    write_frame(builder, "down in", waiter == called ? 0 : waiter);
}

static void write_spot(struct text_builder *builder, const char *heading, const struct site *site,
                       const struct spot *spot)
{
    struct text *out = finding_begin(builder, heading);
    text_add(out, "%u of %u sampled %s %s", spot->count, site->activity.sampled,
             spot->count == 1 ? "is" : "are", state_words(spot->example->is.state));
    if (!spot->frame)
        return;
    bool named = spot->frame == builder->diagnosis->verdict.culprit_frame;
    text_add(out, named ? " there" : " at ");
    if (!named)
        model_describe_frame(builder->model, spot->frame, out);
    write_inside(builder, spot);
}

static void write_activity(struct text_builder *builder, const char *heading,
                           const struct site *site)
{
    const struct spot *spots = site->activity.spots;
    if (!spots[0].count || spots[0].count * 4 < site->activity.sampled ||
        site->pool_kind == POOL_CARRIERS)
        return;
    write_spot(builder, heading, site, &spots[0]);
    if (spots[1].count)
        write_spot(builder, "", site, &spots[1]);
}

static void write_missing(struct text_builder *builder, const struct site *site)
{
    if (site->kind != KIND(JAVA) || !origin_has_stacks(site->origin))
        return;
    struct text *out = finding_begin(builder, "Missing");
    if (site->pools && !site->origin->is.built_stack && site->pool_kind != POOL_TIMER)
        text_add(
            out,
            "Where the pool was built is not on record, so its line is one that started a worker.");
    if (!site->activity.sampled && site->live)
        text_add(out, "%sWhat these threads were doing is not on record.", out->length ? " " : "");
}

void write_culprit(struct text_builder *builder)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    const struct verdict *verdict = &diagnosis->verdict;
    const struct site *site = verdict->culprit;
    if (verdict->culprit_frame) {
        text_add(finding_begin(builder, "Culprit"), "%s", diagnosis->culprit);
        if (verdict->rule == RULE_BLOCKED_CARRIERS)
            text_add(finding_begin(builder, ""),
                     "where a virtual thread blocks without leaving its carrier");
        if (verdict->rule == RULE_TASKS_STAY)
            text_add(finding_begin(builder, ""), "where each of those tasks is handed over");
        write_activity(builder, verdict->rule == RULE_TASKS_STAY ? "Doing" : "", site);
        if (verdict->rule != RULE_BLOCKED_CARRIERS)
            write_site(builder, site->origin->is.built_stack ? "Built" : "Pool", site);
        else
            write_growth(builder, site);
    } else {
        bool at_fault = verdict->cause == CAUSE_LEAK || verdict->cause == CAUSE_POOL_GROWTH;
        write_site(builder, at_fault ? "Culprit" : "Largest", site);
        write_activity(builder, "Doing", site);
    }
    if (verdict->rule != RULE_BLOCKED_CARRIERS)
        write_missing(builder, site);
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
        text_add(out, thrower->pools ? "in starting one of those workers" : "at the same place");
        return;
    }
    /* Its own line, not a parent's, is what the error's stack trace shows. */
    uint32_t frame = code_best_frame(diagnosis->sites.code, origin->is.java_stack);
    if (threw && frame)
        model_describe_frame(builder->model, frame, out);
    else
        text_add(out, "%s", thrower->label);
    if (!model_has_creators(builder->model)) {
        if (threw)
            text_add(out,
                     ", which may be a bystander: the error is thrown at whoever asks next, and "
                     "not at whoever holds the threads");
        return;
    }
    text_add(out, ", %s holds %s thread%s",
             diagnosis->verdict.bystander ? "a bystander: it" : "which",
             thrower->live ? count_words(thrower->live).text : "no", plural(thrower->live));
    if (diagnosis->verdict.culprit && diagnosis->verdict.culprit->failures)
        text_add(finding_begin(builder, ""), "and %s time%s at the place above",
                 count_words(diagnosis->verdict.culprit->failures).text,
                 plural(diagnosis->verdict.culprit->failures));
}
