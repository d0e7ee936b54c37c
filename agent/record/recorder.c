#include "record/recorder.h"

#include "core/base/saturating.h"
#include "record/futex.h"
#include "record/libc.h"
#include "record/libc_threads.h"
#include "record/writer.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>

#define RING_BYTES (4U << 20)
#define THREAD_STACK_BYTES (512U << 10)
/* Events wait this long for company, which leaves the writer 10 ms of the 50 it may take. */
#define BATCH_NS (40 * NS_PER_MS)
#define STOP_TIMEOUT_S 5

enum sleep {
    AWAKE,
    NAPPING, /* between batches: wake it only for something urgent */
    IDLE,    /* until the next sample: wake it for any record */
};

static struct {
    struct ring *ring;
    struct writer *writer;
    struct writer_signals signals;
    atomic_bool active, has_thread, stopping, urgent;
    atomic_flag busy; /* held to create the writer thread, or to do its work without it */
    pthread_t thread;
    _Atomic uint32_t sleep;
    _Atomic uint32_t syncs_asked, syncs_done, sync_abandoned;
} recorder;

RARE static void wake_writer(void)
{
    if (atomic_exchange(&recorder.sleep, AWAKE) != AWAKE)
        futex_wake(&recorder.sleep);
}

static void hurry_writer(void)
{
    atomic_store(&recorder.urgent, true);
    wake_writer();
}

/* The writer says how it sleeps and then looks for work; others add work and then look at how it
 * sleeps. All four steps are sequentially consistent, or a wake-up could be missed. */
static void writer_sleep(enum sleep how, uint64_t timeout_ns)
{
    atomic_store(&recorder.sleep, how);
    bool work = how == IDLE && (ring_used(recorder.ring) || recorder.signals.change_expected);
    if (!work && !recorder.urgent)
        futex_wait(&recorder.sleep, how, timeout_ns);
    atomic_store(&recorder.sleep, AWAKE);
}

/* False if a sync still waits for a record that another thread has yet to commit. */
static bool take_turn(void)
{
    atomic_store(&recorder.urgent, false);
    uint32_t asked = recorder.syncs_asked;
    bool drained = writer_turn(recorder.writer);
    if (asked == recorder.syncs_done)
        return true;
    if (drained) {
        atomic_store(&recorder.syncs_done, asked);
        futex_wake(&recorder.syncs_done);
    }
    return drained;
}

void recorder_announce_thread(const char *name, void *argument)
{
    prctl(PR_SET_NAME, name);
    struct record_start start = {
        .head = {.time_ns = clock_now_ns(), .tid = libc_own_tid()},
        .creation = {.kind = KIND(AGENT), .asked_bytes = THREAD_STACK_BYTES},
        .stack = libc_own_stack(),
        .pthread = pthread_self(),
        .parent_tid = (uint32_t)(uintptr_t)argument};
    recorder_put(RECORD_START, &start, sizeof start, URGENCY_VITAL);
}

static void *write_until_stopped(void *argument)
{
    while (!recorder.has_thread) /* its creator is learning how to find a stack */
        futex_wait(&recorder.sleep, AWAKE, NS_PER_MS);
    recorder_announce_thread("threadtrace", argument);
    while (!recorder.stopping) {
        uint64_t began_ns = clock_now_ns();
        bool busy = ring_used(recorder.ring) > 0;
        if (!take_turn()) {
            writer_sleep(NAPPING, NS_PER_MS);
            continue;
        }
        uint64_t due_ns = writer_due_ns(recorder.writer);
        busy |= ring_used(recorder.ring) > 0; /* what came during the turn is already waiting */
        if (!busy) {
            writer_sleep(IDLE, saturating_sub(due_ns, clock_now_ns()));
            began_ns = clock_now_ns();
        }
        if (busy || began_ns < due_ns)
            writer_sleep(NAPPING, saturating_sub(began_ns + BATCH_NS, clock_now_ns()));
    }
    writer_turn(recorder.writer);
    writer_close(recorder.writer);
    return NULL;
}

