#include "render/ended.h"

#include "cli/message.h"

#define EACH_ORIGIN 20
#define ARENA_BYTES (8U << 20)

bool ended_threads_fit(const struct ended_threads *ended, const struct model *model)
{
    return ended->run_id == model->process->run_id && ended->generation == model->generation;
}

static void keep_thread(void *context, const struct model *model, const struct thread *thread)
{
    struct ended_threads *ended = context;
    if (!ended_threads_fit(ended, model)) {
        arena_reset(ended->arena);
        *ended = (struct ended_threads){.run_id = model->process->run_id,
                                        .generation = model->generation,
                                        .arena = ended->arena};
    }
    uint8_t *kept = &ended->kept[thread->is.origin];
    if (ended->count == ENDED_MAX || *kept == EACH_ORIGIN || thread->is.live_at_failure)
        return;
    struct thread *copy = arena_alloc(ended->arena, sizeof *copy);
    char *name = arena_strdup(ended->arena, thread->is.name);
    if (!copy || !name)
        return;
    copy->is = thread->is;
    copy->is.name = name;
    ended->threads[ended->count++] = copy;
    ++*kept;
}

struct ended_threads *ended_threads_watch(struct trace_hooks *hooks)
{
    struct ended_threads *ended = allocated(calloc(1, sizeof *ended));
    ended->arena = allocated(arena_create(ARENA_BYTES));
    *hooks = (struct trace_hooks){.on_end = keep_thread, .context = ended};
    return ended;
}

void ended_threads_free(struct ended_threads *ended)
{
    arena_destroy(ended->arena);
    free(ended);
}
