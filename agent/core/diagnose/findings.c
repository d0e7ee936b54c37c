/* Puts the conclusion into words. */
#include "core/diagnose/writer.h"

#include <errno.h>
#include <time.h>

#define FINDING_BYTES 2048
#define NEAR_PERCENT 80
#define HEAVY_CHURN_THREADS 100
#define HEAVY_CHURN_PER_MINUTE 30
#define HEAVY_ATTACHES 100
#define ATTACHES_A_THREAD 10

struct text *writer_begin(struct writer *writer, const char *heading)
{
    struct diagnosis *diagnosis = writer->diagnosis;
    if (writer->text.length && diagnosis->finding_count < MAX_FINDINGS) {
        const char *text = arena_strdup(diagnosis->grouping->arena, writer->text.data);
        writer->out_of_room |= !text;
        diagnosis->findings[diagnosis->finding_count++] = (struct finding){writer->heading, text};
    }
    if (writer->text.length || *heading)
        writer->heading = heading;
    writer->text = text_over(writer->text.data, writer->text.capacity);
    return &writer->text;
}

static struct tm local_time(const struct model *model, uint64_t time_us)
{
    time_t seconds = (time_t)((model->process->start_unix_us + time_us) / 1000000);
    struct tm parts = {0};
    localtime_r(&seconds, &parts);
    return parts;
}

void writer_add_clock(struct writer *writer, uint64_t time_us)
{
    struct tm at = local_time(writer->model, time_us);
    struct tm now = local_time(writer->model, writer->diagnosis->time_us);
    if (at.tm_year != now.tm_year || at.tm_yday != now.tm_yday)
        text_add(&writer->text, "%d-%02d-%02d ", at.tm_year + 1900, at.tm_mon + 1, at.tm_mday);
    text_add(&writer->text, "%02d:%02d:%02d", at.tm_hour, at.tm_min, at.tm_sec);
}

static bool cause_is(const struct diagnosis *diagnosis, const char *cause)
{
    return !strcmp(diagnosis->cause, cause);
}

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
    else
        text_add(out, "Nothing is wrong: %s live thread%s, no leak, and no limit reached.",
                 count_words(diagnosis->live).text, plural(diagnosis->live));
    diagnosis->headline = arena_strdup(diagnosis->grouping->arena, out->data);
    writer->out_of_room |= !diagnosis->headline;
    *out = text_over(out->data, out->capacity);
}

static void add_share(const struct diagnosis *diagnosis, struct text *out)
{
    text_add(out, "%s of %s threads", count_words(diagnosis->culprit->live).text,
             count_words(diagnosis->live).text);
}

static void add_idleness(const struct activity *activity, struct text *out)
{
    if (activity->idle && activity->idle == activity->sampled)
        text_add(out, "; all that were sampled are idle");
    else if (activity->idle * 2 >= activity->sampled && activity->idle)
        text_add(out, "; %u of %u sampled are idle", activity->idle, activity->sampled);
}

static bool leaks_timers(const struct site *site)
{
    return !strcmp(site->pool_class, "java.util.Timer") ||
           !strncmp(site->name_pattern, "Timer-", 6);
}

static bool leaks_pools(const struct site *site)
{
    return site->pools > 1 && group_of_site(site)->in_pools * 4ULL >= site->live;
}

static void add_leak(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->culprit;
    if (site->trend == TREND_STACK_LEAK) {
        text_add(out, "%s native threads have ended and were never joined; their stacks keep %s",
                 count_words(site->unjoined).text, bytes_words(site->reserved_bytes).text);
        return;
    }
    add_share(diagnosis, out);
    if (leaks_pools(site))
        text_add(out, " come from %s separate %s", count_words(site->pools).text,
                 leaks_timers(site) ? "timers" : "thread pools");
    else
        text_add(out, " come from one place, and stay");
    if (site->step_threads)
        text_add(out, ", added in steps of about %s", count_words(site->step_threads).text);
    add_idleness(&site->activity, out);
}

static void add_pool_growth(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->culprit;
    text_add(out, "one %s has %s of the %s threads", *site->pool_class ? site->pool_class : "pool",
             count_words(site->largest_pool > site->live ? site->largest_pool : site->live).text,
             count_words(diagnosis->live).text);
    if (site->pool_max >= INT32_MAX)
        text_add(out, ", and no bound (its maximum is %u)", site->pool_max);
    else if (site->pool_max)
        text_add(out, ", and its maximum is %u", site->pool_max);
    add_idleness(&site->activity, out);
}

