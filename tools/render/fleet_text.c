/* The report on several JVMs as text. */
#include "core/base/words.h"
#include "render/fleet.h"
#include "render/json.h"
#include "render/page.h"

#define INDENT 9

static void print_headline(const struct page *page, const json_t *summary)
{
    uint64_t count = json_array_size(json_object_get(summary, "instances"));
    uint64_t affected = json_count_of(summary, "affected");
    if (!affected) {
        page_paragraph(page, "", 0, INK_GOOD, "Nothing is wrong in %s JVM%s, with %s live threads.",
                       count_words(count).text, plural(count),
                       count_words(json_count_of(summary, "live")).text);
        return;
    }
    page_paragraph(page, "", 0, INK_ALARM,
                   "%s of %s JVMs %s affected. The worst is %s:", count_words(affected).text,
                   count_words(count).text, affected == 1 ? "is" : "are",
                   json_text_of(json_array_get(json_object_get(summary, "instances"), 0), "trace"));
    const json_t *verdict = json_object_get(summary, "verdict");
    page_paragraph(page, "", 0, INK_PLAIN, "%s", json_text_of(verdict, "headline"));
    fputc('\n', page->out);
    const json_t *findings = json_object_get(verdict, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        page_paragraph(page, json_text_of(json_array_get(findings, i), "heading"), INDENT,
                       INK_PLAIN, "%s", json_text_of(json_array_get(findings, i), "text"));
}

static void print_sites(const struct page *page, const json_t *summary)
{
    const json_t *sites = json_object_get(summary, "sites");
    page_heading(page, "%8s %12s %9s %7s %9s %13s", "LIVE", "CREATED", "POOLS", "JVMS", "AFFECTED",
                 "MOST IN ONE");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        const json_t *site = json_array_get(sites, i);
        size_t affected = json_array_size(json_object_get(site, "affected"));
        fprintf(page->out, "%8s %12s %9s %7s %9s %13s\n",
                count_words(json_count_of(site, "live")).text,
                count_words(json_count_of(site, "created")).text,
                count_words(json_count_of(site, "pools")).text,
                count_words(json_count_of(site, "instances")).text, count_words(affected).text,
                count_words(json_count_of(site, "most_live")).text);
        page_site(page, INDENT, affected, json_text_of(site, "label"), json_text_of(site, "name"));
    }
    uint64_t hidden = json_count_of(summary, "site_count") - json_array_size(sites);
    if (hidden)
        page_paragraph(page, "", INDENT, INK_FAINT, "and %s more site%s", count_words(hidden).text,
                       plural(hidden));
}

static void print_affected(const struct page *page, const json_t *instance)
{
    const json_t *verdict = json_object_get(instance, "verdict");
    fprintf(page->out, "%8s %12s  %-18s %s\n", count_words(json_count_of(instance, "live")).text,
            count_words(json_count_of(instance, "failures")).text, json_text_of(verdict, "limit"),
            json_text_of(verdict, "cause"));
    const char *trace = json_text_of(instance, "trace"), *host = json_text_of(instance, "host");
    unsigned long long pid = json_count_of(instance, "pid");
    if (pid)
        page_paragraph(page, "", INDENT, INK_BOLD, "%s (pid %llu%s%s)", trace, pid,
                       *host ? " on " : "", host);
    else
        page_paragraph(page, "", INDENT, INK_BOLD, "%s", trace);
    if (*json_text_of(verdict, "culprit"))
        page_paragraph(page, "", INDENT, INK_PLAIN, "%s", json_text_of(verdict, "culprit"));
}

void fleet_print(const json_t *summary)
{
    struct page page = page_open(stdout);
    print_headline(&page, summary);
    print_sites(&page, summary);
    const json_t *instances = json_object_get(summary, "instances");
    uint64_t affected = json_count_of(summary, "affected");
    if (affected)
        page_heading(&page, "%8s %12s  %-18s %s", "LIVE", "FAILURES", "LIMIT", "CAUSE");
    for (size_t i = 0; i < affected; i++)
        print_affected(&page, json_array_get(instances, i));
    if (json_count_of(summary, "lost_events")) {
        fputc('\n', page.out);
        page_paragraph(&page, "Note", INDENT, INK_PLAIN,
                       "%s events were lost, so counts may be off; --json says in which JVMs.",
                       count_words(json_count_of(summary, "lost_events")).text);
    }
}
