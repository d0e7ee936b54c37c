/* Places threads whose creation was not seen: with a site that is making more of their sort, or
 * else in a site of their own, by the pattern of their names. */
#include "core/sites/internal.h"

#include <stdlib.h>

#define MAX_SORTS 1024
#define MIN_WITNESSES 2 /* threads that a site must have made and kept to be given older ones */

struct sort {
    struct pattern pattern;
    uint32_t entry; /* the class at the bottom of its stack, if the name says nothing */
    uint32_t pool_max;
    uint32_t java;
};

/* The threads of one sort. */
struct name_group {
    struct sort sort;
    UT_hash_handle hh;
    const struct thread *first;
    bool several_pools;
    bool cut;                  /* the pattern may be only the beginning of the true one */
    struct name_group *longer; /* that true one */
    const struct origin_facts *maker;
    struct site *site;
};

/* The name of the class whose code a plain thread was started to run. */
static uint32_t entry_of(const struct model *model, const struct thread *thread)
{
    const pb_stack *stack = model_stack(model, thread->is.stack);
    for (size_t depth = stack->truncated ? 0 : stack->n_frame; depth--;) {
        uint32_t name = model_frame(model, stack->frame[depth])->class_name;
        if (!code_is_of_jdk(model_text(model, name)) &&
            !contains_any(model_text(model, name), generated_marks))
            return name;
    }
    return 0;
}

static struct sort sort_of(const struct model *model, const struct thread *thread)
{
    struct sort sort;
    memset(&sort, 0, sizeof sort); /* every byte is hashed */
    struct pattern pattern = name_pattern(thread->is.name);
    memcpy(sort.pattern.text, pattern.text, strlen(pattern.text));
    bool all_sampled = model->source->type != SOURCE(TRACE);
    if (all_sampled && !thread->is.pool && pattern_is_default(pattern.text))
        sort.entry = entry_of(model, thread);
    sort.pool_max = model_role(model, thread->is.role)->pool_max;
    sort.java = thread->is.kind == KIND(JAVA);
    return sort;
}

static struct name_group *find(const struct sites *sites, const struct sort *sort)
{
    struct name_group *found;
    HASH_FIND(hh, sites->name_groups, sort, sizeof *sort, found);
    return found;
}

static bool gather(struct sites *sites, const struct thread *thread)
{
    struct arena *arena = sites->arena;
    struct sort sort = sort_of(sites->model, thread);
    struct name_group *group = find(sites, &sort);
    struct origin_facts *facts = &sites->origins[thread->is.origin];
    if (!group && HASH_COUNT(sites->name_groups) == MAX_SORTS)
        return facts->several_groups = true;
    if (!group) {
        group = arena_alloc(arena, sizeof *group);
        if (!group)
            return false;
        *group = (struct name_group){.sort = sort, .first = thread};
        HASH_ADD(hh, sites->name_groups, sort, sizeof sort, group);
    }
    facts->several_groups |= facts->group && facts->group != group;
    facts->group = group;
    group->several_pools |= thread->is.pool != group->first->is.pool;
    group->cut |= name_may_be_cut(&thread->is);
    return group->hh.tbl;
}

static int compare_patterns(const struct name_group *one, const struct name_group *other)
{
    return strcmp(other->sort.pattern.text, one->sort.pattern.text);
}

/* As numbers grow, the kernel's 15 bytes hold less of "pool-*-thread-*". In falling order, a
 * pattern directly follows a longer one that begins with it. */
static void join_cut_patterns(struct sites *sites)
{
    HASH_SORT(sites->name_groups, compare_patterns);
    for (struct name_group *each = sites->name_groups; each; each = each->hh.next) {
        struct name_group *before = each->hh.prev;
        const char *pattern = each->sort.pattern.text;
        if (each->cut && before && !strncmp(before->sort.pattern.text, pattern, strlen(pattern)))
            each->longer = before;
    }
}

