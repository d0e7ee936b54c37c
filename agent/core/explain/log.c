#include "core/explain/log.h"

#include "core/explain/limit_text.h"

#define SENTENCE_BYTES 2048

static void add_budget(const pb_budget *budget, struct text *out)
{
    text_add(out, "%s is %.0f%% used (%s of %s, %s)", limit_row(budget->type)->name,
             budget_percent(budget), budget_words(budget, budget->used).text,
             budget_words(budget, budget->max).text, budget_where(budget));
}

static void add_time_left(const struct verdict *verdict, struct text *out)
{
    if (verdict->seconds_left <= 0)
        return;
    text_add(out, "; ");
    limit_add_time_left(&verdict->limit, verdict->seconds_left, out);
    text_add(out, " left");
}

static void add_site(const struct diagnosis *diagnosis, const struct site *site, struct text *out)
{
    if (site->unjoined > site->live)
        text_add(out, "%s unjoined stacks", count_words(site->unjoined).text);
    else
        text_add(out, "%s of this JVM's %s threads", count_words(site->live).text,
                 count_words(diagnosis->sites.live).text);
    text_add(out, " come from %s", site->label);
    if (site->pools > 1)
        text_add(out, ", which has %s pools open and %s closed", count_words(site->pools).text,
                 count_words(site->pools_closed).text);
    if (site == diagnosis->verdict.culprit && diagnosis->verdict.culprit_frame)
        text_add(out, "; the line to edit is %s", diagnosis->culprit);
}

static void add_warning(const struct diagnosis *diagnosis, const pb_budget *budget,
                        struct text *out)
{
    const struct verdict *verdict = &diagnosis->verdict;
    add_budget(budget, out);
    add_time_left(verdict, out);
    const struct site *site = verdict->culprit ? verdict->culprit : largest_site(&diagnosis->sites);
    if (!site && diagnosis->sites.count)
        site = diagnosis->sites.all[0];
    if (site) {
        text_add(out, "; ");
        add_site(diagnosis, site, out);
    }
    if (cause_is_growth(verdict->cause))
        text_add(out, " (%s)", cause_name(verdict->cause));
    if (budget == verdict->limit.shares.budget && verdict->limit.shares.rival != CAUSE_NONE) {
        text_add(out, "; but ");
        limit_add_rival(&verdict->limit, out);
    }
}

static void add_leak(const struct diagnosis *diagnosis, struct text *out)
{
    const struct verdict *verdict = &diagnosis->verdict;
    text_add(out, "%s: ", cause_name(verdict->cause));
    add_site(diagnosis, verdict->culprit, out);
    double per_minute = verdict_on(verdict, verdict->culprit)->growth_per_minute;
    if (per_minute > 0)
        text_add(out, "; it adds %s", rate_words(per_minute).text);
    add_time_left(verdict, out);
}

void log_add_sentence(const struct log_entry *entry, struct text *out)
{
    if (entry->event == LOG_LEAK)
        add_leak(entry->diagnosis, out);
    else
        add_warning(entry->diagnosis, entry->budget, out);
}

/* A line that is cut still ends. */
static void add_line(const char *lead, int lead_width, const char *text, struct text *out)
{
    text_add(out, "threadtrace: %-*s", lead_width, lead);
    text_add_visible(out, text);
    text_add(out, "\n");
    if (out->cut && out->length)
        out->data[out->length - 1] = '\n';
}

void log_message_as_text(const char *message, struct text *out)
{
    add_line("", 0, message, out);
}

void log_entry_as_text(const struct log_entry *entry, struct text *out)
{
    const struct diagnosis *diagnosis = entry->diagnosis;
    if (entry->event == LOG_VERDICT) {
        add_line("", 0, diagnosis->headline, out);
        for (size_t i = 0; i < diagnosis->finding_count; i++)
            add_line(diagnosis->findings[i].heading, 9, diagnosis->findings[i].text, out);
    } else {
        char buffer[SENTENCE_BYTES];
        struct text sentence = text_over(buffer, sizeof buffer);
        log_add_sentence(entry, &sentence);
        add_line("warning: ", 0, buffer, out);
    }
    if (entry->trace && entry->event != LOG_WARNING)
        add_line("for more, run: threadtrace report ", 0, entry->trace, out);
}
