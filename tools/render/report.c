/* The report as text: the conclusion, then the evidence. */
#include "render/report.h"

#include "core/explain/limit_text.h"
#include "render/json.h"
#include "render/page.h"

#define FINDING_INDENT 9
#define SITE_INDENT 8
#define WORTH_SHARING_PERCENT 50
#define BRIEF_SITES 5
#define HOLDERS_SHOWN 6
#define MAX_STACK_FRAMES 16

static void print_conclusion(const struct page *page, const struct diagnosis *diagnosis)
{
    bool healthy = diagnosis->verdict.cause == CAUSE_NONE;
    page_paragraph(page, "", 0, healthy ? INK_GOOD : INK_ALARM, "%s", diagnosis->headline);
    fputc('\n', page->out);
    for (size_t i = 0; i < diagnosis->finding_count; i++) {
        const struct finding *finding = &diagnosis->findings[i];
        page_paragraph(page, finding->heading, FINDING_INDENT,
                       strcmp(finding->heading, "Culprit") ? INK_PLAIN : INK_ALARM, "%s",
                       finding->text);
    }
}

static void print_spark(const struct page *page, const struct diagnosis *diagnosis,
                        const struct site *site)
{
    const struct model *model = diagnosis->model;
    uint32_t history[HISTORY_POINTS + 1];
    site_history(&diagnosis->sites, site, history);
    uint64_t end = diagnosis->sites.time_us / model->history_step_us;
    end = end < model->history_count ? end : model->history_count;
    uint64_t begin = model->since_us / model->history_step_us;
    begin = begin < end ? begin : end;
    history[end] = (uint32_t)site->live;
    page_spark(page, history + begin, end - begin + 1);
}

static struct words measured_words(uint64_t bytes)
{
    return bytes ? bytes_words(bytes) : (struct words){"-"};
}

/* A count in at most seven columns. */
static struct words column_words(uint64_t count)
{
    struct words words = count_words(count);
    if (count >= 1000000000000)
        snprintf(words.text, sizeof words.text, "%.0e", (double)count);
    else if (count >= 1000000)
        snprintf(words.text, sizeof words.text, "%.*fM", count < 100000000, (double)count / 1e6);
    return words;
}

static void print_site(const struct page *page, const struct diagnosis *diagnosis,
                       const struct site *site)
{
    fprintf(page->out, "%7s %8s %7s %9s %9s %8s  ", column_words(site->live).text,
            column_words(site->created).text, site->pools ? column_words(site->pools).text : "-",
            measured_words(site->reserved_bytes).text, measured_words(site->resident_bytes).text,
            measured_words(site->deepest_bytes).text);
    print_spark(page, diagnosis, site);
    fprintf(page->out, " %s\n",
            verdict_on(&diagnosis->verdict, site)->trend == TREND_STEPWISE_LEAK
                ? "step leak"
                : trend_name(verdict_on(&diagnosis->verdict, site)->trend));
    bool named = origin_has_stacks(site->origin) && !kind_is_jvm(site->kind);
    page_site(page, SITE_INDENT, site == diagnosis->verdict.culprit, site->label,
              named ? site->name_pattern : "");
}

/* The JVM's own few threads are one line, so that they do not crowd out the program's. */
static bool is_routine(const struct diagnosis *diagnosis, const struct site *site)
{
    return kind_is_jvm(site->kind) && (site->live < 16 || site->live * 10 < diagnosis->sites.live);
}

static void print_routine_sites(const struct page *page, const struct diagnosis *diagnosis)
{
    char buffer[512];
    struct text list = text_over(buffer, sizeof buffer);
    uint64_t live = 0;
    for (size_t i = 0; i < diagnosis->sites.count; i++) {
        const struct site *site = diagnosis->sites.all[i];
        if (!is_routine(diagnosis, site) || !site->live)
            continue;
        const char *space = strchr(site->label, ' ');
        text_add(&list, "%s%s %s", live ? ", " : "", space ? space + 1 : site->label,
                 count_words(site->live).text);
        live += site->live;
    }
    char lead[sizeof(struct words)];
    snprintf(lead, sizeof lead, "%7.7s", column_words(live).text);
    if (live)
        page_paragraph(page, lead, SITE_INDENT, INK_PLAIN, "JVM: %s", buffer);
}

