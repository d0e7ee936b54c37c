/* Counts each site's threads and their stacks, and ranks the sites. */
#include "core/diagnose/internal.h"

#include <stdlib.h>

/* Twice the deepest use seen, and room for the JVM's guard and shadow pages. */
#define STACK_MARGIN_TIMES 2
#define STACK_MARGIN_BYTES (128U << 10)
#define STACK_STEP_BYTES (256U << 10)

static void count_origin(const struct grouping *grouping, const struct origin *origin)
{
    const pb_totals *totals = &origin->totals;
    const struct place *place = &grouping->places[origin->is.id];
    struct site *site = &place->group->site;
    site->created += grouping->at_failure ? totals->created_at_failure : totals->created;
    site->ended += totals->ended;
    site->lifetime_us += totals->lifetime_us;
    site->attaches += totals->attaches;
    site->failures += totals->failures;

    const struct origin *held = site->origin;
    const struct place *held_place = &grouping->places[held->is.id];
    if (held_place->group != place->group || place->live > held_place->live ||
        (place->live == held_place->live && totals->created > held->totals.created))
        site->origin = origin;
}

static void count_stack(const struct grouping *grouping, struct site *site,
                        const struct thread *thread)
{
    const pb_totals *totals = &model_origin(grouping->model, thread->is.origin)->totals;
    uint64_t resident_bytes = grouping->at_failure ? totals->resident_each_at_failure_bytes : 0;
    site->resident_bytes += resident_bytes ? resident_bytes : totals->resident_each_bytes;
    site->reserved_bytes += thread->is.stack_bytes;
    site->stack_bytes = thread->is.stack_bytes;
    if (totals->deepest_bytes > site->deepest_bytes)
        site->deepest_bytes = totals->deepest_bytes;
}

static void count_thread(const struct grouping *grouping, const struct thread *thread)
{
    struct group *group = group_of_thread(grouping, thread);
    count_stack(grouping, &group->site, thread);
    if (!is_live(grouping, thread)) {
        group->site.unjoined++;
        return;
    }
    group->site.live++;
    if (!origin_has_stacks(model_origin(grouping->model, thread->is.origin))) {
        group->site.by_name += !kind_is_jvm(group->site.kind);
        group->staying++;
    }
    struct group *lender = grouping->places[thread->is.origin].group;
    lender->lends |= lender != group;
    if (lender != group && lender->site.created &&
        thread->is.start_us >= grouping->model->since_us) {
        lender->site.created--;
        group->site.created++;
    }
}

/* Gives each site its part of one array. The counts are made again as the parts fill. */
static bool list_threads(const struct grouping *grouping, size_t count)
{
    const struct thread **next = arena_alloc(grouping->arena, count * sizeof(struct thread *));
    if (!next)
        return false;
    for (struct group *group = grouping->groups; group; group = group->hh.next) {
        group->site.threads = next;
        next += group->site.live + group->site.unjoined;
        group->site.live = group->site.unjoined = 0;
    }
    model_for_each_thread (grouping->model, thread) {
        struct site *site =
            is_live(grouping, thread) ? &group_of_thread(grouping, thread)->site : NULL;
        if (site)
            site->threads[site->live++] = thread;
    }
    model_for_each_thread (grouping->model, thread) {
        if (is_live(grouping, thread) || !is_unjoined(grouping, thread))
            continue;
        struct site *site = &group_of_thread(grouping, thread)->site;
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
static bool name_site(const struct grouping *grouping, struct site *site)
{
    const struct thread *typical = typical_thread(site);
    const char *name = typical ? typical->is.name : site->origin->totals.name;
    if (typical && !origin_has_stacks(site->origin))
        site->origin = model_origin(grouping->model, typical->is.origin);
    if (!site->stack_bytes) {
        site->stack_bytes = site->origin->totals.stack_bytes;
        site->deepest_bytes = site->origin->totals.deepest_bytes;
    }
    if (site->live <= 1 && site->created <= 1)
        site->name_pattern = name;
    else if (!kind_is_jvm(site->kind)) /* theirs have nothing in common */

        site->name_pattern = arena_strdup(grouping->arena, name_pattern(name).text);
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

static bool rank_sites(struct diagnosis *diagnosis)
{
    const struct grouping *grouping = diagnosis->grouping;
    diagnosis->sites =
        arena_alloc(grouping->arena, HASH_COUNT(grouping->groups) * sizeof(struct site *));
    if (!diagnosis->sites)
        return false;
    for (struct group *group = grouping->groups; group; group = group->hh.next) {
        struct site *site = &group->site;
        if (!site->live && !site->created && !site->unjoined)
            continue;
        if (!name_site(grouping, site))
            return false;
        diagnosis->sites[diagnosis->site_count++] = site;
        diagnosis->live += site->live;
        pools_count(grouping, group, (uint16_t)diagnosis->site_count);
        activity_summarise(grouping, site);
    }
    qsort(diagnosis->sites, diagnosis->site_count, sizeof(struct site *), compare_sites);
    for (size_t rank = 0; rank < diagnosis->site_count; rank++)
        diagnosis->sites[rank]->rank = rank;
    return true;
}

/* -Xss sets the stack of every Java thread that asks for no size, so the deepest of all decides.
 * There is no advice unless most of them were measured, and it would shrink most of them. */
static uint64_t safe_xss_bytes(const struct diagnosis *diagnosis)
{
    uint64_t deepest_bytes = 0;
    uint64_t measured = 0;
    uint64_t all = 0;
    const struct site *top = NULL;
    for (size_t i = 0; i < diagnosis->site_count; i++) {
        const struct site *site = diagnosis->sites[i];
        if (site->kind != KIND(JAVA) && site->kind != KIND(MAIN))
            continue;
        top = top ? top : site;
        all += site->live;
        measured += site->deepest_bytes ? site->live : 0;
        if (site->deepest_bytes > deepest_bytes)
            deepest_bytes = site->deepest_bytes;
    }
    if (!top || measured * 2 <= all || deepest_bytes >= top->stack_bytes / STACK_MARGIN_TIMES)
        return 0;
    uint64_t needed_bytes = deepest_bytes * STACK_MARGIN_TIMES + STACK_MARGIN_BYTES;
    uint64_t safe_bytes = (needed_bytes / STACK_STEP_BYTES + 1) * STACK_STEP_BYTES;
    return safe_bytes + STACK_STEP_BYTES / 2 <= top->stack_bytes ? safe_bytes : 0;
}

bool census_take(struct diagnosis *diagnosis)
{
    const struct grouping *grouping = diagnosis->grouping;
    const struct model *model = grouping->model;
    for (uint32_t id = 0; id < model->origin_end; id++)
        if (model->origins[id])
            count_origin(grouping, model->origins[id]);
    size_t count = 0;
    model_for_each_thread (model, thread) {
        if (is_live(grouping, thread) || is_unjoined(grouping, thread)) {
            count_thread(grouping, thread);
            count++;
        }
    }
    if (!list_threads(grouping, count) || !rank_sites(diagnosis))
        return false;
    diagnosis->safe_xss_bytes = safe_xss_bytes(diagnosis);
    return true;
}

uint64_t application_threads(const struct diagnosis *diagnosis)
{
    uint64_t live = 0;
    for (size_t i = 0; i < diagnosis->site_count; i++)
        live += kind_is_jvm(diagnosis->sites[i]->kind) ? 0 : diagnosis->sites[i]->live;
    return live;
}
