/* Counts each site's threads and their stacks, and ranks the sites. */
#include "core/sites/internal.h"

#include <stdlib.h>

static void count_origin(const struct sites *sites, const struct origin *origin)
{
    const pb_totals *totals = &origin->totals;
    const struct origin_facts *facts = &sites->origins[origin->is.id];
    struct site *site = facts->site;
    site->created += sites->at_failure ? totals->created_at_failure : totals->created;
    site->ended += totals->ended;
    site->lifetime_us += totals->lifetime_us;
    site->attaches += totals->attaches;
    site->failures += totals->failures;

    const struct origin *held = site->origin;
    const struct origin_facts *held_facts = &sites->origins[held->is.id];
    if (held_facts->site != facts->site || facts->live > held_facts->live ||
        (facts->live == held_facts->live && totals->created > held->totals.created))
        site->origin = origin;
}

static void count_stack(const struct sites *sites, struct site *site, const struct thread *thread)
{
    const pb_totals *totals = &model_origin(sites->model, thread->is.origin)->totals;
    uint64_t resident_bytes = sites->at_failure ? totals->resident_each_at_failure_bytes : 0;
    site->resident_bytes += resident_bytes ? resident_bytes : totals->resident_each_bytes;
    site->reserved_bytes += thread->is.stack_bytes;
    site->stack_bytes = thread->is.stack_bytes;
    if (totals->deepest_bytes > site->deepest_bytes)
        site->deepest_bytes = totals->deepest_bytes;
}

static void count_thread(const struct sites *sites, const struct thread *thread)
{
    struct site *site = site_of_thread(sites, thread);
    count_stack(sites, site, thread);
    if (!is_live(sites, thread)) {
        site->unjoined++;
        return;
    }
    site->live++;
    if (!origin_has_stacks(model_origin(sites->model, thread->is.origin))) {
        site->by_name += !kind_is_jvm(site->kind);
        site->staying++;
    }
    struct site *lender = sites->origins[thread->is.origin].site;
    lender->lends |= lender != site;
    if (lender != site && lender->created && thread->is.start_us >= sites->model->since_us) {
        lender->created--;
        site->created++;
    }
}

/* Gives each site its part of one array. The counts are made again as the parts fill. */
static bool list_threads(const struct sites *sites, size_t count)
{
    const struct thread **next = arena_alloc(sites->arena, count * sizeof(struct thread *));
    if (!next)
        return false;
    for (struct site *site = sites->by_key; site; site = site->hh.next) {
        site->threads = next;
        next += site->live + site->unjoined;
        site->live = site->unjoined = 0;
    }
    model_for_each_thread (sites->model, thread) {
        struct site *site = is_live(sites, thread) ? site_of_thread(sites, thread) : NULL;
        if (site)
            site->threads[site->live++] = thread;
    }
    model_for_each_thread (sites->model, thread) {
        if (is_live(sites, thread) || !is_unjoined(sites, thread))
            continue;
        struct site *site = site_of_thread(sites, thread);
        site->threads[site->live + site->unjoined++] = thread;
    }
    return true;
}

/* The thread whose name pattern most of the site's share, if most share one. */
static const struct thread *typical_thread(const struct site *site)
{
    const struct thread *leader = NULL;
    struct pattern leading = {""};
    size_t lead = 0;
    for (size_t i = 0; i < site->live; i++) {
        struct pattern pattern = name_pattern(site->threads[i]->is.name);
        size_t length = strlen(leading.text);
        bool completes = leader && name_may_be_cut(&leader->is) &&
                         !strncmp(pattern.text, leading.text, length) && pattern.text[length];
        if (!lead || completes) {
            leader = site->threads[i];
            leading = pattern;
        }
        lead = strncmp(pattern.text, leading.text, strlen(pattern.text)) ? lead - 1 : lead + 1;
    }
    return leader;
}

