#include "render/fleet.h"

#include "cli/message.h"
#include "core/sites/names.h"
#include "render/json.h"

#define set json_object_set_new

struct fleet {
    json_t *instances;
    json_t *sites; /* by site_key */
};

struct fleet *fleet_create(void)
{
    struct fleet *fleet = allocated(malloc(sizeof *fleet));
    *fleet = (struct fleet){allocated(json_array()), allocated(json_object())};
    return fleet;
}

/* A server's pools may share a line, and differ by name. */
static json_t *site_key(const struct site *site)
{
    bool by_name = site->frame && !site->application;
    json_t *label = json_text(site->label);
    json_t *key = json_sprintf("%s %s", json_string_value(label),
                               by_name ? name_pattern(site->name_pattern).text : "");
    json_decref(label);
    return allocated(key);
}

static json_t *entry_of(const struct fleet *fleet, const struct site *site, const char *key)
{
    json_t *entry = json_object_get(fleet->sites, key);
    if (!entry) {
        entry = allocated(json_pack("{sosososb s[]}", "label", json_text(site->label), "name",
                                    json_text(site->name_pattern), "kind",
                                    json_text(kind_name(site->kind)), "application",
                                    site->application, "affected"));
        set(fleet->sites, key, entry);
    }
    return entry;
}

/* One line may be several sites of a JVM, one for each caller. `here` has, by key, what the earlier
 * ones in this JVM came to. */
static void add_site(const struct fleet *fleet, const struct report *report,
                     const struct site *site, json_t *here)
{
    json_t *key = site_key(site);
    json_t *entry = entry_of(fleet, site, json_string_value(key));
    json_t *line = json_object_get(here, json_string_value(key));
    if (!line) {
        set(here, json_string_value(key), line = allocated(json_object()));
        json_add_to(entry, "instances", 1);
    }
    json_decref(key);
    json_add_to(line, "live", site->live);
    json_add_to(entry, "live", site->live);
    json_add_to(entry, "created", site->created);
    json_add_to(entry, "pools", site->pools);
    set(entry, "growth_per_minute",
        json_real(json_number_value(json_object_get(entry, "growth_per_minute")) +
                  verdict_on(&report->diagnosis->verdict, site)->growth_per_minute));
    bool affected = verdict_on(&report->diagnosis->verdict, site)->trend > TREND_GROWING ||
                    site == report->diagnosis->verdict.culprit;
    if (affected && !json_object_get(line, "affected")) {
        set(line, "affected", json_true());
        json_array_append_new(json_object_get(entry, "affected"), json_text(report->trace->name));
    }
    uint64_t most_live = json_count_of(entry, "most_live");
    if (!json_object_get(entry, "frames") || site->live > most_live)
        set(entry, "frames", report_frames_json(report->diagnosis, site));
    json_add_to(entry, "most_live", saturating_sub(json_count_of(line, "live"), most_live));
}

void fleet_add(struct fleet *fleet, const struct report *report)
{
    const struct diagnosis *diagnosis = report->diagnosis;
    const struct model *model = diagnosis->model;
    json_t *instance = allocated(json_object());
    set(instance, "trace", json_text(report->trace->name));
    set(instance, "host", json_text(model->process->host));
    set(instance, "pid", json_unsigned(model->process->pid));
    set(instance, "affected", json_boolean(diagnosis->verdict.cause != CAUSE_NONE));
    set(instance, "live", json_unsigned(diagnosis->sites.live));
    set(instance, "failures", json_unsigned(model->failures));
    set(instance, "lost_events", json_unsigned(report_lost_events(model)));
    set(instance, "notes", report_notes(report));
    set(instance, "verdict", report_verdict_json(diagnosis));
    json_array_append_new(fleet->instances, instance);
    json_t *here = allocated(json_object());
    for (size_t i = 0; i < diagnosis->sites.count; i++)
        add_site(fleet, report, diagnosis->sites.all[i], here);
    json_decref(here);
}

static int descending(uint64_t one, uint64_t other)
{
    return (one < other) - (one > other);
}

static int by_text(const json_t *one, const json_t *other, const char *key)
{
    return strcmp(json_string_value(json_object_get(one, key)),
                  json_string_value(json_object_get(other, key)));
}

static int compare_sites(const void *left, const void *right)
{
    const json_t *one = *(json_t *const *)left;
    const json_t *other = *(json_t *const *)right;
    int order = descending(json_count_of(one, "live"), json_count_of(other, "live"));
    order =
        order ? order : descending(json_count_of(one, "created"), json_count_of(other, "created"));
    return order ? order : by_text(one, other, "label");
}

static uint64_t severity(const json_t *instance)
{
    return (uint64_t)json_is_true(json_object_get(instance, "affected")) +
           (json_count_of(instance, "failures") > 0);
}

static int compare_instances(const void *left, const void *right)
{
    const json_t *one = *(json_t *const *)left;
    const json_t *other = *(json_t *const *)right;
    int order = descending(severity(one), severity(other));
    order = order ? order : descending(json_count_of(one, "live"), json_count_of(other, "live"));
    return order ? order : by_text(one, other, "trace");
}

json_t *fleet_finish(struct fleet *fleet, size_t max_sites)
{
    json_t *sites = json_values(fleet->sites);
    json_t *instances = json_sorted(fleet->instances, SIZE_MAX, compare_instances);
    json_decref(fleet->sites);
    free(fleet);

    json_t *summary = allocated(json_object());
    json_object_set(summary, "verdict", json_object_get(json_array_get(instances, 0), "verdict"));
    for (size_t i = 0; i < json_array_size(instances); i++) {
        const json_t *instance = json_array_get(instances, i);
        json_add_to(summary, "failures", json_count_of(instance, "failures"));
        json_add_to(summary, "lost_events", json_count_of(instance, "lost_events"));
        json_add_to(summary, "live", json_count_of(instance, "live"));
        json_add_to(summary, "affected", severity(instance) > 0);
    }
    set(summary, "instances", instances);
    set(summary, "site_count", json_unsigned(json_array_size(sites)));
    set(summary, "sites", json_sorted(sites, max_sites ? max_sites : SIZE_MAX, compare_sites));
    if (json_array_size(instances))
        return summary;
    json_decref(summary);
    return NULL;
}
