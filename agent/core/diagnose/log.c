/* The diagnosis in the JVM's own log, which is often all that is left of a container. */
#include "core/base/words.h"
#include "core/diagnose/internal.h"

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

double gauge_percent(const struct gauge *gauge)
{
    double percent = gauge->max ? 100.0 * (double)gauge->used / (double)gauge->max : 100;
    return percent < 999 ? percent : 999;
}

static void add_gauge(const struct gauge *gauge, struct text *out)
{
    struct words (*words)(uint64_t) = gauge->in_bytes ? bytes_words : count_words;
    text_add(out, "%s is %.0f%% used (%s of %s", gauge->limit, gauge_percent(gauge),
             words(gauge->used).text, words(gauge->max).text);
    text_add(out, *gauge->where ? ", " : "");
    text_add_visible(out, gauge->where);
    text_add(out, ")");
}

static const struct site *site_to_name(const struct diagnosis *diagnosis)
{
    const struct site *site = diagnosis->culprit ? diagnosis->culprit : largest_site(diagnosis);
    return site || !diagnosis->site_count ? site : diagnosis->sites[0];
}

void diagnosis_log_warning(const struct diagnosis *diagnosis, struct text *out)
{
    text_add(out, "threadtrace: warning: ");
    if (diagnosis->limit.gauge_count)
        add_gauge(&diagnosis->limit.gauges[0], out);
    else
        text_add(out, "a limit is near");
    if (diagnosis->seconds_left > 0)
        text_add(out, "; about %s left", duration_words(diagnosis->seconds_left).text);
    const struct site *site = site_to_name(diagnosis);
    if (site && site->trend == TREND_STACK_LEAK)
        text_add(out, "; %s unjoined stacks come from ", count_words(site->unjoined).text);
    else if (site)
        text_add(out, "; %s of this JVM's %s threads come from ", count_words(site->live).text,
                 count_words(diagnosis->live).text);
    if (site)
        text_add_visible(out, site->label);
    if (site && site->trend > TREND_GROWING)
        text_add(out, " (%s)", trend_name(site->trend));
    if (*diagnosis->limit.outside_summary) {
        text_add(out, "; but ");
        text_add_visible(out, diagnosis->limit.outside_summary);
    }
    text_add(out, "\n");
}
