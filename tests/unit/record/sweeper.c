/* The tables of definitions under far more entries than they hold, from the probes' calls to what
 * the tool reads. Each text, frame, stack and role here carries the number of its thread. */
#include "read/trace.h"
#include "record/libc_threads.h"
#include "record/tickets.h"
#include "stacks/intern.h"
#include "stacks/memo.h"
#include "unit/record/rig.h"

#include <pthread.h>

#define THREADS_A_TURN 250

static uint32_t text_of(uint32_t number, int bytes)
{
    char text[MAX_NAME_BYTES];
    snprintf(text, sizeof text, "%*u", bytes, number);
    return intern_text(text);
}

struct load {
    uint32_t threads, frames_each;
    int text_bytes;
    bool by_texts; /* each frame has a text of its own, not just a line */
};

static uint32_t stack_of(uint32_t number, struct load load)
{
    uint32_t frames[MAX_DEPTH];
    for (uint32_t i = 0; i < load.frames_each; i++)
        frames[i] = intern_java_frame(&(struct java_frame){
            .class_name = text_of(number, load.text_bytes + (load.by_texts ? 8 + (int)i : 0)),
            .method = intern_text("run"),
            .line = (int32_t)i + 1});
    return intern_stack(frames, load.frames_each, false);
}

static void start(uint32_t tid, uint32_t number, uint32_t stack)
{
    const struct record_head head = {clock_now_ns(), number, tid};
    struct record_start start = {head, .creation = {.kind = KIND(JAVA), .java_stack = stack}};
    recorder_put(RECORD_START, &start, sizeof start, URGENCY_NORMAL);
    union {
        struct record_bind bind;
        char with_empty_name[sizeof(struct record_bind) + 1];
    } record = {.bind = {head, .role = intern_role(&(struct role){.group = text_of(number, 0)})}};
    recorder_put(RECORD_BIND, &record, sizeof record.bind, URGENCY_NORMAL);
}

static void live_briefly(uint32_t number, uint32_t stack)
{
    start(FIRST_TID + number, number, stack);
    struct record_end end = {.head = {.time_ns = clock_now_ns(), .tid = FIRST_TID + number}};
    recorder_put(RECORD_END, &end, sizeof end, URGENCY_NORMAL);
}

static void churn(uint32_t first, struct load load)
{
    for (uint32_t number = first; number < first + load.threads; number++) {
        live_briefly(number, stack_of(number, load));
        if (number % (THREADS_A_TURN / load.frames_each + 1) == 0)
            rig_take_turn();
    }
}

struct tally {
    uint64_t with_stack, without_stack, created, unnamed, sweeps;
};

static void check_text(const struct model *model, uint32_t text, const pb_thread *thread)
{
    if (strtoull(model_text(model, text), NULL, 10) != thread->java_id)
        cr_assert_fail("thread %lu has \"%s\"", thread->java_id, model_text(model, text));
}

static void check_thread(void *context, const struct model *model, const struct thread *thread)
{
    struct tally *tally = context;
    const pb_thread *is = &thread->is;
    if (!is->java_id)
        return;
    const pb_stack *stack = model_stack(model, model_origin(model, is->origin)->is.java_stack);
    for (size_t i = 0; i < stack->n_frame; i++)
        check_text(model, model_frame(model, stack->frame[i])->class_name, is);
    if (model_role(model, is->role)->group)
        check_text(model, model_role(model, is->role)->group, is);
    ++*(stack->n_frame ? &tally->with_stack : &tally->without_stack);
}

/* No thread in the trace may have another's stack or role. */
static struct tally read_back(void)
{
    struct tally tally = {0};
    struct trace trace;
    cr_assert(
        trace_read(&(struct trace_request){.source.path = trace_path(),
                                           .hooks = {.on_end = check_thread, .context = &tally}},
                   &trace));
    const struct model *model = trace.model;
    model_for_each_thread (model, thread)
        check_thread(&tally, model, thread);
    for (uint32_t id = 0; id < model->origin_end; id++)
        if (model->origins[id] && (!id || model->origins[id]->is.kind == KIND(JAVA)))
            tally.created += model->origins[id]->totals.created;
    tally.unnamed = model->loss.unnamed;
    tally.sweeps = model->generation;
    trace_free(&trace);
    return tally;
}

static struct tally finish(void)
{
    rig_take_turn();
    recorder_stop();
    return read_back();
}

static void assert_all_recorded(struct load load)
{
    rig_start("");
    start(libc_own_tid(), 1, stack_of(1, load));
    churn(2, load);
    struct tally tally = finish();
    cr_assert_eq(tally.unnamed, 0);
    cr_assert_eq(tally.with_stack, load.threads + 1);
    cr_assert_eq(tally.created, load.threads + 1);
}

