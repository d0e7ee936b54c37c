/* Properties of the format and the model, over seeded random runs. */
#include "read/trace.h"
#include "support/harness.h"
#include "unit/tools/sample.h"

#define SEEDS 60
#define ORIGINS 6

static uint64_t below(uint64_t bound)
{
    return (uint64_t)random() % bound;
}

/* Of any magnitude. */
static uint64_t any_number(void)
{
    return ((uint64_t)random() << 33 ^ (uint64_t)random() << 2 ^ below(4)) >> below(64);
}

static const char *any_name(void)
{
    static const char *const names[] = {"", "worker", "线程 🧵", "a\n\"b\"", "DestroyJavaVM"};
    static char longest[MAX_NAME_BYTES];
    memset(longest, 'x', sizeof longest - 1);
    return below(100) ? names[below(COUNT_OF(names))] : longest;
}

/* Sets only the fields that the schema names for the type. */
static struct step any_step(uint64_t (*value)(void))
{
    struct step step = {.type = (uint8_t)below(STEP(JOIN) + 1), .time_us = value(), .tid = value()};
    uint64_t *const fields[][11] = {
        [STEP(START)] = {&step.kind, &step.flags, &step.parent_tid, &step.origin, &step.pthread,
                         &step.stack_address, &step.stack_bytes, &step.asked_bytes,
                         &step.guard_bytes, &step.latency_us},
        [STEP(BIND)] = {&step.java_id, &step.java_thread, &step.role, &step.pool, &step.built_ms},
        [STEP(END)] = {&step.cpu_us, &step.unjoined},
        [STEP(RENAME)] = {&step.kind},
        [STEP(ACTIVITY)] = {&step.state, &step.stack},
        [STEP(CPU)] = {&step.cpu_us},
        [STEP(JOIN)] = {&step.pthread},
    };
    for (uint64_t *const *field = fields[step.type]; *field; field++)
        **field = value();
    step.name = step.type == STEP(BIND) || step.type == STEP(RENAME) ? any_name() : NULL;
    return step;
}

/* Often the same, so that columns run out. Never 0, which marks a field as not set. */
static uint64_t any_but_zero(void)
{
    return below(3) ? 7 : any_number() | 1;
}

struct expected {
    struct step steps[1500];
    size_t seen;
};

static void compare_step(void *context, const struct model *model, const struct step *read)
{
    (void)model;
    struct expected *expected = context;
    const struct step *written = &expected->steps[expected->seen++];
    bool same =
        read->type == written->type && (!written->name || !strcmp(read->name, written->name));
    for (size_t i = 0; i < STEP_COLUMNS; i++) {
        uint64_t value = ((const uint64_t *)written)[i];
        same &= !value || value == ((const uint64_t *)read)[i];
    }
    if (!same)
        cr_assert_fail("step %zu, of type %d, differs", expected->seen, written->type);
}

static const char *summary_of_file(const char *path, struct trace_hooks hooks)
{
    struct trace trace;
    cr_assert(trace_read(&(struct trace_request){.source.path = path, .hooks = hooks}, &trace),
              "%s", trace.error);
    cr_assert_eq(trace.gaps + trace.cut_bytes, 0);
    const char *summary = model_summary(trace.model);
    trace_free(&trace);
    return summary;
}

Test(properties, steps_are_read_back_as_written)
{
    static struct expected expected;
    for (unsigned seed = 1; seed <= SEEDS; seed++) {
        srandom(seed);
        struct sample *sample = sample_begin(seed);
        size_t count = below(COUNT_OF(expected.steps));
        for (size_t i = 0; i < count; i++) {
            expected.steps[i] = any_step(any_but_zero);
            sample_step(sample, expected.steps[i]);
            if (!below(400))
                sample_flush(sample);
        }
        expected.seen = 0;
        const struct trace_hooks hooks = {.on_step = compare_step, .context = &expected};
        cr_assert_str_eq(summary_of_file(sample_save(sample, "t"), hooks),
                         model_summary(sample->model), "seed %u", seed);
        cr_assert_eq(expected.seen, count, "seed %u", seed);
    }
}

/* From so few that tids, pthreads and origins collide. */
static uint64_t small_number(void)
{
    return below(ORIGINS + 2);
}

static void add_any_event(struct sample *sample, uint64_t time_us)
{
    pb_limits limits = PB_INIT(LIMITS);
    limits.threads = (uint32_t)below(100);
    pb_failure failure = PB_INIT(FAILURE);
    failure.origin = (uint32_t)small_number();
    failure.limits = below(2) ? &limits : NULL;
    pb_origin origin = PB_INIT(ORIGIN);
    origin.id = (uint32_t)below(ORIGINS) + 1;
    origin.parent = (uint32_t)small_number();
    pb_stack_use use = PB_INIT(STACK_USE);
    use.origin = (uint32_t)small_number();
    use.resident_each_bytes = below(9999);
    use.deepest_bytes = below(9999);
    pb_loss loss = PB_INIT(LOSS);
    loss.dropped = below(9);
    pb_note note = PB_INIT(NOTE);
    note.text = (char *)any_name();
    uint64_t bits = ~any_number();
    ProtobufCBinaryData kept[ID_TABLES];
    for (size_t table = 0; table < ID_TABLES; table++)
        kept[table] = (ProtobufCBinaryData){1, (uint8_t *)&bits + ID_ORIGIN - table};
    pb_sweep sweep = PB_INIT(SWEEP);
    sweep.generation = sample->model->generation + 1;
    sweep.n_kept = ID_TABLES;
    sweep.kept = kept;
    const void *const bodies[] = {&limits, &failure, &origin, &use, &loss, &note, &sweep};
    sample_event(sample, bodies[below(COUNT_OF(bodies))], time_us);
}

/* Times mostly rise, in leaps of any size, and now and then step back. */
static void add_any_history(struct sample *sample, uint64_t length)
{
    for (uint64_t i = 0; i < length; i++) {
        uint64_t now_us = sample->model->now_us;
        uint64_t time_us =
            below(8) ? now_us + below(1U << below(25)) : now_us - below(now_us + 1) % 99;
        struct step step = any_step(small_number);
        step.time_us = time_us;
        if (below(10))
            sample_step(sample, step);
        else
            add_any_event(sample, time_us);
    }
}

Test(properties, a_checkpoint_and_what_follows_give_the_model_of_all_events)
{
    for (unsigned seed = 1; seed <= 4 * SEEDS; seed++) {
        srandom(seed);
        struct sample *sample = sample_begin(seed);
        add_any_history(sample, below(400));
        sample_rotate(sample, 1);
        add_any_history(sample, below(1U << below(9)));
        cr_assert_str_eq(summary_of_file(sample_save(sample, "t"), (struct trace_hooks){0}),
                         model_summary(sample->model), "seed %u", seed);
    }
}

Test(properties, a_checkpoint_makes_up_for_the_events_missed_before_it)
{
    for (unsigned seed = 1; seed <= 4 * SEEDS; seed++) {
        srandom(seed);
        struct sample *sample = sample_begin(seed);
        add_any_history(sample, below(400));
        FILE *joined = fopen(sample_save(sample, "t"), "a");
        add_any_history(sample, below(1U << below(9)));
        sample_rotate(sample, 1);
        add_any_history(sample, below(1U << below(9)));
        sample_flush(sample);
        fwrite(sample->bytes, 1, sample->size_bytes, joined);
        fclose(joined);
        cr_assert_str_eq(summary_of_file(scratch_path("t"), (struct trace_hooks){0}),
                         model_summary(sample->model), "seed %u", seed);
    }
}
