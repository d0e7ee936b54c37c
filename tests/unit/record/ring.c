#include "record/ring.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#define RING_BYTES 4096
#define WRITERS 8
#define RECORDS_EACH 20000

struct writer {
    struct ring *ring;
    pthread_t thread;
    uint8_t id;
};

struct tally {
    uint32_t next[WRITERS];
    size_t records, wrong;
};

static size_t size_of(uint32_t sequence)
{
    return sizeof sequence + sequence * 7 % 200;
}

static void put(struct ring *ring, uint8_t writer, uint32_t sequence)
{
    char *record;
    while (!(record = ring_reserve(ring, size_of(sequence), RING_BYTES)))
        sched_yield();
    memset(record, (int)sequence, size_of(sequence));
    memcpy(record, &sequence, sizeof sequence);
    ring_commit(record, writer);
}

static void *write_all(void *context)
{
    const struct writer *writer = context;
    for (uint32_t sequence = 0; sequence < RECORDS_EACH; sequence++)
        put(writer->ring, writer->id, sequence);
    return NULL;
}

static void check(void *context, uint8_t writer, void *record, size_t bytes)
{
    struct tally *tally = context;
    uint32_t expected = tally->next[writer]++;
    tally->records++;
    tally->wrong += bytes != size_of(expected) || memcmp(record, &expected, sizeof expected) != 0;
    for (size_t i = sizeof expected; i < bytes; i++)
        tally->wrong += ((uint8_t *)record)[i] != (uint8_t)expected;
}

Test(ring, many_writers_lose_and_mix_nothing)
{
    struct ring *ring = ring_create(RING_BYTES);
    struct writer writers[WRITERS];
    for (uint8_t id = 0; id < WRITERS; id++) {
        writers[id] = (struct writer){.ring = ring, .id = id};
        cr_assert_eq(pthread_create(&writers[id].thread, NULL, write_all, &writers[id]), 0);
    }
    struct tally tally = {0};
    while (tally.records < (size_t)WRITERS * RECORDS_EACH) {
        ring_drain(ring, check, &tally);
        sched_yield();
    }
    for (size_t id = 0; id < WRITERS; id++)
        pthread_join(writers[id].thread, NULL);
    cr_assert_eq(tally.wrong, 0);
    cr_assert_eq(ring_used(ring), 0);
    ring_destroy(ring);
}

Test(ring, keeps_room_for_those_allowed_more)
{
    struct ring *ring = ring_create(RING_BYTES);
    cr_assert(ring_reserve(ring, 2000, RING_BYTES / 2));
    cr_assert(!ring_reserve(ring, 100, RING_BYTES / 2));
    cr_assert(ring_reserve(ring, 100, RING_BYTES));
    cr_assert(!ring_reserve(ring, SIZE_MAX, RING_BYTES));
    ring_destroy(ring);
}

Test(ring, holds_back_what_follows_an_uncommitted_record_and_rewinds_when_empty)
{
    struct ring *ring = ring_create(RING_BYTES);
    struct tally tally = {0};
    void *first = ring_reserve(ring, size_of(0), RING_BYTES);
    put(ring, 0, 1);
    cr_assert(!ring_drain(ring, check, &tally));
    cr_assert_eq(tally.records, 0);
    ring_commit(first, 0);
    cr_assert(ring_drain(ring, check, &tally));
    cr_assert(tally.records == 2 && !tally.wrong);
    cr_assert_eq(ring_reserve(ring, 8, RING_BYTES), first);
    ring_destroy(ring);
}
