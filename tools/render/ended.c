#include "render/ended.h"

#include "cli/message.h"

#define EACH_ORIGIN 20
#define ARENA_BYTES (8U << 20)

bool ended_threads_fit(const struct ended_threads *ended, const struct model *model)
{
    return ended->run_id == model->process->run_id && ended->generation == model->generation;
}

void ended_threads_keep(struct ended_threads *ended, const struct model *model,
                        const struct thread *thread)
{
    if (!ended->arena)
        ended->arena = allocated(arena_create(ARENA_BYTES));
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