bool recorder_create_thread(pthread_t *thread, void *(*routine)(void *))
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES + libc_tls_use().total_bytes);
    /* It must take none of the JVM's signals, and outlive its own SIGPIPE and SIGXFSZ. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, &attributes, routine, (void *)(uintptr_t)libc_own_tid());
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return !error;
}

bool recorder_ensure_writer(void)
{
    if (!atomic_flag_test_and_set(&recorder.busy)) {
        if (!recorder.has_thread && recorder.active &&
            recorder_create_thread(&recorder.thread, write_until_stopped)) {
            libc_learn_layout(recorder.thread);
            recorder.has_thread = true;
        }
        atomic_flag_clear(&recorder.busy);
    }
    return recorder.has_thread;
}

bool recorder_join_thread(pthread_t thread, unsigned timeout_s)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += timeout_s;
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

static bool join_writer(void)
{
    if (recorder.has_thread && !recorder_join_thread(recorder.thread, STOP_TIMEOUT_S))
        return false;
    recorder.has_thread = false;
    return true;
}

static void leave_forked_child_alone(void)
{
    if (atomic_exchange(&recorder.active, false))
        writer_disown(recorder.writer);
}

static bool reserve_memory(void)
{
    if (recorder.writer)
        return true;
    if (!recorder.ring)
        recorder.ring = ring_create(RING_BYTES);
    if (recorder.ring)
        recorder.writer = writer_create(recorder.ring, &recorder.signals);
    return recorder.writer && libc_call_in_forked_child(leave_forked_child_alone);
}

bool recorder_start(const struct options *options, pb_process *process)
{
    if (!join_writer() || !reserve_memory())
        return false;
    writer_open(recorder.writer, options, process);
    recorder.stopping = false;
    recorder.active = true;
    return true;
}

bool recorder_stop(void)
{
    recorder.active = false;
    recorder.stopping = true;
    if (!recorder.has_thread)
        writer_close(recorder.writer);
    hurry_writer();
    return join_writer();
}

bool recorder_active(void)
{
    return atomic_load_explicit(&recorder.active, memory_order_acquire);
}

bool recorder_writing(void)
{
    return recorder.signals.writing;
}

void *recorder_reserve(size_t bytes, enum urgency urgency)
{
    static const uint32_t most_bytes[] = {[URGENCY_LOW] = RING_BYTES / 2,
                                          [URGENCY_NORMAL] = RING_BYTES - RING_BYTES / 16,
                                          [URGENCY_VITAL] = RING_BYTES};
    if (!recorder_active())
        return NULL;
    void *record = ring_reserve(recorder.ring, bytes, most_bytes[urgency]);
    if (!record && urgency != URGENCY_LOW)
        recorder_count_dropped();
    return record;
}

void recorder_commit(void *record, enum record_type type)
{
    ring_commit(record, (uint8_t)type);
    uint32_t sleep = recorder.sleep;
    if (sleep == IDLE)
        wake_writer();
    else if (sleep == NAPPING && ring_used(recorder.ring) > RING_BYTES / 16)
        hurry_writer();
}

bool recorder_put(enum record_type type, const void *record, size_t bytes, enum urgency urgency)
{
    void *room = recorder_reserve(bytes, urgency);
    if (room)
        recorder_commit(memcpy(room, record, bytes), type);
    return room != NULL;
}

bool recorder_put_event(const void *body)
{
    pb_event event = event_of(body, 0);
    uint8_t *room = recorder_reserve(threadtrace__event__get_packed_size(&event), URGENCY_VITAL);
    if (!room)
        return false;
    threadtrace__event__pack(&event, room);
    recorder_commit(room, RECORD_EVENT);
    return true;
}

void recorder_note(const char *text)
{
    pb_note note = PB_INIT(NOTE);
    note.text = (char *)text;
    recorder_put_event(&note);
}

void recorder_count_dropped(void)
{
    atomic_fetch_add_explicit(&recorder.signals.dropped, 1, memory_order_relaxed);
}

void recorder_count_unnamed(void)
{
    atomic_fetch_add_explicit(&recorder.signals.unnamed, 1, memory_order_relaxed);
}

static void work_without_writer(void)
{
    if (atomic_flag_test_and_set(&recorder.busy))
        return;
    if (!recorder.has_thread)
        take_turn();
    atomic_flag_clear(&recorder.busy);
}

bool recorder_sync(uint64_t timeout_ms)
{
    if (!recorder_active())
        return false;
    uint32_t ticket = atomic_fetch_add(&recorder.syncs_asked, 1) + 1;
    hurry_writer();
    if (!recorder.has_thread)
        work_without_writer();
    bool stuck = !counter_reached(recorder.syncs_done, recorder.sync_abandoned);
    if (counter_await(&recorder.syncs_done, ticket, stuck ? 0 : timeout_ms))
        return true;
    /* A short wait that runs out says nothing about the disk. */
    if (!stuck && timeout_ms >= SYNC_PATIENT_MS)
        recorder.sync_abandoned = ticket;
    return false;
}

void recorder_expect_change(void)
{
    recorder.signals.change_expected = true;
    if (recorder.sleep == IDLE)
        wake_writer();
}

void recorder_on_samples_due(void (*ask)(void))
{
    recorder.signals.ask_for_samples = ask;
}
