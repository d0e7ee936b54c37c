/* Puts the conclusion into words. */
#include "core/diagnose/writer.h"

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
    switch (error) {
    case 0:
        return "the JVM refused it";
    case EAGAIN:
        return "EAGAIN";
    case EINVAL:
        return "EINVAL";
    case ENOMEM:
        return "ENOMEM";
    case ENOSYS:
        return "ENOSYS";
    case EPERM:
        return "EPERM";
    default:
        return "an unusual error";
    }
}

static void add_failures(struct writer *writer)
{
    const struct model *model = writer->model;
    text_add(&writer->text, "Thread creation failed at ");
    writer_add_clock(writer, model->run_first_us);
    if (model->run_failures > 1)
        text_add(&writer->text, ", %s times", count_words(model->run_failures).text);
    text_add(&writer->text, " (%s)", error_name(model->failure->error));
    if (model->failures > model->run_failures)
        text_add(&writer->text, ", and %s time%s before",
                 count_words(model->failures - model->run_failures).text,
                 plural(model->failures - model->run_failures));
    text_add(&writer->text, ".");
}

static bool is_known_by_name_only(const struct site *site)
{
    return site && site->by_name >= MANY_BY_NAME && group_of_site(site)->undecided;
}

static void write_headline(struct writer *writer)
{
    struct diagnosis *diagnosis = writer->diagnosis;
    struct text *out = &writer->text;
    if (diagnosis->at_failure)
        add_failures(writer);
    else if (strcmp(diagnosis->limit.refused.limit, "none") != 0)
        text_add(out, "No failed thread creation was seen, but a limit was reached.");
    else if (!diagnosis->site_count)
        text_add(out, "The trace holds no threads, so there is nothing to judge.");
    else if (diagnosis->culprit)
        text_add(out, "No limit has been reached, but threads are piling up.");
    else if (diagnosis->limit.gauge_count && gauge_percent(diagnosis->limit.gauges) >= NEAR_PERCENT)
        text_add(out, "No leak was found and no limit has been reached, but one is near.");
    else if (is_known_by_name_only(largest_site(diagnosis)))
        text_add(out, "No limit has been reached, and no growth was seen; a slow leak would not "
                      "show in so short a time.");
    else
        text_add(out, "Nothing is wrong: %s live thread%s, no leak, and no limit reached.",
                 count_words(diagnosis->live).text, plural(diagnosis->live));
    diagnosis->headline = arena_strdup(diagnosis->grouping->arena, out->data);
    writer->out_of_room |= !diagnosis->headline;
    *out = text_over(out->data, out->capacity);
}

static void write_fix(struct writer *writer, const struct wording *wording)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    const struct gauge *refused = &diagnosis->limit.refused;
    struct text *out = writer_begin(writer, "Fix");
    if (wording)
        wording->add_fix(diagnosis, out);
    const struct site *culprit = diagnosis->culprit;
    bool counts_tasks =
        refused->max && !refused->in_bytes && strcmp(refused->limit, "max-map-count") != 0;
    if (culprit && culprit->trend > TREND_GROWING && culprit->growth_per_minute > 0 && counts_tasks)
        text_add(out, " Doubling the limit buys about %s.",
                 duration_words((double)refused->max * 60 / culprit->growth_per_minute).text);
    text_add(writer_begin(writer, ""), "%s", diagnosis->limit.fix);
    if (diagnosis->safe_xss_bytes && !strcmp(refused->limit, "memory") && wording)
        text_add(writer_begin(writer, ""), "-Xss%lluk is over twice the deepest stack seen.",
                 (unsigned long long)diagnosis->safe_xss_bytes >> 10);
}

static bool churns_heavily(const struct diagnosis *diagnosis, const struct site *site)
{
    double minutes =
        (double)saturating_sub(diagnosis->model->now_us, diagnosis->model->since_us) / 60e6;
    return site->trend == TREND_CHURN && site->ended >= HEAVY_CHURN_THREADS &&
           (double)site->ended >= HEAVY_CHURN_PER_MINUTE * minutes;
}

/* What is worth knowing of sites that are not to blame: the worst case of each sort. */
static void write_remarks(struct writer *writer)
{
    const struct diagnosis *diagnosis = writer->diagnosis;
    const struct site *grower = NULL;
    const struct site *churner = NULL;
    const struct site *attacher = NULL;
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const struct site *site = diagnosis->sites[i];
        if (!grower && site->trend >= TREND_GROWING && site != diagnosis->culprit)
            grower = site;
        if (churns_heavily(diagnosis, site) && (!churner || site->ended > churner->ended))
            churner = site;
        if (site->attaches >= HEAVY_ATTACHES &&
            site->attaches / ATTACHES_A_THREAD > site->created &&
            (!attacher || site->attaches > attacher->attaches))
            attacher = site;
    }
    if (grower)
        text_add(writer_begin(writer, "Also"), "%s: %s %s; %s", trend_name(grower->trend),
                 count_words(grower->live + grower->unjoined).text,
                 grower->unjoined ? "stacks" : "threads", grower->label);
    if (churner)
        text_add(writer_begin(writer, "Churn"),
                 "%s threads, which lived %s on average, came and went at %s. That is no leak, "
                 "but a pool would be cheaper.",
                 count_words(churner->ended).text,
                 duration_words((double)churner->lifetime_us / 1e6 / (double)churner->ended).text,
                 churner->label);
    if (attacher)
        text_add(writer_begin(writer, "Churn"),
                 "%s JNI attaches made new Java identities, not new threads, at %s. Attach once "
                 "for each thread, not for each call.",
                 count_words(attacher->attaches).text, attacher->label);
}

bool findings_write(struct diagnosis *diagnosis)
{
    char buffer[FINDING_BYTES];
    struct writer writer = {diagnosis, diagnosis->model, text_over(buffer, sizeof buffer), "",
                            false};
    const struct wording *wording = wording_of(diagnosis);
    write_headline(&writer);
    text_add(writer_begin(&writer, "Limit"), "%s", diagnosis->limit.summary);
    if (!diagnosis_cause_is(diagnosis, "none")) {
        struct text *out = writer_begin(&writer, "Cause");
        text_add(out, "%s: %s", diagnosis->cause, wording ? "" : diagnosis->limit.outside_summary);
        if (wording)
            wording->add_cause(diagnosis, out);
    }
    if (wording && diagnosis->culprit)
        write_culprit(&writer, wording->culprit_heading, diagnosis->culprit);
    write_thrower(&writer);
    if (diagnosis->seconds_left > 0)
        text_add(writer_begin(&writer, "Left"), "about %s until the nearest limit, at this rate",
                 duration_words(diagnosis->seconds_left).text);
    if (!diagnosis_cause_is(diagnosis, "none"))
        write_fix(&writer, wording);
    else if (*diagnosis->limit.fix)
        text_add(writer_begin(&writer, "Ahead"),
                 "The pools may start %s more threads, which would not fit. %s",
                 count_words(unfilled_workers(diagnosis)).text, diagnosis->limit.fix);
    write_remarks(&writer);
    writer_begin(&writer, "");
    return !writer.out_of_room;
}
