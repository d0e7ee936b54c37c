/* Puts the conclusion into words. */
#include "core/explain/earlier_run.h"
#include "core/explain/limit_text.h"

#include <errno.h>

#define FINDING_BYTES 2048
#define NEAR_PERCENT 80
#define MANY_BY_NAME 64
#define HEAVY_CHURN_THREADS 100
#define HEAVY_CHURN_PER_MINUTE 30
#define HEAVY_ATTACHES 100
#define ATTACHES_A_THREAD 10

static const char *error_name(int32_t error)
{
    static const char *const names[] = {
        [0] = "the JVM refused it", [EAGAIN] = "EAGAIN", [EINVAL] = "EINVAL",
        [ENOMEM] = "ENOMEM",        [ENOSYS] = "ENOSYS", [EPERM] = "EPERM",
    };
    return (uint32_t)error < COUNT_OF(names) && names[error] ? names[error] : "an unusual error";
}

static void add_failures(struct text_builder *builder)
{
    const struct model *model = builder->model;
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

static bool is_known_by_name_only(const struct diagnosis *diagnosis)
{
    const struct site *site = largest_site(&diagnosis->sites);
    return site && site->by_name >= MANY_BY_NAME &&
           verdict_on(&diagnosis->verdict, site)->undecided;
}

static void write_headline(struct text_builder *builder)
{
    struct diagnosis *diagnosis = builder->diagnosis;
    struct text *out = &builder->text;
    if (diagnosis->sites.at_failure)
        add_failures(builder);
    else if (builder->model->source->type == SOURCE(PROC) &&
             diagnosis->verdict.limit.limits->cgroup_refusals)
        limit_add_refusals(&diagnosis->verdict.limit, out);
    else if (diagnosis->verdict.limit.id != LIMIT_NONE)
        text_add(out, "No failed thread creation was seen, but a limit was reached.");
    else if (!diagnosis->sites.count)
        text_add(out, "The trace holds no threads, so there is nothing to judge.");
    else if (diagnosis->verdict.culprit)
        text_add(out, "No limit has been reached, but threads are piling up.");
    else if (diagnosis->verdict.limit.nearest &&
             budget_percent(diagnosis->verdict.limit.nearest) >= NEAR_PERCENT)
        text_add(out, "No leak was found and no limit has been reached, but one is near.");
    else if (is_known_by_name_only(diagnosis))
        text_add(out, "No limit has been reached, and no growth was seen; a slow leak would not "
                      "show in so short a time.");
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

static void write_fix(struct text_builder *builder, const struct cause_text *cause_text)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    const struct limit_verdict *limit = &diagnosis->verdict.limit;
    enum resource resource = limit_row(limit->id)->resource;
    struct text *out = finding_begin(builder, "Fix");
    if (cause_text)
        cause_text->add_fix(diagnosis, out);
    const struct site *culprit = diagnosis->verdict.culprit;
    if (culprit && verdict_on(&diagnosis->verdict, culprit)->trend > TREND_GROWING &&
        verdict_on(&diagnosis->verdict, culprit)->growth_per_minute > 0 &&
        resource == RESOURCE_TASKS && limit->max)
        text_add(out, " Doubling the limit buys about %s.",
                 duration_words((double)limit->max * 60 /
                                verdict_on(&diagnosis->verdict, culprit)->growth_per_minute)
                     .text);
    limit_add_fix(limit, diagnosis->verdict.more_threads, finding_begin(builder, ""));
    if (diagnosis->verdict.safe_xss_bytes && resource == RESOURCE_RESIDENT_MEMORY && cause_text)
        text_add(finding_begin(builder, ""), "-Xss%lluk is over twice the deepest stack seen.",
                 (unsigned long long)diagnosis->verdict.safe_xss_bytes >> 10);
}

static void write_ahead(struct text_builder *builder)
{
    const struct verdict *verdict = &builder->diagnosis->verdict;
    struct text *out = finding_begin(builder, "Ahead");
    text_add(out, "The pools may start %s more threads, which would not fit. ",
             count_words(verdict->more_threads).text);
    limit_add_fix(&verdict->limit, verdict->more_threads, out);
}

static bool churns_heavily(const struct diagnosis *diagnosis, const struct site *site)
{
    double minutes =
        (double)saturating_sub(diagnosis->model->now_us, diagnosis->model->since_us) / 60e6;
    return verdict_on(&diagnosis->verdict, site)->trend == TREND_CHURN &&
           site->ended >= HEAVY_CHURN_THREADS &&
           (double)site->ended >= HEAVY_CHURN_PER_MINUTE * minutes;
}

/* What is worth knowing of sites that are not to blame: the worst case of each sort. */
static void write_remarks(struct text_builder *builder)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    const struct site *grower = NULL;
    const struct site *churner = NULL;
    const struct site *attacher = NULL;
    for (size_t i = 0; i < diagnosis->sites.count; i++) {
        const struct site *site = diagnosis->sites.all[i];
        if (!grower && verdict_on(&diagnosis->verdict, site)->trend >= TREND_GROWING &&
            site != diagnosis->verdict.culprit)
            grower = site;
        if (churns_heavily(diagnosis, site) && (!churner || site->ended > churner->ended))
            churner = site;
        if (site->attaches >= HEAVY_ATTACHES &&
            site->attaches / ATTACHES_A_THREAD > site->created &&
            (!attacher || site->attaches > attacher->attaches))
            attacher = site;
    }
    if (grower)
        text_add(finding_begin(builder, "Also"), "%s: %s %s; %s",
                 trend_name(verdict_on(&diagnosis->verdict, grower)->trend),
                 count_words(grower->live + grower->unjoined).text,
                 grower->unjoined ? "stacks" : "threads", grower->label);
    if (churner)
        text_add(finding_begin(builder, "Churn"),
                 "%s threads, which lived %s on average, came and went at %s. That is no leak, "
                 "but a pool would be cheaper.",
                 count_words(churner->ended).text,
                 duration_words((double)churner->lifetime_us / 1e6 / (double)churner->ended).text,
                 churner->label);
    if (attacher)
        text_add(finding_begin(builder, "Churn"),
                 "%s JNI attaches made new Java identities, not new threads, at %s. Attach once "
                 "for each thread, not for each call.",
                 count_words(attacher->attaches).text, attacher->label);
}

