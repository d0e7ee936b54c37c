#include "record/census.h"

#include "core/base/descriptor.h"
#include "core/limits/tasks.h"
#include "record/libc_threads.h"

#define SELF "/proc/self"
#define MAX_LISTED_TASKS (1U << 18)
/* With more live threads than this, each look at the stacks measures a different share. */
#define MAX_MEASURED_STACKS 2048

struct listing {
    uint32_t *tids;
    size_t count, capacity;
    bool has_self;
};

static void list_task(void *context, uint32_t tid)
{
    struct listing *listing = context;
    listing->has_self |= tid == libc_own_tid();
    if (listing->count < listing->capacity)
        listing->tids[listing->count++] = tid;
}

/* A thread's CPU clock, in the kernel's encoding. It reads 0 once the thread is gone. */
static uint64_t cpu_ns_of(uint32_t tid)
{
    return clock_read_ns((clockid_t)(~tid << 3 | 6));
}

static void add_found(struct intake *intake, const struct listing *listing, uint32_t flags)
{
    const struct model *model = intake->journal->model;
    struct libc_finder finder = {.memory = memory_open(), .scratch = intake->journal->scratch};
    for (size_t i = 0; i < listing->count; i++) {
        uint32_t tid = listing->tids[i];
        if (model_thread(model, tid) || !cpu_ns_of(tid))
            continue;
        struct record_start start = {
            .head = {.time_ns = flags & THREAD_OLDER ? 0 : clock_now_ns(), .tid = tid},
            .creation.kind = tid == model->process->pid ? KIND(PRIMORDIAL) : KIND(NATIVE),
            .pthread = libc_find_pthread(&finder, tid),
            .flags = THREAD_FOUND | flags};
        start.stack = libc_find_stack(&finder, start.pthread);
        intake_start(intake, &start);
    }
    map_clear(&finder.pthreads_by_tid, finder.scratch);
    descriptor_close(finder.memory);
}

/* A listing can skip a task while others end, so each thread is asked for by itself. */
static void end_vanished(struct intake *intake)
{
    struct journal *journal = intake->journal;
    uint32_t *gone = arena_alloc(journal->scratch, journal->model->live * sizeof *gone);
    size_t count = 0;
    model_for_each_thread (journal->model, thread)
        if (gone && !thread->is.ended && !cpu_ns_of(thread->is.tid))
            gone[count++] = thread->is.tid;
    /* A thread that reports its own end has done so by now. */
    if (!count || !intake_drain(intake))
        return;
    for (size_t i = 0; i < count; i++) {
        const struct thread *thread = model_thread(journal->model, gone[i]);
        if (thread && !cpu_ns_of(gone[i]))
            intake_end(intake, thread, journal_now_us(journal), thread->is.cpu_us);
    }
}

void census_end_absent(struct intake *intake)
{
    struct journal *journal = intake->journal;
    if (!intake->roll_call_over)
        return;
    for (const struct thread *thread = journal->model->threads, *next; thread; thread = next) {
        next = thread->next;
        if (!thread->is.bound || !map_get(&intake->absent, thread->is.java_id))
            continue;
        uint64_t cpu_us = cpu_ns_of(thread->is.tid) / NS_PER_US;
        intake_end(intake, thread, journal_now_us(journal), cpu_us ? cpu_us : thread->is.cpu_us);
    }
}

/* The folder has a link for each task, which is the one count that costs the same for any number.
 */
static size_t count_tasks(void)
{
    struct stat status;
    return stat(SELF "/task", &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

void census_reconcile(struct intake *intake, uint32_t flags, size_t slack)
{
    struct journal *journal = intake->journal;
    /* While threads come and go the two counts differ for a moment, but not every time. */
    size_t tasks = 0;
    for (int tries = 0; tries < 3; tries++) {
        intake_drain(intake);
        tasks = count_tasks();
        if (tasks + slack >= journal->model->live && tasks <= journal->model->live + slack)
            return;
    }
    struct listing listing = {.capacity = tasks < MAX_LISTED_TASKS ? tasks + 1024 : 0};
    listing.tids = arena_alloc(journal->scratch, listing.capacity * sizeof *listing.tids);
    /* A /proc from another pid namespace lists other numbers for our threads. */
    if (listing.tids && tasks_each(SELF, list_task, &listing) == 0 && listing.has_self &&
        intake_drain(intake))
        add_found(intake, &listing, flags);
    if (journal->model->live > count_tasks())
        end_vanished(intake);
}

void census_names(struct intake *intake, uint64_t since_us)
{
    struct journal *journal = intake->journal;
    const struct thread *first = journal->model->threads;
    for (const struct thread *thread = first ? first->prev : NULL;
         thread && thread->is.start_us >= since_us;
         thread = thread == first ? NULL : thread->prev) {
        char name[TASK_NAME_BYTES];
        if (!thread->is.ended && !thread->is.java_id && thread->is.kind != KIND(JAVA) &&
            task_name(SELF, thread->is.tid, name))
            intake_native_name(intake, thread, name, journal_now_us(journal));
    }
}

struct stack_sum {
    uint64_t seen, measured, resident_bytes, deepest_bytes;
};

static void measure_stacks(const struct model *model, int pagemap, struct stack_sum *sums)
{
    uint64_t stride = model->live / MAX_MEASURED_STACKS + 1;
    model_for_each_thread (model, thread) {
        const pb_thread *is = &thread->is;
        if ((is->ended && !is->unjoined) || !is->stack_address || is->kind == KIND(PRIMORDIAL))
            continue;
        struct stack_sum *sum = &sums[is->origin];
        struct stack_pages pages;
        if ((sum->seen++ && (sum->seen + model->now_us) % stride) ||
            !stack_pages_read(pagemap, is->stack_address, is->stack_bytes, &pages))
            continue;
        sum->measured++;
        sum->resident_bytes += pages.resident_bytes;
        if (pages.deepest_bytes > sum->deepest_bytes)
            sum->deepest_bytes = pages.deepest_bytes;
    }
}

void census_stacks(struct journal *journal)
{
    const struct model *model = journal->model;
    struct stack_sum *sums = arena_alloc(journal->scratch, model->origin_end * sizeof *sums);
    int pagemap = sums ? descriptor_open(SELF "/pagemap", O_RDONLY) : -1;
    if (pagemap < 0)
        return;
    measure_stacks(model, pagemap, sums);
    descriptor_close(pagemap);
    for (uint32_t id = 0; id < model->origin_end; id++) {
        if (!sums[id].measured)
            continue;
        pb_stack_use use = PB_INIT(STACK_USE);
        use.origin = id;
        use.resident_each_bytes = sums[id].resident_bytes / sums[id].measured;
        use.deepest_bytes = sums[id].deepest_bytes;
        const pb_totals *known = &model_origin(model, id)->totals;
        if (use.resident_each_bytes != known->resident_each_bytes ||
            use.deepest_bytes > known->deepest_bytes)
            journal_event(journal, &use, journal_now_us(journal));
    }
    arena_free(journal->scratch, sums);
}

void census_cpu(struct journal *journal)
{
    struct step step = {.type = STEP(CPU), .time_us = journal_now_us(journal)};
    model_for_each_thread (journal->model, thread) {
        step.tid = thread->is.tid;
        step.cpu_us = thread->is.ended ? 0 : cpu_ns_of(thread->is.tid) / NS_PER_US;
        if (step.cpu_us > thread->is.cpu_us)
            journal_step(journal, &step);
    }
}
