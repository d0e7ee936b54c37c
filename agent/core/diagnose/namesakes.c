/* Places threads whose creation was not seen: with a site that is making more of their sort, or
 * else in a site of their own, by the pattern of their names. */
#include "core/diagnose/internal.h"

#include <stdlib.h>

#define MAX_SORTS 1024
#define MIN_WITNESSES 2 /* threads that a site must have made and kept to be given older ones */

struct sort {
    struct pattern pattern;
    uint32_t pool_max;
    uint32_t java;
};

/* The threads of one sort. */
struct namesakes {
    struct sort sort;
    UT_hash_handle hh;
    const struct thread *first;
    bool several_pools;
    bool cut;                 /* the pattern may be only the beginning of the true one */
    struct namesakes *longer; /* that true one */
    const struct place *maker;
    struct group *group;
};

static struct sort sort_of(const struct model *model, const struct thread *thread)
{
    struct sort sort;
    memset(&sort, 0, sizeof sort); /* every byte is hashed */
    struct pattern pattern = name_pattern(thread->is.name);
    memcpy(sort.pattern.text, pattern.text, strlen(pattern.text));
    sort.pool_max = model_role(model, thread->is.role)->pool_max;
    sort.java = thread->is.kind == KIND(JAVA);
    return sort;
}

static struct namesakes *find(const struct grouping *grouping, const struct sort *sort)
{
    struct namesakes *found;
    HASH_FIND(hh, grouping->namesakes, sort, sizeof *sort, found);
    return found;
}

static bool gather(struct grouping *grouping, const struct thread *thread)
{
    struct arena *arena = grouping->arena;
    struct sort sort = sort_of(grouping->model, thread);
    struct namesakes *namesakes = find(grouping, &sort);
    if (!namesakes && HASH_COUNT(grouping->namesakes) == MAX_SORTS)
        return true;
    if (!namesakes) {
        namesakes = arena_alloc(arena, sizeof *namesakes);
        if (!namesakes)
            return false;
        *namesakes = (struct namesakes){.sort = sort, .first = thread};
        HASH_ADD(hh, grouping->namesakes, sort, sizeof sort, namesakes);
    }
    namesakes->several_pools |= thread->is.pool != namesakes->first->is.pool;
    namesakes->cut |= name_may_be_cut(&thread->is);
    return namesakes->hh.tbl;
}

static int compare_patterns(const struct namesakes *one, const struct namesakes *other)
{
    return strcmp(other->sort.pattern.text, one->sort.pattern.text);
}

/* As numbers grow, the kernel's 15 bytes hold less of "pool-*-thread-*". In falling order, a
 * pattern directly follows a longer one that begins with it. */
static void join_cut_patterns(struct grouping *grouping)
{
    HASH_SORT(grouping->namesakes, compare_patterns);
    for (struct namesakes *each = grouping->namesakes; each; each = each->hh.next) {
        struct namesakes *before = each->hh.prev;
        const char *pattern = each->sort.pattern.text;
        if (each->cut && before && !strncmp(before->sort.pattern.text, pattern, strlen(pattern)))
            each->longer = before;
    }
}

/* Workers of one old pool are not the doing of a site that makes many, nor the reverse. */
static void offer(struct namesakes *namesakes, const struct place *place)
{
    if (!namesakes || (namesakes->maker && namesakes->maker->staying >= place->staying))
        return;
    bool pooled = namesakes->first->is.pool || namesakes->several_pools;
    if (!pooled || (namesakes->several_pools && place->pools > 1))
        namesakes->maker = place;
}

static void find_makers(struct grouping *grouping)
{
    const struct model *model = grouping->model;
    for (uint32_t id = 1; id < model->origin_end; id++) {
        const struct place *place = &grouping->places[id];
        if (place->staying < MIN_WITNESSES || !origin_has_stacks(model->origins[id]) ||
            model->origins[id]->is.kind != KIND(JAVA))
            continue;
        struct sort sort = sort_of(model, place->newest);
        offer(find(grouping, &sort), place);
        sort.pool_max = 0;
        offer(find(grouping, &sort), place);
    }
}

static struct group *group_for(struct grouping *grouping, const struct namesakes *namesakes)
{
    if (namesakes->longer)
        return namesakes->longer->group;
    if (namesakes->maker)
        return namesakes->maker->group;
    if (name_is_jdk_service(namesakes->first->is.name))
        return group_of_kind(grouping, KIND(VM));
    const struct sort *sort = &namesakes->sort;
    char buffer[sizeof sort->pattern + 64];
    struct text label = text_over(buffer, sizeof buffer);
    text_add(&label, "threads named \"%s\"", sort->pattern.text);
    if (sort->pool_max == INT32_MAX)
        text_add(&label, " (no bound)");
    else if (sort->pool_max)
        text_add(&label, " (%u a pool)", sort->pool_max);
    return group_labelled(grouping, buffer, namesakes->first->is.kind);
}

bool namesakes_place(struct grouping *grouping)
{
    const struct model *model = grouping->model;
    model_for_each_thread (model, thread) {
        bool unseen = !origin_has_stacks(model_origin(model, thread->is.origin));
        if (unseen && is_live(grouping, thread) && !kind_is_jvm(thread->is.kind) &&
            !gather(grouping, thread))
            return false;
    }
    join_cut_patterns(grouping);
    find_makers(grouping);
    for (struct namesakes *each = grouping->namesakes; each; each = each->hh.next) {
        each->group = group_for(grouping, each);
        if (!each->group)
            return false;
    }
    return true;
}

struct group *namesakes_group(const struct grouping *grouping, const struct thread *thread)
{
    const struct pool *pool = pool_of(grouping, thread);
    if (pool && pool->origin)
        return grouping->places[pool->origin].group;
    struct sort sort = sort_of(grouping->model, thread);
    const struct namesakes *namesakes = find(grouping, &sort);
    return namesakes ? namesakes->group : NULL;
}
