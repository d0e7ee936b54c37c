/* The peaks of random traces, against a record of every state that the model went through. */
#include "render/peaks.h"

#include "support/harness.h"
#include "unit/tools/sample.h"

#define STEPS 20000
#define ORIGINS 5
#define TIDS 300

struct state {
    uint64_t time_us;
    uint32_t live, by_origin[ORIGINS];
};

static struct peaks peaks;
static struct state states[STEPS + 1];

static void tell(struct model *model, const void *body, uint64_t time_us)
{
    pb_event event = event_of(body, time_us);
    peaks_see_event(&peaks, model, &event);
    model_apply(model, &event);
}

static void take(struct model *model, struct step step)
{
    peaks_see_step(&peaks, model, &step);
    model_step(model, &step);
}

static struct model *model_with_origins(void)
{
    struct model *model = model_create(16U << 20);
    pb_origin origin = PB_INIT(ORIGIN);
    for (origin.id = 1; origin.id < ORIGINS; origin.id++)
        tell(model, &origin, 0);
    return model;
}

/* The first of the fullest states that held at some time from `from_us` until before `to_us`. */
static const struct state *fullest(uint64_t from_us, uint64_t to_us)
{
    const struct state *best = states;
    for (const struct state *each = states; each <= states + STEPS && each->time_us < to_us; each++)
        if (each->time_us < from_us || each->live > best->live)
            best = each;
    return best;
}

Test(peaks, each_is_the_fullest_moment_of_its_interval_and_no_failure_is_lost)
{
    struct model *model = model_with_origins();
    unsigned short seed[3] = {1, 2, 3};
    uint64_t time_us = 0;
    for (size_t i = 1; i <= STEPS; i++) {
        time_us += 1 + (uint64_t)nrand48(seed) % (i % 1000 ? 3000 : 60 * SECOND_US);
        take(model, (struct step){.type = nrand48(seed) % 2 ? STEP(START) : STEP(END),
                                  .time_us = time_us,
                                  .tid = 1 + (uint64_t)nrand48(seed) % TIDS,
                                  .origin = (uint64_t)nrand48(seed) % ORIGINS});
        if (i % 100 == 0)
            tell(model, &(pb_failure)PB_INIT(FAILURE), time_us);
        states[i] = (struct state){.time_us = time_us, .live = model->live};
        for (uint32_t id = 0; id < ORIGINS; id++)
            states[i].by_origin[id] = model->origins[id]->live;
    }
    peaks_finish(&peaks, model);
    cr_assert_gt(peaks.count, MAX_PEAKS / 2);
    uint64_t failures = 0;
    for (size_t i = 0; i < peaks.count; i++) {
        const struct state *expected = fullest(i * peaks.interval_us, (i + 1) * peaks.interval_us);
        cr_assert_eq(peaks.all[i].live, expected->live, "interval %zu", i);
        cr_assert_arr_eq(peaks.all[i].live_by_origin, expected->by_origin,
                         sizeof expected->by_origin, "interval %zu", i);
        failures += peaks.all[i].failures.count;
    }
    cr_assert_eq(failures, STEPS / 100);
}

Test(peaks, the_past_of_an_origin_that_was_given_up_is_not_that_of_its_successor)
{
    struct model *model = model_with_origins();
    take(model, (struct step){.type = STEP(START), .time_us = 10, .tid = 7, .origin = 2});
    take(model, (struct step){.type = STEP(END), .time_us = 20, .tid = 7});
    pb_sweep sweep = PB_INIT(SWEEP);
    sweep.generation = 1;
    tell(model, &sweep, SECOND_US);
    pb_origin successor = PB_INIT(ORIGIN);
    successor.id = 2;
    tell(model, &successor, SECOND_US);
    peaks_finish(&peaks, model);
    cr_assert_eq(peaks.all[0].live_by_origin[0], 1);
    cr_assert_eq(peaks.all[0].live_by_origin[2], 0);
}
