/* Which texts, frames, stacks and roles have an id, by a hash of their contents. Probes hold a
 * ticket: the id in its low 16 bits, and above them how often that id has been given up. So a
 * ticket that is held across a sweep is known to be stale, and never stands for something else.
 * Any thread may call, but for the last two functions, which are the writer's. Only tickets_add
 * takes a lock, which the writer never holds. */
#pragma once

#include "core/base/table.h"
#include "core/format/references.h"

#include <stdbool.h>

/* Texts and stacks vary in size, so a count alone would not bound the writer's memory. */
#define MAX_CONTENT_BYTES (8U << 20)

static inline uint32_t ticket_id(uint32_t ticket)
{
    return ticket & 0xffff;
}

/* Reserves the tables. */
bool tickets_init(void);

/* 0 if there is none. Like the next two, it spares the entry from the next sweep. */
uint32_t tickets_find(enum id_table table, XXH128_hash_t hash);
/* Calls `define`, which must not wait, before any other thread can find a new ticket. 0 if the
 * table is full or `define` fails. */
uint32_t tickets_add(enum id_table table, XXH128_hash_t hash, size_t content_bytes,
                     bool (*define)(void *context, uint32_t ticket), void *context);
/* False if the ticket is 0 or stale. */
bool tickets_use(enum id_table table, uint32_t ticket);

uint32_t tickets_count(enum id_table table);
size_t tickets_content_bytes(void);

/* Sets the function that tickets_use_roots calls. */
void tickets_set_roots(void (*use_roots)(void));
void tickets_use_roots(void);

/* Makes a good ticket stale, as its definition could not be recorded. */
void tickets_release(enum id_table table, uint32_t ticket);
/* Gives up the id, unless it is `needed` or was used since the last call. True if it stays. */
bool tickets_sweep(enum id_table table, uint32_t id, bool needed);
