/* Puts the conclusion into words. */
#include "core/explain/earlier_run.h"
#include "core/explain/limit_text.h"

#include <errno.h>

#define FINDING_BYTES 2048
#define NEAR_PERCENT 80

static const char *error_name(int32_t error)
{
    static const char *const names[] = {
        [0] = "the JVM refused it", [EAGAIN] = "EAGAIN", [EINVAL] = "EINVAL",
        [ENOMEM] = "ENOMEM",        [ENOSYS] = "ENOSYS", [EPERM] = "EPERM",
    };
    return (uint32_t)error < COUNT_OF(names) && names[error] ? names[error] : "an unusual error";
}

/* A log has the JVM's uptime, or no time that can be trusted. */
static void add_logged_failures(const struct model *model, struct text *out)
{
    uint64_t uptime_us = model->source->failed_uptime_us;
    text_add(out, "Thread creation failed");
    if (model->failures > 1)
        text_add(out, " %s times", count_words(model->failures).text);
    if (model->failure->error != ERROR_NOT_RECORDED)
        text_add(out, " (%s)", error_name(model->failure->error));
    if (uptime_us)
        text_add(out, "%s when the JVM had run for %s", model->failures > 1 ? ", last" : "",
                 duration_words((double)uptime_us / 1e6).text);
    text_add(out, ".");
}

static void add_failures(struct text_builder *builder)
{
    const struct model *model = builder->model;
    if (model_is_from_files(model)) {
        add_logged_failures(model, &builder->text);
        return;
    }
    text_add(&builder->text, "Thread creation failed at ");
    finding_add_clock(builder, model->run_first_us);
    if (model->run_failures > 1)
        text_add(&builder->text, ", %s times", count_words(model->run_failures).text);
    text_add(&builder->text, " (%s)", error_name(model->failure->error));
    if (model->failures > model->run_failures)
        text_add(&builder->text, ", and %s time%s before",
                 count_words(model->failures - model->run_failures).text,
                 plural(model->failures - model->run_failures));
    text_add(&builder->text, ".");
}

static void write_headline(struct text_builder *builder, const struct diagnosis *earlier)
{
    struct diagnosis *diagnosis = builder->diagnosis;
    struct text *out = &builder->text;
    if (diagnosis->sites.at_failure)
        add_failures(builder);
    else if (model_is_from_files(builder->model))
        source_add_headline(diagnosis, out);
    else if (builder->model->source->type == SOURCE(PROC) &&
             diagnosis->verdict.limit.limits->cgroup_refusals)
        limit_add_refusals(&diagnosis->verdict.limit, out);
    else if (earlier)
        text_add(out, "Threads are piling up now, for another reason than at the last failure.");
    else if (diagnosis->verdict.limit.id != LIMIT_NONE)
        text_add(out, "No failed thread creation was seen, but a limit was reached.");
    else if (!diagnosis->sites.count)
        text_add(out, "The trace holds no threads, so there is nothing to judge.");
    else if (diagnosis->verdict.culprit &&
             verdict_on(&diagnosis->verdict, diagnosis->verdict.culprit)->trend < TREND_GROWING)
        text_add(out, "No limit has been reached, and no growth was seen, but a slow leak would "
                      "not show in this evidence.");
    else if (diagnosis->verdict.culprit &&
             verdict_on(&diagnosis->verdict, diagnosis->verdict.culprit)->stopped_us)
        text_add(out, "No limit has been reached, but threads have piled up.");
    else if (diagnosis->verdict.culprit)
        text_add(out, "No limit has been reached, but threads are piling up.");
    else if (diagnosis->verdict.limit.nearest &&
             budget_percent(diagnosis->verdict.limit.nearest) >= NEAR_PERCENT)
        text_add(out, "No leak was found and no limit has been reached, but one is near.");
    else if (earlier_run_trouble(builder->model->earlier_run))
        text_add(out, "This run shows no leak and has reached no limit, but an earlier one %s.",
                 earlier_run_trouble(builder->model->earlier_run));
    else
        text_add(out, "Nothing is wrong: %s live thread%s, no leak, and no limit reached.",
                 count_words(diagnosis->sites.live).text, plural(diagnosis->sites.live));
    diagnosis->headline = arena_strdup(diagnosis->sites.arena, out->data);
    builder->out_of_room |= !diagnosis->headline;
    *out = text_over(out->data, out->capacity);
}

static void write_fix(struct text_builder *builder)
{
    const struct verdict *verdict = &builder->diagnosis->verdict;
    const struct limit_verdict *limit = &verdict->limit;
    enum resource resource = limit_row(limit->id)->resource;
    struct text *out = finding_begin(builder, "Fix");
    if (verdict->culprit) {
        const struct site_verdict *judged = verdict_on(verdict, verdict->culprit);
        fix_add(builder->diagnosis, out);
        if (judged->trend > TREND_GROWING && judged->growth_per_minute > 0 &&
            resource == RESOURCE_TASKS && limit->max)
            text_add(out, " Doubling the limit buys about %s.",
                     duration_words((double)limit->max * 60 / judged->growth_per_minute).text);
    }
    limit_add_fix(limit, verdict->more_threads, finding_begin(builder, ""));
    if (verdict->safe_xss_bytes && resource == RESOURCE_RESIDENT_MEMORY &&
        verdict->rule != RULE_HELD_OUTSIDE)
        text_add(finding_begin(builder, ""), "-Xss%lluk is over twice the deepest stack seen.",
                 (unsigned long long)verdict->safe_xss_bytes >> 10);
}

