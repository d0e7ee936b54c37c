#include "record/ring.h"

#include "core/base/arena.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#define COMMITTED 0x100U
#define PADDING 0x200U /* fills the end of the ring when a record does not fit there */
#define FREE_IN_STEPS_OF (64U << 10)

struct header {
    _Atomic uint32_t state; /* 0 until committed; then COMMITTED and the type, or PADDING */
    uint32_t bytes;
};

struct ring {
    /* The head in the low half and the tail in the high half. They share a word so that the
     * reader can rewind both at once, and so that its value says all there is to know. */
    _Atomic uint64_t ends;
    uint32_t bytes;
    _Alignas(64) uint32_t drain_at;
    uint32_t drain_end;
    _Alignas(64) unsigned char data[];
};

static uint64_t ends_of(uint32_t head, uint32_t tail)
{
    return (uint64_t)tail << 32 | head;
}

static uint32_t span_of(size_t bytes)
{
    return (uint32_t)(sizeof(struct header) + ((bytes + 7) & ~(size_t)7));
}

static struct header *header_at(struct ring *ring, uint32_t position)
{
    return (struct header *)(ring->data + (position & (ring->bytes - 1)));
}

struct ring *ring_create(uint32_t bytes)
{
    struct ring *ring = pages_reserve(sizeof *ring + bytes);
    if (ring)
        ring->bytes = bytes;
    return ring;
}

void ring_destroy(struct ring *ring)
{
    if (ring)
        munmap(ring, sizeof *ring + ring->bytes);
}

void *ring_reserve(struct ring *ring, size_t bytes, uint32_t most_bytes)
{
    if (bytes > most_bytes)
        return NULL;
    const uint32_t span = span_of(bytes);
    uint64_t ends = atomic_load_explicit(&ring->ends, memory_order_relaxed);
    uint32_t head;
    uint32_t tail;
    uint32_t gap;
    /* The exchange pairs with the one in release(): without it a writer could fill bytes that
     * the reader is still clearing. */
    do {
        head = (uint32_t)ends;
        tail = (uint32_t)(ends >> 32);
        uint32_t to_end = ring->bytes - (head & (ring->bytes - 1));
        gap = span > to_end ? to_end : 0;
        if (head - tail + gap + span > most_bytes)
            return NULL;
    } while (!atomic_compare_exchange_weak(&ring->ends, &ends, ends_of(head + gap + span, tail)));

    if (gap) {
        struct header *padding = header_at(ring, head);
        padding->bytes = gap - (uint32_t)sizeof *padding;
        atomic_store_explicit(&padding->state, PADDING, memory_order_release);
    }
    struct header *header = header_at(ring, head + gap);
    header->bytes = (uint32_t)bytes;
    return header + 1;
}

void ring_commit(void *record, uint8_t type)
{
    /* Pairs with the load in visit_at(), which would otherwise see a half-written record. */
    atomic_store_explicit(&((struct header *)record - 1)->state, COMMITTED | type,
                          memory_order_release);
}

uint32_t ring_used(const struct ring *ring)
{
    uint64_t ends = atomic_load(&ring->ends);
    return (uint32_t)ends - (uint32_t)(ends >> 32);
}

/* The span of the record at `position`, or 0 if it is not committed. */
static uint32_t visit_at(struct ring *ring, uint32_t position, ring_visitor *visit, void *context)
{
    struct header *header = header_at(ring, position);
    uint32_t state = atomic_load_explicit(&header->state, memory_order_acquire);
    if (state & COMMITTED)
        visit(context, (uint8_t)state, header + 1, header->bytes);
    return state ? span_of(header->bytes) : 0;
}

static void release(struct ring *ring, uint32_t tail)
{
    uint64_t ends = atomic_load_explicit(&ring->ends, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(
        &ring->ends, &ends, (uint32_t)ends == tail ? 0 : ends_of((uint32_t)ends, tail))) {
    }
}

bool ring_drain(struct ring *ring, ring_visitor *visit, void *context)
{
    uint64_t ends = atomic_load(&ring->ends);
    uint32_t tail = (uint32_t)(ends >> 32);
    ring->drain_at = tail;
    ring->drain_end = (uint32_t)ends;
    while (ring->drain_at != ring->drain_end) {
        uint32_t span = visit_at(ring, ring->drain_at, visit, context);
        if (!span)
            break;
        memset(header_at(ring, ring->drain_at), 0, span);
        ring->drain_at += span;
        if (ring->drain_at - tail >= FREE_IN_STEPS_OF) {
            tail = ring->drain_at;
            release(ring, tail);
        }
    }
    if (ring->drain_at != tail)
        release(ring, ring->drain_at);
    return ring->drain_at == ring->drain_end;
}

void ring_look_ahead(struct ring *ring, ring_visitor *visit, void *context)
{
    uint32_t span = 1;
    for (uint32_t at = ring->drain_at; at != ring->drain_end && span; at += span)
        span = visit_at(ring, at, visit, context);
}
