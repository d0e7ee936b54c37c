/* A queue of variable-length records from any number of writers to one reader. A writer takes no
 * lock and never waits. The ring rewinds whenever it is empty, so only a backlog touches more
 * than its first pages. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring;

/* `bytes` is a power of two. */
struct ring *ring_create(uint32_t bytes);
void ring_destroy(struct ring *ring);

/* Zeroed room for a record, aligned to 8 bytes, or NULL if the ring would then hold more than
 * `most_bytes`. Until it is committed, the reader gets neither it nor any later record. */
void *ring_reserve(struct ring *ring, size_t bytes, uint32_t most_bytes);
void ring_commit(void *record, uint8_t type);
/* Bytes reserved and not yet drained. */
uint32_t ring_used(const struct ring *ring);

typedef void ring_visitor(void *context, uint8_t type, void *record, size_t bytes);

/* Visits and frees the records that were there at the call, in order of reservation. False if it
 * had to stop at one that is not committed yet. */
bool ring_drain(struct ring *ring, ring_visitor *visit, void *context);
/* From inside a drain, visits the current record and the rest of that drain's, freeing none. */
void ring_look_ahead(struct ring *ring, ring_visitor *visit, void *context);