/* Workers of one old pool are not the doing of a site that makes many, nor the reverse. */
static void offer(struct name_group *group, const struct origin_facts *facts)
{
    if (!group || (group->maker && group->maker->staying >= facts->staying))
        return;
    bool pooled = group->first->is.pool || group->several_pools;
    if (!pooled || (group->several_pools && facts->pools > 1))
        group->maker = facts;
}

static void find_makers(struct sites *sites)
{
    const struct model *model = sites->model;
    for (uint32_t id = 1; id < model->origin_end; id++) {
        const struct origin_facts *facts = &sites->origins[id];
        if (facts->staying < MIN_WITNESSES || !origin_has_stacks(model->origins[id]) ||
            model->origins[id]->is.kind != KIND(JAVA))
            continue;
        struct sort sort = sort_of(model, facts->newest);
        offer(find(sites, &sort), facts);
        sort.pool_max = 0;
        offer(find(sites, &sort), facts);
    }
}

static struct site *site_for(struct sites *sites, const struct name_group *group)
{
    if (group->longer)
        return group->longer->site;
    if (group->maker)
        return group->maker->site;
    if (name_is_jdk_service(group->first->is.name))
        return site_of_kind(sites, KIND(VM));
    const struct sort *sort = &group->sort;
    char buffer[sizeof sort->pattern + 256];
    struct text label = text_over(buffer, sizeof buffer);
    text_add(&label, "threads named \"%s\"", sort->pattern.text);
    if (sort->entry)
        text_add(&label, " that run %s", model_text(sites->model, sort->entry));
    if (sort->pool_max == INT32_MAX)
        text_add(&label, " (no bound)");
    else if (sort->pool_max)
        text_add(&label, " (%u a pool)", sort->pool_max);
    return site_labelled(sites, buffer, group->first->is.kind);
}

bool group_by_name(struct sites *sites)
{
    const struct model *model = sites->model;
    model_for_each_thread (model, thread) {
        bool unseen = !origin_has_stacks(model_origin(model, thread->is.origin));
        if (unseen && is_live(sites, thread) && !kind_is_jvm(thread->is.kind) &&
            !gather(sites, thread))
            return false;
    }
    join_cut_patterns(sites);
    find_makers(sites);
    for (struct name_group *each = sites->name_groups; each; each = each->hh.next) {
        each->site = site_for(sites, each);
        if (!each->site)
            return false;
    }
    /* Other sources have an origin for each name, so the threads that ended go with the live ones.
     */
    for (uint32_t id = 1; model->source->type != SOURCE(TRACE) && id < model->origin_end; id++)
        if (sites->origins[id].newest && !origin_has_stacks(model->origins[id]))
            sites->origins[id].site = site_of_thread(sites, sites->origins[id].newest);
    return true;
}

static struct site *site_by_name(const struct sites *sites, const struct thread *thread)
{
    const struct pool *pool = pool_of(sites, thread);
    if (pool && pool->origin)
        return sites->origins[pool->origin].site;
    /* A dump's origin has the threads of one name, and there may be very many. */
    const struct origin_facts *facts =
        &sites->origins[model_origin(sites->model, thread->is.origin)->is.id];
    if (model_is_from_files(sites->model) && facts->group && !facts->several_groups)
        return facts->group->site;
    struct sort sort = sort_of(sites->model, thread);
    const struct name_group *group = find(sites, &sort);
    return group ? group->site : NULL;
}

struct site *site_of_thread(const struct sites *sites, const struct thread *thread)
{
    const struct origin *origin = model_origin(sites->model, thread->is.origin);
    struct site *own = sites->origins[origin->is.id].site;
    if (origin_has_stacks(origin) && !kind_is_jvm(origin->is.kind))
        return own;
    struct site *site = NULL;
    if (kind_is_jvm(thread->is.kind))
        site = site_find_kind(sites, thread->is.kind);
    else if (!origin_has_stacks(origin))
        site = site_by_name(sites, thread);
    return site ? site : own;
}