static void write_cause(struct text_builder *builder)
{
    const struct verdict *verdict = &builder->diagnosis->verdict;
    struct text *out = finding_begin(builder, "Cause");
    text_add(out, "%s: ", cause_name(verdict->cause));
    if (verdict->rule == RULE_HELD_OUTSIDE)
        limit_add_rival(&verdict->limit, out);
    else
        cause_add(builder->diagnosis, out);
    text_add(out, " (rule: %s)", rule_name(verdict->rule));
}

static void write_earlier(struct text_builder *builder, const struct diagnosis *earlier)
{
    finding_begin(builder, "Earlier");
    add_failures(builder);
    limit_add_summary(&earlier->verdict.limit, finding_begin(builder, ""));
    text_add(finding_begin(builder, ""), "Its cause was %s%s%s", cause_name(earlier->verdict.cause),
             earlier->culprit ? ", at " : "", earlier->culprit ? earlier->culprit : "");
}

static void write_ahead(struct text_builder *builder)
{
    const struct verdict *verdict = &builder->diagnosis->verdict;
    struct text *out = finding_begin(builder, "Ahead");
    text_add(out, "The pools may start %s more threads, which would not fit. ",
             count_words(verdict->more_threads).text);
    limit_add_fix(&verdict->limit, verdict->more_threads, out);
}

static bool findings_write(struct diagnosis *diagnosis, const struct diagnosis *earlier)
{
    char buffer[FINDING_BYTES];
    struct text_builder builder = {diagnosis, diagnosis->model, text_over(buffer, sizeof buffer),
                                   "", false};
    const struct verdict *verdict = &diagnosis->verdict;
    const struct limit_verdict *limit = &verdict->limit;
    write_headline(&builder, earlier);
    limit_add_summary(limit, finding_begin(&builder, "Limit"));
    if (verdict->cause != CAUSE_NONE)
        write_cause(&builder);
    if (verdict->culprit)
        write_culprit(&builder);
    write_thrower(&builder);
    if (verdict->seconds_left > 0)
        limit_add_forecast(limit, verdict->seconds_left, finding_begin(&builder, "Left"));
    if (verdict->cause != CAUSE_NONE)
        write_fix(&builder);
    else if (limits_room_for_threads(limit->limits, limit->stack_bytes) < verdict->more_threads)
        write_ahead(&builder);
    if (earlier)
        write_earlier(&builder, earlier);
    write_remarks(&builder);
    write_earlier_run(&builder);
    if (model_is_from_files(builder.model))
        write_source(&builder);
    finding_begin(&builder, "");
    return !builder.out_of_room;
}

static bool name_culprit(struct diagnosis *diagnosis)
{
    const struct verdict *verdict = &diagnosis->verdict;
    char buffer[FINDING_BYTES];
    struct text line = text_over(buffer, sizeof buffer);
    model_describe_frame(diagnosis->model, verdict->culprit_frame, &line);
    if (verdict->culprit)
        diagnosis->culprit = verdict->culprit_frame ? arena_strdup(diagnosis->sites.arena, buffer)
                                                    : verdict->culprit->label;
    return diagnosis->culprit || !verdict->culprit;
}

static struct diagnosis *decide(const struct model *model, bool at_failure, const char *packages,
                                struct arena *scratch)
{
    struct diagnosis *diagnosis = arena_alloc(scratch, sizeof *diagnosis);
    if (!diagnosis)
        return NULL;
    diagnosis->model = model;
    bool done = sites_find(&diagnosis->sites, model, at_failure,
                           packages ? packages : model->process->packages, scratch) &&
                verdict_decide(&diagnosis->verdict, &diagnosis->sites) && name_culprit(diagnosis);
    return done ? diagnosis : NULL;
}

struct diagnosis *diagnose(const struct model *model, const char *packages, struct arena *scratch)
{
    struct diagnosis *then = decide(model, model->failure != NULL, packages, scratch);
    bool ran_on = then && model->failure && model->threads &&
                  model->threads->prev->is.start_us > model->run_last_us;
    struct diagnosis *now = ran_on ? decide(model, false, packages, scratch) : NULL;
    if (now && verdict_is_news(&now->verdict, &then->verdict, &then->sites))
        return findings_write(now, then) ? now : NULL;
    return then && findings_write(then, NULL) ? then : NULL;
}

struct diagnosis *diagnose_now(const struct model *model, const char *packages,
                               struct arena *scratch)
{
    struct diagnosis *now = decide(model, false, packages, scratch);
    return now && findings_write(now, NULL) ? now : NULL;
}
