#include "record/origins.h"

/* Each worker that replaces another would otherwise make a longer line of parents. */
#define MAX_ANCESTORS 6

static uint64_t key_of(const struct creation *creation, uint32_t parent)
{
    const uint32_t ids[] = {creation->routine,    creation->kind,        creation->native_stack,
                            creation->java_stack, creation->built_stack, parent};
    return XXH3_64bits(ids, sizeof ids);
}

/* The parent to record, with any cycle cut out. */
static uint32_t bounded_parent(const struct model *model, const struct creation *creation,
                               uint32_t parent)
{
    int ancestors = 0;
    for (uint32_t id = parent; id; ancestors++) {
        const pb_origin *origin = &model_origin(model, id)->is;
        if (origin->java_stack == creation->java_stack &&
            origin->built_stack == creation->built_stack &&
            origin->native_stack == creation->native_stack && origin->routine == creation->routine)
            return origin->parent;
        id = origin->parent;
    }
    return ancestors < MAX_ANCESTORS ? parent : model_origin(model, parent)->is.parent;
}

uint32_t origins_intern(struct map *origins, struct journal *journal,
                        const struct creation *creation, uint32_t parent)
{
    struct model *model = journal->model;
    parent = bounded_parent(model, creation, parent);
    uint32_t id = (uint32_t)map_get(origins, key_of(creation, parent));
    /* As the table fills, a stack is worth more than who its parent was. */
    if (!id && model->origin_end > MAX_ORIGINS / 2) {
        parent = 0;
        id = (uint32_t)map_get(origins, key_of(creation, parent));
    }
    if (id)
        return id;
    id = model->origin_end;
    if (id == MAX_ORIGINS || !map_set(origins, model->arena, key_of(creation, parent), id))
        return 0;

    pb_origin origin = PB_INIT(ORIGIN);
    origin.id = id;
    origin.native_stack = creation->native_stack;
    origin.java_stack = creation->java_stack;
    origin.built_stack = creation->built_stack;
    origin.routine = creation->routine;
    origin.parent = parent;
    origin.kind = (Threadtrace__Kind)creation->kind;
    journal_event(journal, &origin, 0);
    return id;
}
