/* From the probes' records to the model. */
#include "record/intake.h"
#include "record/tickets.h"
#include "unit/record/rig.h"

#define RING_BYTES (64U << 10)

static struct journal journal;
static struct intake intake = {.journal = &journal};

static void begin(void)
{
    struct options options = rig_options("");
    cr_assert(tickets_init() && journal_reserve(&journal) &&
              (intake.ring = ring_create(RING_BYTES)));
    journal_open(&journal, &options, &(pb_process)PB_INIT(PROCESS));
}

TestSuite(intake, .init = begin);

static struct record_head head_of(uint32_t tid, uint64_t java_id)
{
    return (struct record_head){clock_now_ns(), java_id, tid};
}

/* Puts a record in the ring, with `name` at `name_at` if it has one, and drains it. */
static void take_named(enum record_type type, const void *record, size_t name_at, const char *name)
{
    char *room = ring_reserve(intake.ring, name_at + strlen(name) + 1, RING_BYTES);
    memcpy(mempcpy(room, record, name_at), name, strlen(name) + 1);
    ring_commit(room, (uint8_t)type);
    cr_assert(intake_drain(&intake));
}

#define TAKE(TYPE, type, ...)                                                                      \
    take_named(RECORD_##TYPE, &(struct record_##type){__VA_ARGS__}, sizeof(struct record_##type),  \
               "")
#define TAKE_NAMED(TYPE, type, text, ...)                                                          \
    take_named(RECORD_##TYPE, &(struct record_##type){__VA_ARGS__},                                \
               offsetof(struct record_##type, name), text)

static bool define_nothing(void *context, uint32_t ticket)
{
    return !context && ticket;
}

static uint32_t stack_ticket(uint64_t number)
{
    return tickets_add(ID_STACK, (XXH128_hash_t){number, number}, 0, define_nothing, NULL);
}

static const pb_thread *thread(uint32_t tid)
{
    cr_assert(model_thread(journal.model, tid), "no thread %u", tid);
    return &model_thread(journal.model, tid)->is;
}

/* Returns its origin. */
static const pb_origin *start_java(uint32_t tid, uint32_t parent_tid, uint32_t stack)
{
    TAKE(START, start, head_of(tid, 0), {.kind = KIND(JAVA), .java_stack = stack},
         .parent_tid = parent_tid);
    return &model_origin(journal.model, thread(tid)->origin)->is;
}

static void end(uint32_t tid)
{
    TAKE(END, end, .head = head_of(tid, 0));
}

Test(intake, an_origin_is_a_stack_and_the_origin_of_the_parent)
{
    const pb_origin *parent = start_java(1, 0, stack_ticket(1));
    const pb_origin *child = start_java(2, 1, stack_ticket(2));
    cr_assert_eq(child->parent, parent->id);
    cr_assert_neq(start_java(3, 0, stack_ticket(2)), child);
    end(1);
    cr_assert_eq(start_java(4, 1, stack_ticket(2)), child, "its parent has only just ended");
}

Test(intake, workers_that_replace_each_other_make_no_new_origins)
{
    start_java(1, 0, stack_ticket(1));
    for (uint32_t tid = 2; tid < 50; tid++)
        start_java(tid, tid - 1, stack_ticket(2 + tid % 2));
    cr_assert_eq(journal.model->origin_end, 4);
}

Test(intake, a_lost_stack_is_not_replaced_by_the_parents)
{
    start_java(1, 0, stack_ticket(1));
    uint32_t stale = stack_ticket(2);
    tickets_release(ID_STACK, stale);
    const pb_origin *origin = start_java(2, 1, stale);
    cr_assert(!origin->java_stack && !origin->parent && intake.unnamed == 1);
    cr_assert_eq(start_java(3, 1, 0), origin);
}

Test(intake, threads_whose_stacks_were_lost_are_not_called_the_jvms)
{
    for (uint32_t tid = 1; tid <= 50; tid++) {
        TAKE(START, start, head_of(tid, 0),
             .creation = {.kind = KIND(JAVA), .native_stack = stack_ticket(1)});
        TAKE_NAMED(BIND, bind, tid == 1 ? "Finalizer" : format("worker-%u", tid),
                   .head = head_of(tid, tid));
    }
    journal_tend(&journal, true);
    json_t *site = json_at(report_of(trace_path()), "sites.0");
    assert_contains(json_text_at(site, "label"), "worker-*");
    cr_assert_eq(json_int_at(site, "by_name"), 49);
}

Test(intake, a_java_id_finds_its_thread_until_that_ends)
{
    start_java(1, 0, 0);
    TAKE_NAMED(BIND, bind, "first", .head = head_of(1, 77));
    TAKE_NAMED(RENAME, rename, "second", .head = head_of(0, 77));
    TAKE_NAMED(RENAME, rename, "kernel", head_of(1, 0), .native = true);
    cr_assert_str_eq(thread(1)->name, "second");
    end(1);
    start_java(1, 0, 0);
    TAKE_NAMED(RENAME, rename, "late", .head = head_of(0, 77));
    cr_assert_str_empty(thread(1)->name);
}

Test(intake, a_stack_is_held_until_it_is_joined_whichever_comes_first)
{
    TAKE(JOIN, join, head_of(0, 0), .pthread = 10);
    for (uint32_t tid = 1; tid <= 2; tid++) {
        TAKE(START, start, head_of(tid, 0), .pthread = 10ULL * tid, .flags = THREAD_JOINABLE);
        end(tid);
    }
    cr_assert(!model_unjoined(journal.model, 10) && model_unjoined(journal.model, 20));
    TAKE(JOIN, join, head_of(0, 0), .pthread = 20);
    cr_assert_null(journal.model->threads);
}

Test(intake, a_thread_that_is_found_in_proc_just_after_its_end_stays_ended)
{
    start_java(1, 0, 0);
    end(1);
    TAKE(START, start, head_of(1, 0), .flags = THREAD_FOUND);
    cr_assert_eq(journal.model->live, 0);
}

Test(intake, only_the_latest_waiting_failure_is_left_for_the_writer_to_explain)
{
    TAKE(FAILURE, failure, head_of(1, 0), .waiting = true);
    TAKE(FAILURE, failure, head_of(2, 0), .waiting = true);
    TAKE(FAILURE, failure, head_of(3, 0), .waiting = false);
    cr_assert(journal.model->failures == 2 && intake.failure.head.tid == 2);
}

Test(intake, a_record_from_before_a_detach_is_dropped)
{
    TAKE(START, start, .head = {.time_ns = journal.start_ns - 1, .tid = 1});
    cr_assert_eq(journal.model->live, 0);
}