static bool findings_write(struct diagnosis *diagnosis)
{
    char buffer[FINDING_BYTES];
    struct text_builder builder = {diagnosis, diagnosis->model, text_over(buffer, sizeof buffer),
                                   "", false};
    const struct cause_text *cause_text = cause_text_of(diagnosis);
    write_headline(&builder);
    const struct limit_verdict *limit = &diagnosis->verdict.limit;
    limit_add_summary(limit, finding_begin(&builder, "Limit"));
    if (diagnosis->verdict.cause != CAUSE_NONE) {
        struct text *out = finding_begin(&builder, "Cause");
        text_add(out, "%s: ", cause_name(diagnosis->verdict.cause));
        if (cause_text)
            cause_text->add_cause(diagnosis, out);
        else
            limit_add_rival(limit, out);
    }
    if (cause_text && diagnosis->verdict.culprit)
        write_culprit(&builder, cause_text->culprit_heading, diagnosis->verdict.culprit);
    write_thrower(&builder);
    if (diagnosis->verdict.seconds_left > 0)
        limit_add_forecast(limit, diagnosis->verdict.seconds_left, finding_begin(&builder, "Left"));
    if (diagnosis->verdict.cause != CAUSE_NONE)
        write_fix(&builder, cause_text);
    else if (limits_room_for_threads(limit->limits, limit->stack_bytes) <
             diagnosis->verdict.more_threads)
        write_ahead(&builder);
    write_remarks(&builder);
    write_earlier_run(&builder);
    finding_begin(&builder, "");
    return !builder.out_of_room;
}

static struct diagnosis *diagnose_at(const struct model *model, bool at_failure,
                                     const char *packages, struct arena *scratch)
{
    struct diagnosis *diagnosis = arena_alloc(scratch, sizeof *diagnosis);
    if (!diagnosis)
        return NULL;
    diagnosis->model = model;
    bool done = sites_find(&diagnosis->sites, model, at_failure,
                           packages ? packages : model->process->packages, scratch) &&
                verdict_decide(&diagnosis->verdict, &diagnosis->sites) && findings_write(diagnosis);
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
