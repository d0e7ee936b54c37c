#include "core/explain/metrics.h"

#include "core/explain/earlier_run.h"

#include <inttypes.h>
#include <string.h>

/* These caps keep the output within METRICS_MAX_BYTES. */
#define SITES_BY_LIVE 20
#define SITES_BY_CREATED 10 /* more, so that churn shows although it holds few threads */
#define MAX_BUDGETS_SHOWN 16
#define LABEL_BYTES 200
#define HOST_BYTES 80

struct page {
    struct text *out;
    const char *family;        /* the metric being written */
    char jvm[HOST_BYTES + 64]; /* the labels that tell this JVM's series from any other's */
};

/* The sites that share one label. */
struct row {
    char label[LABEL_BYTES];
    uint64_t live, created, pools, pools_closed;
};

struct rows {
    struct row top[SITES_BY_LIVE + SITES_BY_CREATED];
    size_t count;
    struct row all, other;
};

static bool needs_escape(char byte)
{
    return byte == '\\' || byte == '"';
}

/* Makes a label's value of any name. One that is too long loses its beginning, because a site or
 * a cgroup is told by its end. */
static void label_of(const char *name, char *label, size_t capacity)
{
    size_t length = strlen(name);
    char visible[4 * LABEL_BYTES + 1];
    struct text text = text_over(visible, sizeof visible);
    text_add_visible(&text, length > LABEL_BYTES ? name + length - LABEL_BYTES : name);

    size_t from = text.length;
    for (size_t bytes = sizeof "..."; from && bytes + 2 <= capacity;)
        bytes += needs_escape(visible[--from]) ? 2 : 1;
    while ((visible[from] & 0xc0) == 0x80)
        from++;

    struct text out = text_over(label, capacity);
    text_add(&out, "%s", from ? "..." : "");
    for (const char *at = visible + from; *at; at++)
        text_add(&out, needs_escape(*at) ? "\\%c" : "%c", *at);
}

static void begin_family(struct page *page, const char *name, const char *help)
{
    page->family = name;
    text_add(page->out, "# HELP threadtrace_%s %s\n# TYPE threadtrace_%s %s\n", name, help, name,
             strstr(name, "_total") ? "counter" : "gauge");
}

static void begin_sample(struct page *page)
{
    text_add(page->out, "threadtrace_%s{%s", page->family, page->jvm);
}

static void add_label(struct page *page, const char *key, const char *name)
{
    char label[LABEL_BYTES];
    label_of(name, label, sizeof label);
    text_add(page->out, ",%s=\"%s\"", key, label);
}

static void end_sample(struct page *page, uint64_t value)
{
    text_add(page->out, "} %" PRIu64 "\n", value);
}

static void add_single(struct page *page, const char *name, const char *help, uint64_t value)
{
    begin_family(page, name, help);
    begin_sample(page);
    end_sample(page, value);
}

static void add_process(struct page *page, const struct model *model)
{
    const pb_process *process = model->process;
    begin_family(page, "info", "The traced JVM.");
    begin_sample(page);
    add_label(page, "jvm_version", process->jvm_version);
    add_label(page, "agent_version", process->agent_version);
    end_sample(page, 1);
    add_single(page, "tracing", "0 once the JVM has exited or the agent was detached.",
               !model->exit);
    add_single(page, "updated_timestamp_seconds", "When these figures were true.",
               process_unix_us(process, model->now_us) / 1000000);
    add_single(page, "failures_total", "Threads that could not be created.", model->failures);
    add_single(page, "lost_events_total", "Events that are missing from the trace.",
               model->loss.dropped + model->loss.unwritten);
}

static void add_earlier_run(struct page *page, const pb_earlier_run *earlier)
{
    begin_family(page, "earlier_run_end_timestamp_seconds", "When and how the run before ended.");
    begin_sample(page);
    add_label(page, "end", earlier_run_end_name(earlier));
    add_label(page, "trace", earlier->trace);
    end_sample(page, earlier->end_unix_s);
    if (!earlier->failed_unix_s)
        return;
    begin_family(page, "earlier_run_failure_timestamp_seconds",
                 "When the run before last failed to create a thread.");
    begin_sample(page);
    add_label(page, "trace", earlier->trace);
    end_sample(page, earlier->failed_unix_s);
}

