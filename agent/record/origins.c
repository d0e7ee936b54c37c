#include "record/origins.h"

/* Each worker that replaces another would otherwise make a longer line of parents. */
#define MAX_ANCESTORS 6

struct origin_key {
    uint32_t native_stack, java_stack, routine, kind, parent;
};

struct known_origin {
    struct origin_key key;
    uint32_t id;
    UT_hash_handle hh;
};

/* The parent to record, with any cycle cut out. */
static uint32_t bounded_parent(const struct model *model, const struct creation *creation,
                               uint32_t parent)
{
    int ancestors = 0;
    for (uint32_t id = parent; id; ancestors++) {
        const pb_origin *origin = &model_origin(model, id)->is;
        if (origin->java_stack == creation->java_stack &&
            origin->native_stack == creation->native_stack && origin->routine == creation->routine)
            return origin->parent;
        id = origin->parent;
    }
    return ancestors < MAX_ANCESTORS ? parent : model_origin(model, parent)->is.parent;
}

uint32_t origins_intern(struct known_origin **origins, struct journal *journal,
                        const struct creation *creation, uint32_t parent)
{
    struct model *model = journal->model;
    struct arena *arena = model->arena;
    struct origin_key key = {creation->native_stack, creation->java_stack, creation->routine,
                             creation->kind, bounded_parent(model, creation, parent)};
    struct known_origin *known;
    HASH_FIND(hh, *origins, &key, sizeof key, known);
    /* As the table fills, a stack is worth more than who its parent was. */
    if (!known && model->origin_end > MAX_ORIGINS / 2) {
        key.parent = 0;
        HASH_FIND(hh, *origins, &key, sizeof key, known);
    }
    if (known)
        return known->id;
    if (model->origin_end == MAX_ORIGINS || !(known = arena_alloc(arena, sizeof *known)))
        return 0;
    known->key = key;
    known->id = model->origin_end;
    HASH_ADD(hh, *origins, key, sizeof key, known);

    pb_origin origin = PB_INIT(ORIGIN);
    origin.id = known->id;
    origin.native_stack = key.native_stack;
    origin.java_stack = key.java_stack;
    origin.routine = key.routine;
    origin.parent = key.parent;
    origin.kind = (Threadtrace__Kind)key.kind;
    journal_event(journal, &origin, 0);
    return known->id;
}