static void add_limit_too_low(const struct diagnosis *diagnosis, struct text *out)
{
    uint64_t own = diagnosis->live - application_threads(diagnosis);
    uint64_t unfilled = unfilled_workers(diagnosis);
    text_add(out, "nothing leaks; %s of the JVM's own threads", count_words(own).text);
    if (diagnosis->live > own)
        text_add(out, " and %s in bounded pools and fixed sets",
                 count_words(diagnosis->live - own).text);
    text_add(out, " leave no room");
    if (unfilled)
        text_add(out, ", and the pools may start %s more", count_words(unfilled).text);
}

static void add_unknown(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->culprit;
    if (!site) {
        text_add(out, "no one place holds many of the %s threads",
                 count_words(diagnosis->live).text);
        return;
    }
    add_share(diagnosis, out);
    if (site->trend == TREND_CHURN)
        text_add(out, " come from one place; they do end, but too many ran at once");
    else
        text_add(out, " come from one place, but the evidence does not say that they leak");
    add_idleness(&site->activity, out);
}

static void add_leak_fix(const struct diagnosis *diagnosis, struct text *out)
{
    const struct site *site = diagnosis->culprit;
    if (site->trend == TREND_STACK_LEAK)
        text_add(out, "Have the library call pthread_join or pthread_detach for each thread.");
    else if (site->kind != KIND(JAVA))
        text_add(out, "Share the native object that owns these threads, or close each one.");
    else if (culprit_calls_library(diagnosis))
        text_add(out, "Create the object that owns these threads once and share it, or close each "
                      "one.");
    else if (leaks_timers(site))
        text_add(out, "Share one Timer, or cancel() each one.");
    else if (leaks_pools(site))
        text_add(out, "Share one executor, or shut each one down.");
    else
        text_add(out, "Make these threads end, or run their work on one bounded pool.");
    if (site->step_threads)
        text_add(out, " If each step is a redeploy or a reload, stop the old set first.");
}

static void add_pool_fix(const struct diagnosis *diagnosis, struct text *out)
{
    const struct activity *activity = &diagnosis->culprit->activity;
    text_add(out, "Give the pool a maximum size and a bounded queue");
    text_add(out, activity->idle * 2 > activity->sampled
                      ? ", and let idle workers time out sooner."
                      : ", and put a timeout on what its tasks wait for.");
}

static void add_unknown_fix(const struct diagnosis *diagnosis, struct text *out)
{
    if (diagnosis->culprit)
        text_add(out, "If these threads have no bound, give them one; if they are all needed, "
                      "raise the limit.");
}

static void add_low_limit_fix(const struct diagnosis *diagnosis, struct text *out)
{
    if (diagnosis->culprit)
        text_add(out, "Raise the limit, or shrink the pools; if they are sized by the number of "
                      "cores, -XX:ActiveProcessorCount does that.");
}

static const struct wording {
    const char *cause;
    const char *culprit_heading;
    void (*add_cause)(const struct diagnosis *, struct text *);
    void (*add_fix)(const struct diagnosis *, struct text *);
} wordings[] = {
    {"leak", "Culprit", add_leak, add_leak_fix},
    {"pool-growth", "Culprit", add_pool_growth, add_pool_fix},
    {"limit-too-low", "Largest", add_limit_too_low, add_low_limit_fix},
    {"unknown", "Largest", add_unknown, add_unknown_fix},
};

/* NULL if the cause is none, or lies outside this process's threads. */
static const struct wording *wording_of(const struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (cause_is(diagnosis, wordings[i].cause))
            return &wordings[i];
    return NULL;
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
    double minutes = (double)less_by(diagnosis->model->now_us, diagnosis->model->since_us) / 60e6;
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
        text_add(writer_begin(writer, "Also"), "%s: %s %s from %s", trend_name(grower->trend),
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
    if (!cause_is(diagnosis, "none")) {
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
    if (!cause_is(diagnosis, "none"))
        write_fix(&writer, wording);
    else if (*diagnosis->limit.fix)
        text_add(writer_begin(&writer, "Ahead"),
                 "The pools may start %s more threads, which would not fit. %s",
                 count_words(unfilled_workers(diagnosis)).text, diagnosis->limit.fix);
    write_remarks(&writer);
    writer_begin(&writer, "");
    return !writer.out_of_room;
}