/* A name that no number tells apart is shown as it is. */
static bool name_site(const struct sites *sites, struct site *site)
{
    const struct thread *typical = typical_thread(site);
    const char *name = typical ? typical->is.name : site->origin->totals.name;
    if (typical && !origin_has_stacks(site->origin))
        site->origin = model_origin(sites->model, typical->is.origin);
    if (!site->stack_bytes) {
        site->stack_bytes = site->origin->totals.stack_bytes;
        site->deepest_bytes = site->origin->totals.deepest_bytes;
    }
    if (site->live <= 1 && site->created <= 1)
        site->name_pattern = name;
    else if (!kind_is_jvm(site->kind)) /* theirs have nothing in common */
        site->name_pattern = arena_strdup(sites->arena, name_pattern(name).text);
    return site->name_pattern;
}

static int compare_sites(const void *left, const void *right)
{
    const struct site *one = *(const struct site *const *)left;
    const struct site *other = *(const struct site *const *)right;
    if (one->live != other->live)
        return one->live < other->live ? 1 : -1;
    if (one->created != other->created)
        return one->created < other->created ? 1 : -1;
    int order = strcmp(one->label, other->label);
    return order ? order : strcmp(one->name_pattern, other->name_pattern);
}

static bool rank_sites(struct sites *sites)
{
    sites->all = arena_alloc(sites->arena, HASH_COUNT(sites->by_key) * sizeof(struct site *));
    if (!sites->all)
        return false;
    for (struct site *site = sites->by_key; site; site = site->hh.next) {

        if (!site->live && !site->created && !site->unjoined)
            continue;
        if (!name_site(sites, site))
            return false;
        sites->all[sites->count++] = site;
        sites->live += site->live;
        sites->application_live += kind_is_jvm(site->kind) ? 0 : site->live;
        site->anchor = model_origin(sites->model, sites->origins[site->origin->is.id].anchor);
        pools_count(sites, site, (uint16_t)sites->count);
        sites->unfilled += site->unfilled;
        activity_summarise(sites, site);
    }
    qsort(sites->all, sites->count, sizeof(struct site *), compare_sites);
    for (struct site *site = sites->by_key; site; site = site->hh.next)
        site->rank = sites->count;
    for (size_t rank = 0; rank < sites->count; rank++)
        sites->all[rank]->rank = rank;
    return true;
}

bool sites_find(struct sites *sites, const struct model *model, bool at_failure,
                const char *packages, struct arena *scratch)
{
    *sites = (struct sites){.model = model,
                            .arena = scratch,
                            .code = code_open(model, packages, scratch),
                            .at_failure = at_failure,
                            .time_us = at_failure ? model->failure_us : model->now_us};
    if (!sites->code || !group_by_stack(sites) || !pools_list(sites) || !group_by_name(sites))
        return false;
    for (uint32_t id = 0; id < model->origin_end; id++)
        if (model->origins[id])
            count_origin(sites, model->origins[id]);
    size_t count = 0;
    model_for_each_thread (model, thread) {
        if (is_live(sites, thread) || is_unjoined(sites, thread)) {
            count_thread(sites, thread);
            count++;
        }
    }
    return list_threads(sites, count) && rank_sites(sites);
}

const struct site *site_of_origin(const struct sites *sites, const struct origin *origin)
{
    return sites->origins[origin->is.id].site;
}

const struct site *largest_site(const struct sites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        if (!kind_is_jvm(sites->all[i]->kind))
            return sites->all[i]->live * 8 >= sites->live ? sites->all[i] : NULL;
    return NULL;
}

static void visit_stack(const pb_stack *stack, void (*visit)(void *context, uint32_t frame),
                        void *context)
{
    for (size_t i = 0; i < stack->n_frame; i++)
        visit(context, stack->frame[i]);
}

/* Of a long line of ancestors, the nearest and the one with the site's line are enough. */
#define MAX_ANCESTORS 4

void site_each_frame(const struct sites *sites, const struct site *site,
                     void (*visit)(void *context, uint32_t frame), void *context)
{
    const struct model *model = sites->model;
    const struct origin *origin = site->origin;
    uint32_t anchor = site->anchor->is.id;
    visit_stack(model_stack(model, origin->is.native_stack), visit, context);
    visit_stack(model_stack(model, origin->is.java_stack), visit, context);
    for (size_t shown = 1; anchor && origin->is.id > anchor; shown++) {
        origin = model_origin(model, shown < MAX_ANCESTORS ? origin->is.parent : anchor);
        visit_stack(model_stack(model, origin->is.java_stack), visit, context);
    }
}