static void print_sites(const struct page *page, const struct report *report)
{
    const struct diagnosis *diagnosis = report->diagnosis;
    if (!diagnosis->sites.count)
        return;
    page_heading(page, "%7s %8s %7s %9s %9s %8s  %s", "LIVE", "CREATED", "POOLS", "STACKS",
                 "RESIDENT", "DEEPEST", "TREND");
    size_t room = report->max_sites ? report->max_sites : REPORT_TEXT_SITES;
    uint64_t hidden = 0;
    uint64_t hidden_live = 0;
    for (size_t i = 0; i < diagnosis->sites.count; i++) {
        const struct site *site = diagnosis->sites.all[i];
        if (is_routine(diagnosis, site))
            continue;
        if (room || site == diagnosis->verdict.culprit) {
            print_site(page, diagnosis, site);
            room -= room > 0;
        } else {
            hidden++;
            hidden_live += site->live;
        }
    }
    if (hidden)
        fprintf(page->out, "%7s at %s more site%s\n", column_words(hidden_live).text,
                count_words(hidden).text, plural(hidden));
    print_routine_sites(page, diagnosis);
    if (diagnosis->verdict.safe_xss_bytes)
        page_paragraph(page, "", SITE_INDENT, INK_FAINT,
                       "-Xss%lluk is over twice the deepest stack seen so far.",
                       (unsigned long long)diagnosis->verdict.safe_xss_bytes >> 10);
}

static void print_brief_site(const struct page *page, const char *lead, const struct site *site)
{
    bool placed = origin_has_stacks(site->origin);
    page_paragraph(page, lead, FINDING_INDENT, INK_PLAIN,
                   placed ? "%s at %s, \"%s\"" : "%s named \"%.0s%s\"",
                   count_words(site->live).text, site->label, site->name_pattern);
}

/* The application's largest sites and then the libraries', for a JVM that needs no closer look. */
static void print_brief_sites(const struct page *page, const struct sites *sites)
{
    const char *lead = "Threads";
    uint64_t shown = 0, shown_live = 0, others = 0;
    for (int application = 1; application >= 0; application--) {
        for (size_t i = 0; i < sites->count; i++) {
            const struct site *site = sites->all[i];
            if (!site->live || kind_is_jvm(site->kind) || site->application != application)
                continue;
            if (shown == BRIEF_SITES) {
                others++;
                continue;
            }
            print_brief_site(page, lead, site);
            lead = "";
            shown++;
            shown_live += site->live;
        }
    }
    if (others)
        page_paragraph(page, "", FINDING_INDENT, INK_PLAIN, "%s at %s more site%s",
                       count_words(sites->application_live - shown_live).text,
                       count_words(others).text, plural(others));
    if (sites->live > sites->application_live)
        page_paragraph(page, lead, FINDING_INDENT, INK_PLAIN,
                       "%s of the JVM's own. `report --top 10` has the tables.",
                       count_words(sites->live - sites->application_live).text);
}

static void print_names(const struct page *page, const char *lead, limit_set limits)
{
    char buffer[1024];
    struct text list = text_over(buffer, sizeof buffer);
    while (limits)
        text_add(&list, "%s%s", list.length ? ", " : "", limit_set_take(&limits)->name);
    if (list.length)
        page_paragraph(page, "", 2, INK_PLAIN, "%s: %s", lead, buffer);
}

static void print_limits(const struct page *page, const struct limit_verdict *limit)
{
    if (limit->budget_count || limit->candidates || limit->ruled_out)
        page_heading(page, "Limits, fullest first");
    for (size_t i = 0; i < limit->budget_count; i++) {
        const pb_budget *budget = limit->budgets[i];
        uint64_t room = budget_room(budget, limit->stack_bytes);
        char lead[32];
        snprintf(lead, sizeof lead, "%4.0f%%  %.14s", budget_percent(budget),
                 limit_row(budget->type)->name);
        page_paragraph(page, lead, 22, INK_PLAIN, "%s of %s, room for %s thread%s; %s",
                       budget_words(budget, budget->used).text,
                       budget_words(budget, budget->max).text, count_words(room).text, plural(room),
                       budget_where(budget));
    }
    print_names(page, "Candidates", limit->candidates);
    print_names(page, "Ruled out", limit->ruled_out);
}