/* The site's label without ":88" or "+0x11a0" before a ")", so that its series outlives an edit. */
static void lasting_label(const struct site *site, char label[LABEL_BYTES])
{
    char buffer[4 * LABEL_BYTES];
    struct text name = text_over(buffer, sizeof buffer);
    const char *at = site->label + saturating_sub(strlen(site->label), sizeof buffer - 1);
    while (*at) {
        size_t mark = *at == ':' ? 1 : strncmp(at, "+0x", strlen("+0x")) ? 0 : strlen("+0x");
        size_t digits = mark ? strspn(at + mark, "0123456789abcdef") : 0;
        if (digits && at[mark + digits] == ')')
            at += mark + digits;
        size_t plain = 1 + strcspn(at + 1, ":+");
        text_add(&name, "%.*s", (int)plain, at);
        at += plain;
    }
    label_of(buffer, label, LABEL_BYTES);
}

static void add_cause(struct page *page, const struct verdict *verdict)
{
    if (verdict->cause == CAUSE_NONE)
        return;
    char label[LABEL_BYTES] = "";
    if (verdict->culprit)
        lasting_label(verdict->culprit, label);
    begin_family(page, "cause", "1 while the agent finds this cause, at this site.");
    begin_sample(page);
    text_add(page->out, ",cause=\"%s\",site=\"%s\"", cause_name(verdict->cause), label);
    end_sample(page, 1);
}

static void count_site(struct row *row, const struct site *site)
{
    row->live += site->live;
    row->created += site->created;
    row->pools += site->pools;
    row->pools_closed += site->pools_closed;
}

/* The row with the site's label, or NULL. If there is none and `add` is set, makes it. */
static struct row *row_of(struct rows *rows, const struct site *site, bool add)
{
    struct row row = {0};
    lasting_label(site, row.label);
    for (size_t i = 0; i < rows->count; i++)
        if (!strcmp(rows->top[i].label, row.label))
            return &rows->top[i];
    if (!add)
        return NULL;
    rows->top[rows->count] = row;
    return &rows->top[rows->count++];
}

/* The site past the first SITES_BY_LIVE that has created the most threads and has no row yet. */
static const struct site *busiest_without_row(struct rows *rows, const struct diagnosis *diagnosis)
{
    const struct site *busiest = NULL;
    for (size_t i = SITES_BY_LIVE; i < diagnosis->sites.count; i++) {
        const struct site *site = diagnosis->sites.all[i];
        if ((!busiest || site->created > busiest->created) && !row_of(rows, site, false))
            busiest = site;
    }
    return busiest;
}

static void fill_rows(struct rows *rows, const struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->sites.count && i < SITES_BY_LIVE; i++)
        row_of(rows, diagnosis->sites.all[i], true);
    for (size_t i = 0; i < SITES_BY_CREATED; i++) {
        const struct site *site = busiest_without_row(rows, diagnosis);
        if (site)
            row_of(rows, site, true);
    }
    for (size_t i = 0; i < diagnosis->sites.count; i++) {
        struct row *row = row_of(rows, diagnosis->sites.all[i], false);
        count_site(row ? row : &rows->other, diagnosis->sites.all[i]);
        count_site(&rows->all, diagnosis->sites.all[i]);
    }
}

static void add_site(struct page *page, const char *label, uint64_t value)
{
    begin_sample(page);
    text_add(page->out, ",site=\"%s\"", label);
    end_sample(page, value);
}

