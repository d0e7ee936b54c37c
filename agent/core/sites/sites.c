/* Counts each site's threads and their stacks, and ranks the sites. */
#include "core/sites/internal.h"
#include "core/sites/lines.h"

#include <stdlib.h>
#include <sys/param.h>

/* Threads that stay count most in choosing the origin that stands for a site, then live ones. */
static double weight_of(const struct origin_facts *facts, const struct origin *origin)
{
    return facts->staying + facts->live / 2.0 - 0.5 / (1 + (double)origin->totals.created);
}

static void count_origin(const struct sites *sites, const struct origin *origin)
{
    const pb_totals *totals = &origin->totals;
    struct origin_facts *facts = &sites->origins[origin->is.id];
    struct site *site = facts->site;
    facts->next_origin = site->first_origin;
    site->first_origin = origin->is.id + 1;
    site->created += sites->at_failure ? totals->created_at_failure : totals->created;
    site->ended += totals->ended;
    site->pools_closed +=
        sites->at_failure ? totals->pools_closed_at_failure : totals->pools_closed;
    site->lifetime_us += totals->lifetime_us;
    site->attaches += totals->attaches;
    site->failures += totals->failures;

    const struct origin_facts *held = &sites->origins[site->origin->is.id];
    if (held->site != site || weight_of(facts, origin) > weight_of(held, site->origin))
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
    if (!origin_has_stacks(model_origin(sites->model, thread->is.origin)))
        site->by_name += !kind_is_jvm(site->kind);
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
    for (struct site *site = sites->first; site; site = site->next) {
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

#define MAX_VOTERS 1024

/* The thread whose name pattern most of the site's share, if most share one. */
static const struct thread *typical_thread(const struct site *site)
{
    const struct thread *leader = NULL;
    struct pattern leading = {""};
    size_t lead = 0;
    for (size_t i = 0; i < site->live; i += site->live / MAX_VOTERS + 1) {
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

/* Applications side by side may each have a copy of one library. They come from different paths,
 * and the thread that starts the server loads them all. */
static bool count_loaders(const struct sites *sites, struct site *site)
{
    struct map seen = {0};
    uint32_t source = 0;
    bool room = true, one_source = true, all_at_start_up = true;
    for (uint32_t next = site->first_origin; next; next = sites->origins[next - 1].next_origin) {
        const struct origin_facts *facts = &sites->origins[next - 1];
        const pb_frame *frame = model_frame(sites->model, facts->frame);
        if (!facts->live || !frame->loader)
            continue;
        room &= map_set(&seen, sites->arena, frame->loader, 1);
        one_source &= !source || !frame->source || frame->source == source;
        source = source ? source : frame->source;
        all_at_start_up &= origin_is_from_main(sites, model_origin(sites->model, facts->anchor));
    }
    site->loaders = one_source || !all_at_start_up ? (uint32_t)seen.count : 1;
    map_clear(&seen, sites->arena);
    return room;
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
    sites->all = arena_alloc(sites->arena, sites->by_key.count * sizeof(struct site *));
    if (!sites->all)
        return false;
    for (struct site *site = sites->first; site; site = site->next) {

        if (!site->live && !site->created && !site->unjoined)
            continue;
        if (!name_site(sites, site))
            return false;
        sites->all[sites->count++] = site;
        sites->live += site->live;
        sites->application_live += kind_is_jvm(site->kind) ? 0 : site->live;
        site->anchor = model_origin(sites->model, sites->origins[site->origin->is.id].anchor);
        site->frame = sites->origins[site->origin->is.id].frame;
        if (!pools_count(sites, site, (uint16_t)sites->count) || !count_loaders(sites, site))
            return false;
        sites->unfilled += site->unfilled;
        if (site->pools)
            sites->began_us = MIN(sites->began_us, site->threads[0]->is.start_us);
        activity_summarise(sites, site);
    }
    qsort(sites->all, sites->count, sizeof(struct site *), compare_sites);
    for (struct site *site = sites->first; site; site = site->next)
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
                            .began_us = UINT64_MAX,
                            .time_us = at_failure ? model->failure_us : model->now_us};
    sites->origins = arena_alloc(scratch, model->origin_end * sizeof *sites->origins);
    if (!sites->code || !sites->origins || !pools_list(sites) || !group_by_stack(sites) ||
        !group_by_name(sites))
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
    size_t most = 0;
    for (const struct site *site = sites->first; site; site = site->next)
        most = MAX(most, site->live + site->unjoined);
    sites->units = arena_alloc(scratch, most * sizeof *sites->units);
    return sites->units && list_threads(sites, count) && rank_sites(sites);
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
