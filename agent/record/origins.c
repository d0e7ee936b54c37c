#include "record/origins.h"

/* Each worker that replaces another would otherwise make a longer line of parents. */
#define MAX_ANCESTORS 6

static uint64_t key_of(const pb_origin *origin)
{
    const uint32_t ids[] = {origin->routine,    origin->kind,        origin->native_stack,
                            origin->java_stack, origin->built_stack, origin->parent};
    return XXH3_64bits(ids, sizeof ids);
}

/* The parent to record, with any cycle cut out. */
static uint32_t bounded_parent(const struct model *model, const pb_origin *child)
{
    int ancestors = 0;
    for (uint32_t id = child->parent; id; ancestors++) {
        const pb_origin *origin = &model_origin(model, id)->is;
        if (origin->java_stack == child->java_stack && origin->built_stack == child->built_stack &&
            origin->native_stack == child->native_stack && origin->routine == child->routine)
            return origin->parent;
        id = origin->parent;
    }
    return ancestors < MAX_ANCESTORS ? child->parent
                                     : model_origin(model, child->parent)->is.parent;
}

/* The lowest free id above the parent's, or else 0. */
static uint32_t free_id(const struct model *model, uint32_t parent)
{
    uint32_t id = parent + 1;
    while (id < MAX_ORIGINS && model->origins[id])
        id++;
    return id % MAX_ORIGINS;
}

static uint32_t find_or_define(struct origins *origins, struct journal *journal, pb_origin *origin)
{
    uint64_t key = key_of(origin);
    uint32_t id = (uint32_t)map_get(&origins->ids, key);
    /* As the table fills, a stack is worth more than who its parent was. */
    if (id || (origin->parent && origins->ids.count > MAX_ORIGINS / 4 * 3))
        return id;
    origin->id = free_id(journal->model, origin->parent);
    if (origin->id && map_set(&origins->ids, journal->model->arena, key, origin->id) &&
        journal_define(journal, origin))
        return origin->id;
    map_remove(&origins->ids, key);
    return 0;
}

uint32_t origins_intern(struct origins *origins, struct journal *journal, pb_origin origin)
{
    origin.parent = bounded_parent(journal->model, &origin);
    uint32_t id = find_or_define(origins, journal, &origin);
    if (!id && origin.parent) {
        origin.parent = 0;
        id = find_or_define(origins, journal, &origin);
    }
    origins->used[id] = true;
    return id;
}

bool origins_sweep(struct origins *origins, const struct model *model, uint32_t id, bool needed)
{
    const struct origin *origin = model->origins[id];
    bool stays = origin && (needed || origins->used[id]);
    origins->used[id] = false;
    if (origin && !stays)
        map_remove(&origins->ids, key_of(&origin->is));
    return stays;
}
