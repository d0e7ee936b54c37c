#include "probes/slot.h"

#include "core/base/arena.h"
#include "core/limits/tasks.h"
#include "probes/java/preview.h"
#include "record/glibc.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MAX_SLOTS 100000
#define SHORT_LIFE_NS (250 * NS_PER_US)

HOT_DATA static struct {
    struct slot *all; /* from 1 */
    /* Not __thread: a loaded library's are allocated at first use, and glibc aborts if it cannot.
     */
    pthread_key_t key;
    _Alignas(64) _Atomic uint32_t used; /* off the line that every thread reads */
    /* The first free slot in the low half. The high half counts changes, or a slot taken and
     * given back between a load and an exchange would go unnoticed. */
    _Atomic uint64_t free;
} slots;

static uint64_t changed(uint64_t free, uint32_t first)
{
    return ((free >> 32) + 1) << 32 | first;
}

struct slot *slot_take(void)
{
    uint64_t free = slots.free;
    while ((uint32_t)free) {
        struct slot *slot = &slots.all[(uint32_t)free];
        if (atomic_compare_exchange_weak(&slots.free, &free, changed(free, slot->next_free)))
            return memset(slot, 0, offsetof(struct slot, next_free));
    }
    uint32_t used = slots.used;
    while (used < MAX_SLOTS)
        if (atomic_compare_exchange_weak(&slots.used, &used, used + 1))
            return &slots.all[used + 1];
    return NULL;
}

void slot_give_back(struct slot *slot)
{
    preview_drop(slot);
    uint64_t free = slots.free;
    do {
        atomic_store_explicit(&slot->next_free, (uint32_t)free, memory_order_relaxed);
    } while (!atomic_compare_exchange_weak(&slots.free, &free,
                                           changed(free, (uint32_t)(slot - slots.all))));
}

/* The writer reads a native thread's name a moment after it starts, which a short life outruns. */
RARE static void record_native_name(const struct record_head *head)
{
    struct record_rename *rename = recorder_reserve(sizeof *rename + TASK_NAME_BYTES, URGENCY_LOW);
    if (!rename)
        return;
    rename->head = *head;
    rename->native = true;
    prctl(PR_GET_NAME, rename->name);
    utf8_repair(rename->name);
    recorder_commit(rename, RECORD_RENAME);
}

/* Reading the clock has the scheduler reconsider, which can cost two more context switches: as much
 * as all else that the agent does. A very short life is counted as all CPU instead. */
static uint64_t own_cpu_ns(const struct slot *slot, uint64_t now_ns)
{
    uint64_t lifetime_ns = now_ns - slot->start.head.time_ns;
    bool whole_life_seen = !(slot->start.flags & THREAD_FOUND);
    return whole_life_seen && lifetime_ns < SHORT_LIFE_NS ? lifetime_ns
                                                          : clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

void slot_record_end(struct slot *slot)
{
    if (slot->ended || !recorder_active())
        return;
    slot->ended = true;
    struct record_end end = {.head = {.time_ns = clock_now_ns(), .tid = slot->start.head.tid}};
    end.cpu_ns = own_cpu_ns(slot, end.head.time_ns);
    if (slot->start.creation.kind != KIND(JAVA))
        record_native_name(&end.head);
    recorder_put(RECORD_END, &end, sizeof end, URGENCY_NORMAL);
}

HOT static void leave(void *slot)
{
    slot_record_end(slot);
    slot_give_back(slot);
}

bool slots_init(void)
{
    if (slots.all)
        return true;
    if (pthread_key_create(&slots.key, leave) != 0)
        return false;
    slots.all = pages_reserve((MAX_SLOTS + 1) * sizeof(struct slot));
    return slots.all != NULL;
}

void slot_enter(struct slot *slot)
{
    struct record_start *start = &slot->start;
    uint64_t now_ns = clock_now_ns();
    start->latency_ns = start->head.time_ns ? now_ns - start->head.time_ns : 0;
    start->head = (struct record_head){.time_ns = now_ns, .tid = glibc_own_tid()};
    start->pthread = pthread_self();
    start->stack = glibc_own_stack();
    recorder_put(RECORD_START, start, sizeof *start, URGENCY_NORMAL);
    if (pthread_setspecific(slots.key, slot) != 0)
        slot_give_back(slot); /* the writer will notice when the thread is gone */
}

struct slot *slot_current(void)
{
    return pthread_getspecific(slots.key);
}

RARE static struct slot *adopt(uint32_t kind, uint32_t flags, uint32_t parent_tid)
{
    struct slot *slot = slot_take();
    if (!slot)
        return NULL;
    slot->start.creation.kind = kind;
    slot->start.flags = THREAD_FOUND | flags;
    slot->start.parent_tid = parent_tid;
    slot_enter(slot);
    return slot_current();
}

struct slot *slot_of_traced_thread(void)
{
    if (!recorder_active())
        return NULL;
    struct slot *slot = slot_current();
    return slot ? slot : adopt(KIND(NATIVE), 0, 0);
}

void slot_adopt_main(void)
{
    uint32_t pid = (uint32_t)getpid();
    adopt(KIND(MAIN), THREAD_OLDER, glibc_own_tid() == pid ? 0 : pid);
}

bool slot_has_stack(const struct slot *slot, size_t bytes)
{
    const struct stack_range *stack = &slot->start.stack;
    uint64_t left = (uintptr_t)__builtin_frame_address(0) - stack->address;
    /* Outside the range it is on a stack of the program's own making, of any size. */
    return !stack->bytes || (left >= bytes && left <= stack->bytes);
}
