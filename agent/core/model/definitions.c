/* Texts, frames, stacks, roles and origins: what events refer to by id. */
#include "core/model/internal.h"

static const pb_frame no_frame = PB_INIT(FRAME);
static const pb_stack no_stack = PB_INIT(STACK);
static const pb_role no_role = PB_INIT(ROLE);

void model_set_name(struct model *model, char **name, const char *value)
{
    if (*name != protobuf_c_empty_string)
        arena_free(model->arena, *name);
    char *copy = *value ? model_kept(model, arena_strdup(model->arena, value)) : NULL;
    *name = copy ? copy : (char *)protobuf_c_empty_string;
}

/* An id keeps its meaning until a sweep gives it up, so a repeat from a checkpoint is skipped. */
#define DEFINE(table, end, id, copy)                                                               \
    do {                                                                                           \
        if ((id) && (id) < COUNT_OF(model->table) && !model->table[id]) {                          \
            model->table[id] = model_kept(model, copy);                                            \
            if ((id) >= model->end)                                                                \
                model->end = (id) + 1;                                                             \
        }                                                                                          \
    } while (0)

static struct origin *new_origin(struct model *model, const pb_origin *defined)
{
    struct origin *origin = arena_alloc(model->arena, sizeof *origin);
    if (!origin)
        return NULL;
    *origin = (struct origin){.is = *defined, .totals = PB_INIT(TOTALS)};
    origin->is.base = (ProtobufCMessage){.descriptor = defined->base.descriptor};
    origin->is.totals = NULL;
    if (origin->is.parent >= defined->id)
        origin->is.parent = 0; /* so that following parents always ends */
    return origin;
}

static void restore_totals(struct model *model, struct origin *origin, const pb_totals *saved)
{
    pb_totals totals = *saved;
    totals.base = origin->totals.base;
    totals.name = origin->totals.name;
    totals.history = NULL;
    totals.n_history = 0;
    origin->totals = totals;
    model_set_name(model, &origin->totals.name, saved->name);
    history_restore(model, origin, saved);
}

static void define_origin(struct model *model, const pb_origin *origin)
{
    DEFINE(origins, origin_end, origin->id, new_origin(model, origin));
    if (origin->totals && origin->id < MAX_ORIGINS && model->origins[origin->id])
        restore_totals(model, model->origins[origin->id], origin->totals);
}

void definitions_apply(struct model *model, const pb_event *event)
{
    struct arena *arena = model->arena;
    if (event->body_case == EVENT(TEXT))
        DEFINE(texts, text_end, event->text->id, arena_strdup(arena, event->text->value));
    else if (event->body_case == EVENT(FRAME))
        DEFINE(frames, frame_end, event->frame->id, arena_copy_message(arena, event->frame));
    else if (event->body_case == EVENT(STACK) && event->stack->n_frame <= MAX_DEPTH)
        DEFINE(stacks, stack_end, event->stack->id, arena_copy_message(arena, event->stack));
    else if (event->body_case == EVENT(ROLE))
        DEFINE(roles, role_end, event->role->id, arena_copy_message(arena, event->role));
    else if (event->body_case == EVENT(ORIGIN))
        define_origin(model, event->origin);
}

uint32_t definitions_end(const struct model *model, enum id_table table)
{
    return (uint32_t[]){model->text_end, model->frame_end, model->stack_end, model->role_end,
                        model->origin_end}[table];
}

const void *model_definition(const struct model *model, enum id_table table, uint32_t id)
{
    if (id >= definitions_end(model, table))
        return NULL;
    return table == ID_TEXT    ? (const void *)model->texts[id]
           : table == ID_FRAME ? (const void *)model->frames[id]
           : table == ID_STACK ? (const void *)model->stacks[id]
           : table == ID_ROLE  ? (const void *)model->roles[id]
                               : (const void *)model->origins[id];
}

void definitions_remove(struct model *model, enum id_table table, uint32_t id)
{
    void *definition = (void *)model_definition(model, table, id);
    if (!definition)
        return;
    if (table == ID_ORIGIN) {
        model_set_name(model, &model->origins[id]->totals.name, "");
        arena_free(model->arena, model->origins[id]->history);
        model->origins[id] = NULL;
    } else if (table == ID_TEXT) {
        model->texts[id] = NULL;
    } else if (table == ID_FRAME) {
        model->frames[id] = NULL;
    } else if (table == ID_STACK) {
        model->stacks[id] = NULL;
    } else {
        model->roles[id] = NULL;
    }
    (table == ID_TEXT || table == ID_ORIGIN ? arena_free : arena_free_message)(model->arena,
                                                                               definition);
}

const char *model_text(const struct model *model, uint32_t id)
{
    return id < MAX_TEXTS && model->texts[id] ? model->texts[id] : "";
}

const pb_frame *model_frame(const struct model *model, uint32_t id)
{
    return id < MAX_FRAMES && model->frames[id] ? model->frames[id] : &no_frame;
}

const pb_stack *model_stack(const struct model *model, uint32_t id)
{
    return id < MAX_STACKS && model->stacks[id] ? model->stacks[id] : &no_stack;
}

const pb_role *model_role(const struct model *model, uint32_t id)
{
    return id < MAX_ROLES && model->roles[id] ? model->roles[id] : &no_role;
}

struct origin *model_origin(const struct model *model, uint32_t id)
{
    return model->origins[id < MAX_ORIGINS && model->origins[id] ? id : 0];
}

void model_describe_frame(const struct model *model, uint32_t id, struct text *out)
{
    const pb_frame *frame = model_frame(model, id);
    if (frame->library) {
        const char *path = model_text(model, frame->library);
        const char *slash = strrchr(path, '/');
        text_add(out, "%s (%s+0x%llx)", *frame->symbol ? frame->symbol : "?",
                 slash ? slash + 1 : path, (unsigned long long)frame->offset);
        return;
    }
    if (!frame->class_name) {
        text_add(out, "(frame not recorded)");
        return;
    }
    const char *file = frame->file ? model_text(model, frame->file) : "Unknown Source";
    text_add(out, "%s.%s(%s", model_text(model, frame->class_name),
             model_text(model, frame->method), frame->line < 0 ? "Native Method" : file);
    if (frame->line > 0)
        text_add(out, ":%d", frame->line);
    text_add(out, ")");
}
