#include "stacks/intern.h"

#include "core/base/table.h"

#include <pthread.h>
#include <stdatomic.h>

#define BUCKETS 8192
#define MAX_ENTRIES (MAX_TEXTS + MAX_FRAMES + MAX_STACKS + MAX_ROLES)
/* Texts and stacks vary in size, so a count alone would not bound the writer's memory. */
#define MAX_CONTENT_BYTES (8U << 20)

enum table {
    TEXTS,
    FRAMES,
    STACKS,
    ROLES
};

static const uint32_t id_limits[] = {
    [TEXTS] = MAX_TEXTS, [FRAMES] = MAX_FRAMES, [STACKS] = MAX_STACKS, [ROLES] = MAX_ROLES};

/* The writer keeps the contents. Here 128 bits of hash stand for them. */
struct entry {
    XXH128_hash_t hash;
    uint32_t id, next;
};

static struct {
    pthread_mutex_t lock; /* held to add; nothing under it waits */
    struct entry *entries;
    uint32_t entry_count;
    _Atomic uint32_t last_ids[COUNT_OF(id_limits)];
    _Atomic size_t content_bytes;
    _Atomic uint64_t failures;
    _Atomic uint32_t buckets[BUCKETS];
} interned = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Something to intern: `key` identifies it, and `define` puts `body` in the ring once `id`, a
 * field of the body, is set. */
struct candidate {
    enum table table;
    const void *key;
    size_t key_bytes;
    uint64_t variant;
    bool (*define)(const void *body);
    const void *body;
    uint32_t *id;
};

bool intern_init(void)
{
    if (!interned.entries)
        interned.entries = pages_reserve(MAX_ENTRIES * sizeof(struct entry));
    return interned.entries != NULL;
}

static uint32_t find(XXH128_hash_t hash)
{
    /* Pairs with the store in add(): an id must not be used before its definition is in the ring.
     */
    uint32_t index =
        atomic_load_explicit(&interned.buckets[hash.low64 % BUCKETS], memory_order_acquire);
    for (; index; index = interned.entries[index].next)
        if (XXH128_isEqual(interned.entries[index].hash, hash))
            return interned.entries[index].id;
    return 0;
}

static uint32_t add(const struct candidate *candidate, XXH128_hash_t hash)
{
    uint32_t id = *candidate->id = interned.last_ids[candidate->table] + 1;
    if (id == id_limits[candidate->table] || interned.content_bytes > MAX_CONTENT_BYTES) {
        recorder_count_unnamed();
        return 0;
    }
    if (!candidate->define(candidate->body))
        return 0;
    interned.last_ids[candidate->table] = id;
    interned.content_bytes += candidate->key_bytes;
    _Atomic uint32_t *bucket = &interned.buckets[hash.low64 % BUCKETS];
    interned.entries[++interned.entry_count] = (struct entry){hash, id, *bucket};
    atomic_store_explicit(bucket, interned.entry_count, memory_order_release);
    return id;
}

RARE static uint32_t find_or_add(const struct candidate *candidate, XXH128_hash_t hash)
{
    pthread_mutex_lock(&interned.lock);
    uint32_t id = find(hash);
    if (!id)
        id = add(candidate, hash);
    pthread_mutex_unlock(&interned.lock);
    interned.failures += !id;
    return id;
}

static uint32_t intern(const struct candidate *candidate)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(candidate->key, candidate->key_bytes,
                                               candidate->variant << 8 | candidate->table);
    uint32_t id = find(hash);
    return id ? id : find_or_add(candidate, hash);
}

RARE uint32_t intern_text(const char *value)
{
    pb_text text = PB_INIT(TEXT);
    text.value = (char *)value;
    return *value ? intern(&(struct candidate){TEXTS, value, strlen(value), 0, recorder_put_event,
                                               &text, &text.id})
                  : 0;
}

uint32_t intern_java_frame(const struct java_frame *key)
{
    pb_frame frame = PB_INIT(FRAME);
    frame.class_name = key->class_name;
    frame.method = key->method;
    frame.file = key->file;
    frame.source = key->source;
    frame.loader = key->loader;
    frame.line = key->line;
    return intern(
        &(struct candidate){FRAMES, key, sizeof *key, 0, recorder_put_event, &frame, &frame.id});
}

static bool put_native_frame(const void *frame)
{
    return recorder_put(RECORD_NATIVE_FRAME, frame, sizeof(struct record_native_frame),
                        URGENCY_VITAL);
}

uint32_t intern_native_frame(uint32_t library, uint32_t build_id, uint64_t load_address,
                             uint64_t offset)
{
    const uint64_t key[] = {library, build_id, offset};
    struct record_native_frame frame = {0, library, build_id, load_address, offset, NULL};
    return intern(
        &(struct candidate){FRAMES, key, sizeof key, 1, put_native_frame, &frame, &frame.id});
}

uint32_t intern_stack(const uint32_t *frames, size_t count, bool truncated)
{
    pb_stack stack = PB_INIT(STACK);
    stack.frame = (uint32_t *)frames;
    stack.n_frame = count;
    stack.truncated = truncated;
    return count ? intern(&(struct candidate){STACKS, frames, count * sizeof *frames, truncated,
                                              recorder_put_event, &stack, &stack.id})
                 : 0;
}

WARM uint32_t intern_role(const struct role *key)
{
    pb_role role = PB_INIT(ROLE);
    role.class_name = key->class_name;
    role.group = key->group;
    role.daemon = key->daemon != 0;
    role.priority = key->priority;
    role.pool_class = key->pool_class;
    role.pool_max = key->pool_max;
    return intern(
        &(struct candidate){ROLES, key, sizeof *key, 0, recorder_put_event, &role, &role.id});
}

bool intern_has_room(void)
{
    return interned.last_ids[STACKS] < MAX_STACKS / 4 &&
           interned.last_ids[FRAMES] < MAX_FRAMES / 4 &&
           interned.content_bytes < MAX_CONTENT_BYTES / 4;
}

uint64_t intern_failures(void)
{
    return interned.failures;
}