static const struct load many_stacks = {2 * MAX_STACKS, .frames_each = 1};

Test(sweeper, stacks_roles_and_origins_never_run_out)
{
    assert_all_recorded(many_stacks);
}

Test(sweeper, frames_and_texts_never_run_out)
{
    assert_all_recorded((struct load){2 * MAX_FRAMES / 50, .frames_each = 50, .by_texts = true});
}

Test(sweeper, content_bytes_and_the_models_memory_never_run_out)
{
    assert_all_recorded((struct load){16000, .frames_each = 1, .text_bytes = 4000});
}

static uint32_t root;

static void keep_root(void)
{
    intern_keep_stack(root);
}

Test(sweeper, an_id_held_across_sweeps_is_not_recorded_unless_it_is_a_root)
{
    rig_start("");
    uint32_t held = stack_of(1, many_stacks);
    const XXH128_hash_t hash = {1, 2};
    memo_remember(hash, held);
    root = stack_of(2, many_stacks);
    intern_on_sweep(keep_root);
    churn(10, many_stacks);

    cr_assert_eq(memo_recall(hash), 0);
    live_briefly(1, held);
    live_briefly(2, root);
    memo_remember(hash, stack_of(1, many_stacks));
    live_briefly(1, memo_recall(hash));
    struct tally tally = finish();
    cr_assert(tally.without_stack == 1 && tally.unnamed == 1);
    cr_assert_eq(tally.with_stack, many_stacks.threads + 2);
}

Test(sweeper, a_stack_with_a_stale_frame_is_not_recorded)
{
    rig_start("");
    uint32_t held =
        intern_java_frame(&(struct java_frame){text_of(1, 0), intern_text("run"), .line = 1});
    churn(10, (struct load){2 * MAX_FRAMES / 50, .frames_each = 50});
    live_briefly(1, intern_stack(&held, 1, false));
    cr_assert_eq(finish().without_stack, 1);
}

Test(sweeper, tables_that_did_fill_recover)
{
    rig_start("");
    for (uint32_t number = 1; number <= MAX_STACKS; number++)
        stack_of(number, many_stacks);
    cr_assert_eq(stack_of(MAX_STACKS + 1, many_stacks), 0);
    wait_until((rig_take_turn(), stack_of(MAX_STACKS + 1, many_stacks)));
    live_briefly(MAX_STACKS + 1, stack_of(MAX_STACKS + 1, many_stacks));
    struct tally tally = finish();
    cr_assert(tally.with_stack == 1 && tally.unnamed > 0);
}

Test(sweeper, damage_that_hides_a_sweep_never_gives_a_wrong_stack)
{
    rig_start("");
    churn(1, many_stacks);
    cr_assert_gt(finish().sweeps, 4);
    size_t size_bytes;
    char *bytes = file_read(trace_path(), &size_bytes);
    for (size_t at = size_bytes / 16; at < size_bytes; at += size_bytes / 8)
        memset(bytes + at, 0, size_bytes / 20);
    file_write_bytes(trace_path(), bytes, size_bytes);
    cr_assert_gt(read_back().with_stack, 0);
}

/* All use the same numbers, so that one often finds what another added, and each keeps an id for
 * a while before it uses it. */
static void *race(void *offset)
{
    uint32_t held[64] = {0};
    for (uint32_t i = 0; i < 8000; i++) {
        uint32_t number = i * 4 + (uint32_t)(uintptr_t)offset + 1;
        uint32_t *slot = &held[i % COUNT_OF(held)];
        if (i >= COUNT_OF(held))
            live_briefly(number - 4 * (uint32_t)COUNT_OF(held), *slot);
        stack_of(number + 1, many_stacks);
        *slot = stack_of(number, many_stacks);
        if (i % THREADS_A_TURN == 0)
            recorder_sync(50); /* it takes the writer's turn, unless another is doing so */
    }
    return NULL;
}

Test(sweeper, threads_that_race_the_writer_never_get_a_wrong_stack)
{
    rig_start("");
    pthread_t threads[3];
    for (uintptr_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, race, (void *)i);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    struct tally tally = finish();
    cr_assert(tally.with_stack > MAX_STACKS / 4 && tally.sweeps > 1);
}

Test(sweeper, dead_definitions_do_not_push_a_run_past_maxsize)
{
    rig_start("maxsize=64k");
    for (uint32_t round = 0; round < 20; round++) {
        churn(1 + 100 * round, (struct load){100, .frames_each = 1});
        double began = seconds_now(); /* sweeps of this kind are a tenth of a second apart */
        wait_until((rig_take_turn(), seconds_now() > began + 0.11));
        cr_assert_leq(rig_trace_bytes(), 64 << 10);
    }
    cr_assert_eq(finish().created, 2000);
}