static void print_holders(const struct page *page, const struct limit_verdict *limit)
{
    const struct shares *shares = &limit->shares;
    if (shares->count < 2)
        return;
    page_heading(page, "Who holds %s",
                 limit_row(limit->id == LIMIT_OUTSIDE ? limit->id : shares->budget->type)->name);
    for (size_t i = 0; i < shares->count && i < HOLDERS_SHOWN; i++) {
        char lead[sizeof(struct words)], buffer[HOLDER_LABEL_BYTES];
        struct text label = text_over(buffer, sizeof buffer);
        limit_add_holder(limit, &shares->holders[i], &label);
        snprintf(lead, sizeof lead, "%9.9s",
                 budget_words(shares->budget, shares->holders[i].amount).text);
        page_paragraph(page, lead, 11, INK_PLAIN, "%s", buffer);
    }
}

/* Whoever inspects a live process has asked who holds its budget. */
static bool holders_matter(const struct report *report)
{
    const struct limit_verdict *limit = &report->diagnosis->verdict.limit;
    return !report->trace || report->diagnosis->sites.at_failure ||
           (limit->budget_count && budget_percent(limit->budgets[0]) >= WORTH_SHARING_PERCENT);
}

static void print_stack(const struct page *page, const char *heading, const struct site *site,
                        json_t *frames, size_t first)
{
    size_t count = json_array_size(frames);
    if (count > first)
        page_heading(page, "%s", heading);
    for (size_t i = first; i < count && i < first + MAX_STACK_FRAMES; i++) {
        const char *frame = json_string_value(json_array_get(frames, i));
        if (i > first && strstr(frame, "java.lang.Thread.start0("))
            page_paragraph(page, "", 2, INK_FAINT, "in a thread that was started by");
        page_paragraph(page, "", 4, strstr(site->label, frame) ? INK_BOLD : INK_PLAIN, "%s", frame);
    }
    if (count > first + MAX_STACK_FRAMES)
        page_paragraph(page, "", 4, INK_FAINT, "and %zu more, which --json has",
                       count - first - MAX_STACK_FRAMES);
}

static void print_culprit_stacks(const struct page *page, const struct diagnosis *diagnosis)
{
    const struct site *site = diagnosis->verdict.culprit;
    if (!site || !origin_has_stacks(site->origin))
        return;
    json_t *json = report_site_json(diagnosis, site);
    /* The native frames under Thread.start are the JVM's, and always the same. */
    size_t first = site->kind == KIND(JAVA)
                       ? model_stack(diagnosis->model, site->origin->is.native_stack)->n_frame
                       : 0;
    print_stack(page, "Where its pools are built", site, json_object_get(json, "built_frames"), 0);
    print_stack(page, "Where its threads are started", site, json_object_get(json, "frames"),
                first);
    json_decref(json);
}

static void print_source(const struct page *page, const struct report *report)
{
    char buffer[REPORT_SENTENCE_BYTES];
    struct text line = text_over(buffer, sizeof buffer);
    report_add_run(report, &line);
    fputc('\n', page->out);
    page_paragraph(page, "JVM", FINDING_INDENT, INK_PLAIN, "%s", buffer);
    json_t *notes = report_notes(report);
    for (size_t i = 0; i < json_array_size(notes); i++)
        page_paragraph(page, "Note", FINDING_INDENT, INK_PLAIN, "%s",
                       json_string_value(json_array_get(notes, i)));
    json_decref(notes);
}

void report_print(const struct report *report, bool json)
{
    if (json) {
        json_print(stdout, report_json(report), REPORT_JSON_FLAGS);
        return;
    }
    const struct diagnosis *diagnosis = report->diagnosis;
    struct page page = page_open(stdout);
    char buffer[REPORT_SENTENCE_BYTES];
    struct text cut = text_over(buffer, sizeof buffer);
    report_add_cut(report, &cut);
    if (cut.length)
        page_paragraph(&page, "", 0, INK_BOLD, "%s", buffer);
    print_conclusion(&page, diagnosis);
    if (diagnosis->verdict.cause == CAUSE_NONE && !report->max_sites && !holders_matter(report)) {
        print_brief_sites(&page, &diagnosis->sites);
        print_source(&page, report);
        return;
    }
    print_sites(&page, report);
    print_limits(&page, &diagnosis->verdict.limit);
    if (holders_matter(report))
        print_holders(&page, &diagnosis->verdict.limit);
    print_culprit_stacks(&page, diagnosis);
    print_source(&page, report);
}