static void add_sites(struct page *page, const struct diagnosis *diagnosis)
{
    struct rows rows = {0};
    fill_rows(&rows, diagnosis);
    add_single(page, "threads", "Live threads.", rows.all.live);
    add_single(page, "threads_created_total", "Threads created.", rows.all.created);

    begin_family(page, "site_threads", "Live threads by the code that is answerable for them.");
    for (size_t i = 0; i < rows.count; i++)
        add_site(page, rows.top[i].label, rows.top[i].live);
    if (rows.other.live)
        add_site(page, "(other)", rows.other.live);

    /* No "(other)" here: it would fall when a site gains a row, which reads as a restart. */
    begin_family(page, "site_threads_created_total", "Threads created, by site.");
    for (size_t i = 0; i < rows.count; i++)
        add_site(page, rows.top[i].label, rows.top[i].created);

    begin_family(page, "site_pools", "Open pools, by the code that built them.");
    for (size_t i = 0; i < rows.count; i++)
        if (rows.top[i].pools || rows.top[i].pools_closed)
            add_site(page, rows.top[i].label, rows.top[i].pools);
    begin_family(page, "site_pools_closed_total", "Pools whose last worker has ended, by site.");
    for (size_t i = 0; i < rows.count; i++)
        if (rows.top[i].pools || rows.top[i].pools_closed)
            add_site(page, rows.top[i].label, rows.top[i].pools_closed);
}

/* Whether a fuller budget has the same labels. */
static bool repeats_budget(const pb_budget *const *budgets, size_t index)
{
    char where[LABEL_BYTES];
    char earlier[LABEL_BYTES];
    label_of(budget_where(budgets[index]), where, sizeof where);
    for (size_t i = 0; i < index; i++) {
        label_of(budget_where(budgets[i]), earlier, sizeof earlier);
        if (budgets[i]->type == budgets[index]->type && !strcmp(earlier, where))
            return true;
    }
    return false;
}

static void add_budgets(struct page *page, const struct limit_verdict *limits, bool maximum)
{
    for (size_t i = 0; i < limits->budget_count && i < MAX_BUDGETS_SHOWN; i++) {
        const pb_budget *budget = limits->budgets[i];
        if (repeats_budget(limits->budgets, i))
            continue;
        begin_sample(page);
        add_label(page, "limit", limit_row(budget->type)->name);
        add_label(page, "where", budget_where(budget));
        add_label(page, "unit", budget_in_bytes(budget) ? "bytes" : "count");
        end_sample(page, maximum ? budget->max : budget->used);
    }
}

static void add_limits(struct page *page, const struct diagnosis *diagnosis)
{
    begin_family(page, "limit_used", "How much of a limit is in use, by all who share it.");
    add_budgets(page, &diagnosis->verdict.limit, false);
    begin_family(page, "limit_max", "A limit that can refuse a thread.");
    add_budgets(page, &diagnosis->verdict.limit, true);
    if (diagnosis->verdict.seconds_left >= 0 &&
        diagnosis->verdict.seconds_left < (double)UINT64_MAX)
        add_single(page, "time_to_limit_seconds",
                   "Time until the nearest limit at the present growth in threads.",
                   (uint64_t)diagnosis->verdict.seconds_left);
    add_single(page, "hidden_limit", "1 if a task limit that cannot be read may come first.",
               diagnosis->verdict.limit.has_hidden_limit);
}

void metrics_format(const struct diagnosis *diagnosis, struct text *out)
{
    const pb_process *process = diagnosis->model->process;
    char host[HOST_BYTES];
    label_of(process->host, host, sizeof host);
    struct page page = {.out = out};
    struct text jvm = text_over(page.jvm, sizeof page.jvm);
    text_add(&jvm, "host=\"%s\",pid=\"%" PRIu32 "\",run=\"%016" PRIx64 "\"", host, process->pid,
             process->run_id);

    add_process(&page, diagnosis->model);
    if (diagnosis->model->earlier_run)
        add_earlier_run(&page, diagnosis->model->earlier_run);
    add_cause(&page, &diagnosis->verdict);
    add_sites(&page, diagnosis);
    add_limits(&page, diagnosis);
}
