#include "render/thread.h"

#include "cli/message.h"
#include "core/sites/code.h"
#include "render/frames.h"
#include "render/json.h"

#define CACHE_MAX_BYTES (16U << 20)

void origin_cache_clear(struct origin_cache *cache)
{
    for (size_t id = 0; cache->bytes && id < MAX_ORIGINS; id++) {
        for (size_t i = 0; i < COUNT_OF(cache->rendered[id]); i++) {
            free(cache->rendered[id][i]);
            cache->rendered[id][i] = NULL;
        }
    }
    cache->bytes = 0;
}

static char *render_frames(const struct model *model, const struct origin *origin)
{
    return json_render(json_origin_frames(model, origin), JSON_COMPACT);
}

static char *render_built(const struct model *model, const struct origin *origin)
{
    const pb_stack *stack = model_stack(model, origin->is.built_stack);
    return json_render(json_frames(model, stack->frame, stack->n_frame), JSON_COMPACT);
}

static char *render_caller(const struct model *model, const struct origin *origin)
{
    const pb_stack *stack = model_stack(model, origin->is.java_stack);
    uint32_t id = origin->is.kind == KIND(JAVA) ? 0 : origin->is.routine;
    for (size_t i = 0; !id && i < stack->n_frame; i++)
        if (i + 1 == stack->n_frame ||
            !code_is_of_jdk(model_text(model, model_frame(model, stack->frame[i])->class_name)))
            id = stack->frame[i];
    char frame[FRAME_TEXT_BYTES];
    char visible[FRAME_TEXT_BYTES];
    struct text raw = text_over(frame, sizeof frame);
    struct text out = text_over(visible, sizeof visible);
    if (id)
        model_describe_frame(model, id, &raw);
    text_add_visible(&out, frame);
    return allocated(strdup(visible));
}

static const char *cached(struct origin_cache *cache, const struct model *model, uint32_t id,
                          char *(*render)(const struct model *, const struct origin *))
{
    const struct origin *origin = model_origin(model, id);
    char **rendered = &cache->rendered[origin->is.id][render == render_built];
    if (cache->generation != model->generation || (!*rendered && cache->bytes > CACHE_MAX_BYTES))
        origin_cache_clear(cache);
    cache->generation = model->generation;
    if (!*rendered) {
        *rendered = render(model, origin);
        cache->bytes += strlen(*rendered) + 1;
    }
    return *rendered;
}

const char *origin_caller(struct origin_cache *cache, const struct model *model, uint32_t origin)
{
    return cached(cache, model, origin, render_caller);
}

void row_origin(struct row *row, struct origin_cache *cache, const struct model *model,
                uint32_t origin)
{
    row_number(row, "origin", origin);
    if (row->json)
        row_rendered(row, "frames", cached(cache, model, origin, render_frames));
    if (row->json && model_origin(model, origin)->is.built_stack)
        row_rendered(row, "built_frames", cached(cache, model, origin, render_built));
    if (!row->json && *origin_caller(cache, model, origin))
        row_rendered(row, "at", origin_caller(cache, model, origin));
}

void row_pthread(struct row *row, uint64_t pthread)
{
    if (row->json)
        row_number(row, "pthread", pthread);
    else
        row_address(row, "pthread", pthread, 1);
}

void row_creation(struct row *row, const pb_thread *thread)
{
    row_text(row, "kind", kind_name(thread->kind));
    row_number(row, "parent_tid", thread->parent_tid);
    row_pthread(row, thread->pthread);
    row_number(row, "stack_size", thread->stack_bytes);
    row_number(row, "stack_asked", thread->asked_bytes);
    row_number(row, "guard_size", thread->guard_bytes);
    row_address(row, "stack_address", thread->stack_address, 1);
    row_number(row, "latency_us", thread->latency_us);
    row_flag(row, "joinable", thread->flags & THREAD_JOINABLE);
    row_flag(row, "found_running", thread->flags & THREAD_FOUND);
    row_flag(row, "older_than_trace", thread->flags & THREAD_OLDER);
}

static void row_pool(struct row *row, const struct model *model, const pb_thread *thread)
{
    if (!thread->pool) {
        row_null(row, "pool");
        row_null(row, "pool_class");
        row_null(row, "pool_max");
        return;
    }
    const pb_role *role = model_role(model, thread->role);
    row_number(row, "pool", thread->pool);
    row_text(row, "pool_class", model_text(model, role->pool_class));
    if (role->pool_max)
        row_number(row, "pool_max", role->pool_max);
    else
        row_null(row, "pool_max");
}

void row_java(struct row *row, const struct model *model, const pb_thread *thread)
{
    const pb_role *role = model_role(model, thread->role);
    if (thread->java_id) {
        row_number(row, "java_id", thread->java_id);
        row_address(row, "java_thread", thread->java_thread, 16);
        row_text(row, "class", model_text(model, role->class_name));
        row_text(row, "group", model_text(model, role->group));
        row_flag(row, "daemon", role->daemon);
        row_number(row, "priority", role->priority);
    } else {
        row_null(row, "java_id");
        row_null(row, "java_thread");
        row_null(row, "class");
        row_null(row, "group");
        row_null(row, "daemon");
        row_null(row, "priority");
    }
    row_pool(row, model, thread);
}

const char *state_name(uint64_t state)
{
    static const struct {
        uint64_t bit;
        const char *name;
    } states[] = {{0x400, "BLOCKED"},
                  {0x20, "TIMED_WAITING"},
                  {0x10, "WAITING"},
                  {0x4, "RUNNABLE"},
                  {0x2, "TERMINATED"}};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (state & states[i].bit)
            return states[i].name;
    return "UNKNOWN";
}

void print_frames(const struct model *model, const uint32_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char frame[FRAME_TEXT_BYTES];
        struct text text = text_over(frame, sizeof frame);
        model_describe_frame(model, ids[i], &text);
        line_text("    at ");
        line_visible(frame);
        line_end();
    }
}
