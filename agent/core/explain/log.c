/* The diagnosis in the JVM's own log, which is often all that is left of a container. */

#include "core/explain/diagnosis.h"
#include "core/explain/limit_text.h"

static void log_finding(const struct finding *finding, struct text *out)
{
    text_add(out, "threadtrace: %-8s ", finding->heading);
    text_add_visible(out, finding->text);
    text_add(out, "\n");
}

void diagnosis_log_verdict(const struct diagnosis *diagnosis, struct text *out)
{
    text_add(out, "threadtrace: %s\n", diagnosis->headline);
    for (size_t i = 0; i < diagnosis->finding_count; i++)
        log_finding(&diagnosis->findings[i], out);
}

static void add_budget(const pb_budget *budget, struct text *out)
{
    text_add(out, "%s is %.0f%% used (%s of %s, ", limit_row(budget->type)->name,
             budget_percent(budget), budget_words(budget, budget->used).text,
             budget_words(budget, budget->max).text);
    text_add_visible(out, budget_where(budget));
    text_add(out, ")");
}

static const struct site *site_to_name(const struct diagnosis *diagnosis)
{
    const struct site *site =
        diagnosis->verdict.culprit ? diagnosis->verdict.culprit : largest_site(&diagnosis->sites);
    return site || !diagnosis->sites.count ? site : diagnosis->sites.all[0];
}

void diagnosis_log_warning(const struct diagnosis *diagnosis, struct text *out)
{
    text_add(out, "threadtrace: warning: ");
    if (diagnosis->verdict.limit.budget_count)
        add_budget(diagnosis->verdict.limit.budgets[0], out);
    else
        text_add(out, "a limit is near");
    if (diagnosis->verdict.seconds_left > 0)
        text_add(out, "; about %s left", duration_words(diagnosis->verdict.seconds_left).text);
    const struct site *site = site_to_name(diagnosis);
    if (site && verdict_on(&diagnosis->verdict, site)->trend == TREND_STACK_LEAK)
        text_add(out, "; %s unjoined stacks come from ", count_words(site->unjoined).text);
    else if (site)
        text_add(out, "; %s of this JVM's %s threads come from ", count_words(site->live).text,
                 count_words(diagnosis->sites.live).text);
    if (site)
        text_add_visible(out, site->label);
    if (site && verdict_on(&diagnosis->verdict, site)->trend > TREND_GROWING)
        text_add(out, " (%s)", trend_name(verdict_on(&diagnosis->verdict, site)->trend));
    char buffer[1024];
    struct text rival = text_over(buffer, sizeof buffer);
    limit_add_rival(&diagnosis->verdict.limit, &rival);
    if (rival.length) {
        text_add(out, "; but ");
        text_add_visible(out, buffer);
    }
    text_add(out, "\n");
}
