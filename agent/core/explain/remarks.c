/* What is worth knowing of the sites that are not to blame. */
#include "core/explain/findings.h"

#define HEAVY_CHURN_THREADS 100
#define HEAVY_CHURN_PER_MINUTE 30
#define HEAVY_ATTACHES 100
#define ATTACHES_A_THREAD 10

#define MAX_LARGE_SITES 4

/* What each rule that finds a site healthy has seen. */
static const char *const reasons[RULE_COUNT] = {
    [RULE_CONNECTIONS] = "each serves a connection that this server accepted",
    [RULE_BOUNDED_POOL] = "they are one pool, within its bound",
    [RULE_POOL_KEEPS_UP] = "they are one pool, which keeps up with its tasks",
    [RULE_IN_USE] = "they are in use, the oldest too",
    [RULE_TURNOVER] = "they end as others start",
    [RULE_FIXED_SET] = "they are a fixed set",
};

static void add_site(const struct diagnosis *diagnosis, const struct site *site, struct text *out)
{
    const struct limit_verdict *limit = &diagnosis->verdict.limit;
    const struct activity *activity = &site->activity;
    enum rule rule = verdict_on(&diagnosis->verdict, site)->rule;
    uint64_t room = limits_room_for_threads(limit->limits, site->stack_bytes);
    text_add(out, "%s %s%s: %s", count_words(site->live).text,
             origin_has_stacks(site->origin) ? "threads at " : "", site->label, reasons[rule]);
    if (rule == RULE_BOUNDED_POOL)
        text_add(out, " of %s", count_words(site->pool_max).text);
    if (rule == RULE_CONNECTIONS && room != UINT64_MAX)
        text_add(out, ", and there is room for %s more", count_words(room).text);
    if (site->pools && activity->sampled && diagnosis->verdict.cause != CAUSE_NONE)
        text_add(out, "; %u of %u sampled are idle", activity->idle, activity->sampled);
    text_add(out, " (rule: %s)", rule_name(rule));
}

/* The sites that hold a tenth of the threads. With room to spare, one is enough to show the rule.
 */
static void write_healthy(struct text_builder *builder)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    const struct verdict *verdict = &diagnosis->verdict;
    bool minor_culprit =
        verdict->culprit && verdict->culprit->live * 2 < diagnosis->sites.application_live;
    size_t most = verdict->cause == CAUSE_NONE ? 1 : 0;
    if (verdict->cause == CAUSE_LIMIT_TOO_LOW || (minor_culprit && verdict->limit.id != LIMIT_NONE))
        most = MAX_LARGE_SITES;
    for (size_t i = 0, shown = 0; i < diagnosis->sites.count && shown < MAX_LARGE_SITES; i++) {
        const struct site *site = diagnosis->sites.all[i];
        enum rule rule = verdict_on(verdict, site)->rule;
        bool wanted = shown < most || (most && rule == RULE_CONNECTIONS);
        if (wanted && reasons[rule] && site != verdict->culprit &&
            site->live * 10 >= diagnosis->sites.live)
            add_site(diagnosis, site, finding_begin(builder, shown++ ? "" : "Healthy"));
    }
}

static void write_teams(struct text_builder *builder, const struct site *site)
{

    const struct team_library *library = team_library_of(builder->model, site->origin);
    text_add(finding_begin(builder, "Teams"),
             "%s keeps a team of threads for each thread that calls it: %s come from %s. %s=1 in "
             "the environment does without them.",
             library->name, count_words(site->live).text, site->label, library->variable);
}

static void write_virtual_threads(struct text_builder *builder)
{
    const struct sites *sites = &builder->diagnosis->sites;
    for (size_t i = 0; i < sites->count; i++) {
        if (sites->all[i]->pool_kind == POOL_CARRIERS) {
            text_add(finding_begin(builder, "Virtual"),
                     "Virtual threads are in use, and are not counted: only their carriers are OS "
                     "threads. A leak of them would not show here.");
            return;
        }
    }
}

static bool churns_heavily(const struct diagnosis *diagnosis, const struct site *site)
{
    double minutes =
        (double)saturating_sub(diagnosis->model->now_us, diagnosis->model->since_us) / 60e6;
    return verdict_on(&diagnosis->verdict, site)->trend == TREND_CHURN &&
           origin_has_stacks(site->origin) && site->ended >= HEAVY_CHURN_THREADS &&
           (double)site->ended >= HEAVY_CHURN_PER_MINUTE * minutes;
}

/* The worst case of each sort. */
static void write_worst(struct text_builder *builder)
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
                 "%s threads, which lived %s on average, came and went at %s. That is no leak%s",
                 count_words(churner->ended).text,
                 duration_words((double)churner->lifetime_us / 1e6 / (double)churner->ended).text,
                 churner->label,
                 churner->pools || churner->pools_closed
                     ? ". They are pool workers: one shared pool with a longer keep-alive would "
                       "reuse them."
                     : ", but a pool would be cheaper.");
    if (attacher)
        text_add(finding_begin(builder, "Churn"),
                 "%s JNI attaches made new Java identities, not new threads, at %s. Attach once "
                 "for each thread, not for each call.",
                 count_words(attacher->attaches).text, attacher->label);
}

void write_remarks(struct text_builder *builder)
{
    const struct diagnosis *diagnosis = builder->diagnosis;
    write_healthy(builder);
    for (size_t i = 0; i < diagnosis->sites.count; i++) {
        const struct site *site = diagnosis->sites.all[i];
        if (verdict_on(&diagnosis->verdict, site)->rule == RULE_NATIVE_TEAMS &&
            site != diagnosis->verdict.culprit) {
            write_teams(builder, site);
            break;
        }
    }
    write_worst(builder);
    if (diagnosis->verdict.cause == CAUSE_NONE && !builder->model->source->virtual_threads)
        write_virtual_threads(builder);
}
