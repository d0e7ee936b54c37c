#include "record/tickets.h"

#include "record/hot.h"

#include <pthread.h>
#include <stdatomic.h>

#define BUCKETS 4096
#define IDS 0x10000U
/* An entry's state has these bits, and the top half of its ticket. */
#define TAKEN 1U
#define USED 2U

_Static_assert(MAX_TEXTS <= IDS, "an id fits in a ticket");
_Static_assert(MAX_FRAMES <= IDS, "an id fits in a ticket");

/* The writer keeps the contents. Here 128 bits of hash stand for them. An entry that was given up
 * stays in its bucket until it is taken again, so that the writer needs no lock. */
struct entry {
    _Atomic uint64_t low, high;
    _Atomic uint32_t state;
    _Atomic uint16_t next, content_bytes;
};

static struct table {
    struct entry *entries; /* by id */
    _Atomic uint32_t count;
    uint32_t last_id;
    _Atomic uint16_t buckets[BUCKETS];
} tables[ID_ORIGIN];

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static _Atomic size_t all_content_bytes;
static void (*_Atomic roots)(void);

bool tickets_init(void)
{
    for (enum id_table table = 0; table < ID_ORIGIN; table++) {
        if (!tables[table].entries)
            tables[table].entries = pages_reserve(id_limits[table] * sizeof(struct entry));
        if (!tables[table].entries)
            return false;
    }
    return true;
}

static uint32_t top_half(uint32_t word)
{
    return word & ~(IDS - 1);
}

/* Its exchange competes with the one in give_up(): either the sweep sees the use, or the user sees
 * that the ticket is stale. */
bool tickets_use(enum id_table table, uint32_t ticket)
{
    if (!ticket_id(ticket) || ticket_id(ticket) >= id_limits[table])
        return false;
    struct entry *entry = &tables[table].entries[ticket_id(ticket)];
    const uint32_t unused = top_half(ticket) | TAKEN;
    uint32_t state = entry->state;
    return (state == unused &&
            atomic_compare_exchange_strong(&entry->state, &state, unused | USED)) ||
           state == (unused | USED);
}

/* It may follow an entry into another bucket and miss what is there; tickets_add looks again. The
 * state is read before the hash, so a ticket that is still good afterwards belongs to that hash. */
uint32_t tickets_find(enum id_table table, XXH128_hash_t hash)
{
    const struct entry *entries = tables[table].entries;
    for (uint32_t id = tables[table].buckets[hash.low64 % BUCKETS]; id; id = entries[id].next) {
        uint32_t state = entries[id].state;
        if (state & TAKEN && entries[id].low == hash.low64 && entries[id].high == hash.high64 &&
            tickets_use(table, top_half(state) | id))
            return top_half(state) | id;
    }
    return 0;
}

/* False if the entry is no longer in that state. */
static bool give_up(struct table *table, struct entry *entry, uint32_t state)
{
    size_t content_bytes = entry->content_bytes;
    if (!atomic_compare_exchange_strong(&entry->state, &state, top_half(state) + IDS))
        return false;
    table->count--;
    all_content_bytes -= content_bytes;
    return true;
}

void tickets_release(enum id_table table, uint32_t ticket)
{
    while (tickets_use(table, ticket))
        give_up(&tables[table], &tables[table].entries[ticket_id(ticket)],
                top_half(ticket) | TAKEN | USED);
}

bool tickets_sweep(enum id_table table, uint32_t id, bool needed)
{
    struct entry *entry = &tables[table].entries[id];
    uint32_t state = entry->state;
    if (state & USED)
        entry->state &= ~USED;
    return state & TAKEN && (needed || state & USED || !give_up(&tables[table], entry, state));
}

/* The next free id, out of its bucket and with no hash. There must be one. */
static uint32_t vacate(struct table *table, uint32_t limit)
{
    do
        table->last_id = table->last_id % (limit - 1) + 1;
    while (table->entries[table->last_id].state & TAKEN);
    struct entry *entry = &table->entries[table->last_id];
    _Atomic uint16_t *link = &table->buckets[entry->low % BUCKETS];
    while (*link && *link != table->last_id)
        link = &table->entries[*link].next;
    if (*link)
        *link = entry->next;
    entry->low = entry->high = 0;
    return table->last_id;
}

RARE uint32_t tickets_add(enum id_table table, XXH128_hash_t hash, size_t content_bytes,
                          bool (*define)(void *context, uint32_t ticket), void *context)
{
    struct table *into = &tables[table];
    pthread_mutex_lock(&adding);
    uint32_t ticket = tickets_find(table, hash);
    if (!ticket && into->count + 1 < id_limits[table] && all_content_bytes < MAX_CONTENT_BYTES) {
        uint32_t id = vacate(into, id_limits[table]);
        struct entry *entry = &into->entries[id];
        entry->content_bytes = (uint16_t)content_bytes;
        all_content_bytes += entry->content_bytes;
        into->count++;
        ticket = atomic_fetch_or(&entry->state, TAKEN | USED) | id;
        if (define(context, ticket)) {
            entry->low = hash.low64;
            entry->high = hash.high64;
            entry->next = into->buckets[hash.low64 % BUCKETS];
            into->buckets[hash.low64 % BUCKETS] = (uint16_t)id;
        } else {
            tickets_release(table, ticket);
            ticket = 0;
        }
    }
    pthread_mutex_unlock(&adding);
    return ticket;
}

uint32_t tickets_count(enum id_table table)
{
    return tables[table].count;
}

size_t tickets_content_bytes(void)
{
    return all_content_bytes;
}

void tickets_set_roots(void (*use_roots)(void))
{
    roots = use_roots;
}

void tickets_use_roots(void)
{
    void (*use_roots)(void) = roots;
    if (use_roots)
        use_roots();
}
