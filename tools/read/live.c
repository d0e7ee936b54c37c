#include "read/live.h"

#include "cli/message.h"
#include "core/base/clock.h"
#include "core/limits/limits.h"
#include "core/model/kinds.h"
#include "core/sites/names.h"
#include "read/live_stacks.h"
#include "read/live_watch.h"
#include "read/trace.h"

#include <sys/param.h>
#include <unistd.h>

/* Of each pattern's stacks the first so many are measured, and then one in so many. */
#define STACKS_SAMPLED 16

/* The threads whose names have one pattern. Stack memory is kept by origin, so each gets one. */
struct family {
    struct pattern pattern;
    uint32_t origin;
    uint64_t threads, measured, resident_bytes, deepest_bytes;
    UT_hash_handle hh;
};

struct live {
    const struct target *target;
    struct model *model;
    struct watch watch;
    struct live_stacks *stacks;
    struct family *families;
    struct step *steps;
    size_t step_count;
    uint64_t stacks_found, stacks_guessed;
};

static void apply(struct live *live, const void *message, uint64_t time_us)
{
    pb_event event = event_of(message, time_us);
    model_apply(live->model, &event);
}

static void add_note(struct live *live, const char *text)
{
    pb_note note = PB_INIT(NOTE);
    note.text = (char *)text;
    apply(live, &note, 0);
}

static void describe_process(struct live *live)
{
    char host[HOST_NAME_MAX + 1] = "", program[sizeof live->target->name], libjvm[PATH_MAX] = "";
    gethostname(host, sizeof host - 1);
    memcpy(program, live->target->name, sizeof program);
    target_mapping(live->target, "/libjvm.so", libjvm);
    pb_process process = PB_INIT(PROCESS);
    process.start_unix_us = clock_us(CLOCK_REALTIME) - live->watch.now_us;
    process.pid = (uint32_t)live->target->pid;
    process.uid = live->target->uid;
    process.cpus = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    process.host = host;
    process.program = program;
    process.libjvm = libjvm;
    apply(live, &process, 0);
    pb_source source = PB_INIT(SOURCE);
    source.type = SOURCE(PROC);
    source.snapshots = live->watch.listings;
    source.has_ages = true;
    apply(live, &source, 0);
}

static struct family *family_of(struct live *live, const char *name, uint32_t kind)
{
    struct arena *arena = live->model->arena;
    struct pattern pattern = name_pattern(name);
    struct family *family;
    HASH_FIND_STR(live->families, pattern.text, family);
    if (family)
        return family;
    family = allocated(arena_alloc(arena, sizeof *family));
    family->pattern = pattern;
    HASH_ADD_STR(live->families, pattern.text, family);
    pb_origin origin = PB_INIT(ORIGIN);
    origin.id = family->origin = HASH_COUNT(live->families);
    origin.kind = kind;
    apply(live, &origin, 0);
    return family;
}

static void measure_stack(struct live *live, struct family *family, struct step *start)
{
    struct stack_range range;
    bool found = live_stacks_find(live->stacks, (uint32_t)start->tid, &range);
    ++*(found ? &live->stacks_found : &live->stacks_guessed);
    if (found && !range.is_java && start->kind == KIND(JAVA))
        start->kind = KIND(NATIVE);
    start->stack_bytes = range.bytes;
    struct stack_pages pages;
    bool sampled = family->threads < STACKS_SAMPLED || family->threads % STACKS_SAMPLED == 0;
    family->threads++;
    if (!sampled || !live_stacks_measure(live->stacks, &range, &pages))
        return;
    family->measured++;
    family->resident_bytes += pages.resident_bytes;
    family->deepest_bytes = MAX(family->deepest_bytes, pages.deepest_bytes);
}

static void add_steps(struct live *live, const struct sighting *sighting)
{
    bool first = sighting->tid == (uint32_t)live->target->pid;
    uint32_t kind = first ? KIND(PRIMORDIAL) : jvm_thread_kind(sighting->name, KIND(JAVA));
    struct family *family = family_of(live, first ? "" : sighting->name, kind);
    struct step *start = &live->steps[live->step_count++];
    *start = (struct step){
        .type = STEP(START),
        .time_us = sighting->start_us,
        .tid = sighting->tid,
        .kind = kind,
        .flags = THREAD_FOUND,
        .origin = family->origin,
        .name = sighting->name,
    };
    if (sighting->seen_us == live->watch.now_us)
        measure_stack(live, family, start);
    else
        live->steps[live->step_count++] = (struct step){
            .type = STEP(END), .time_us = sighting->seen_us + 1, .tid = sighting->tid};
}

static int earlier_first(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    if (a->time_us != b->time_us)
        return a->time_us < b->time_us ? -1 : 1;
    return (a->tid > b->tid) - (a->tid < b->tid);
}

static void add_threads(struct live *live)
{
    size_t most_steps = 2 * (size_t)HASH_COUNT(live->watch.sightings);
    live->steps = allocated(arena_alloc(live->model->arena, most_steps * sizeof *live->steps));
    live->stacks = live_stacks_open(live->model->arena, live->target->proc);
    for (const struct sighting *each = live->watch.sightings; each; each = each->hh.next)
        add_steps(live, each);
    live_stacks_close(live->stacks);

    qsort(live->steps, live->step_count, sizeof *live->steps, earlier_first);
    for (struct step *step = live->steps; step < live->steps + live->step_count; step++) {
        model_step(live->model, step);
        if (step->type == STEP(START)) {
            step->type = STEP(RENAME);
            model_step(live->model, step);
        }
    }
}

static void add_stack_use(struct live *live)
{
    for (const struct family *family = live->families; family; family = family->hh.next) {
        pb_stack_use use = PB_INIT(STACK_USE);
        use.origin = family->origin;
        use.resident_each_bytes = family->resident_bytes / MAX(family->measured, 1);
        use.deepest_bytes = family->deepest_bytes;
        apply(live, &use, live->watch.now_us);
    }
}

static void add_notes(struct live *live, const pb_limits *limits)
{
    add_note(live, "/proc has no Java stacks, and only 15 bytes of a name. While the JVM has room "
                   "for a few more threads, 'threadtrace attach' finds the line that starts them.");
    if (live->stacks_guessed > live->stacks_found)
        add_note(live, "Stacks were matched to threads by their order, so stack memory by name is "
                       "a guess. Root can match them exactly.");
    if (limits->cgroups_hidden && limits->cgroup_refused >= REFUSED(EARLIER))
        add_note(live, "A cgroup has refused tasks to this container, and the limits above it "
                       "cannot be seen from here. Run 'threadtrace inspect' on the host.");
    else if (limits->cgroups_hidden)
        add_note(live, "The limits above this container, such as its pod's, can be seen only by "
                       "'threadtrace inspect' on the host.");
}

struct model *live_model(const struct target *target, uint64_t interval_us)
{
    struct model *model = allocated(model_create(MODEL_BYTES));
    struct live live = {target, model, .watch = {.arena = model->arena, .process = target->proc}};
    struct limits_reader *reader = allocated(limits_open(model->arena, "", target->pid));
    limits_read(reader, LIMITS_QUICK); /* so that the next reading shows what has risen */
    bool alive = watch_threads(&live.watch, interval_us);
    const pb_limits *limits = limits_read(reader, LIMITS_FULL);
    if (!alive || !limits->resident_bytes) {
        model_destroy(model);
        return NULL;
    }
    model->fate = FATE_RUNNING;
    describe_process(&live);
    add_threads(&live);
    add_stack_use(&live);
    apply(&live, limits, live.watch.now_us);
    add_notes(&live, limits);
    return model;
}
