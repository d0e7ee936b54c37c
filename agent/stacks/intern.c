#include "stacks/intern.h"

#include "record/tickets.h"

bool intern_init(void)
{
    return tickets_init();
}

static bool put_message(void *message, uint32_t ticket)
{
    uint32_t *id;
    definition_table(message, &id);
    *id = ticket;
    return recorder_put_event(message);
}

/* `key` identifies it, and `define` puts `body` in the ring. */
static uint32_t intern(enum id_table table, const void *key, size_t key_bytes, uint64_t variant,
                       bool (*define)(void *body, uint32_t ticket), void *body)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(key, key_bytes, variant);
    uint32_t ticket = tickets_find(table, hash);
    if (!ticket && !(ticket = tickets_add(table, hash, key_bytes, define, body)))
        recorder_count_unnamed();
    return ticket;
}

RARE uint32_t intern_text(const char *value)
{
    pb_text text = PB_INIT(TEXT);
    text.value = (char *)value;
    return *value ? intern(ID_TEXT, value, strlen(value), 0, put_message, &text) : 0;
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
    return key->class_name && key->method
               ? intern(ID_FRAME, key, sizeof *key, 0, put_message, &frame)
               : 0;
}

static bool put_native_frame(void *frame, uint32_t ticket)
{
    ((struct record_native_frame *)frame)->id = ticket;
    return recorder_put(RECORD_NATIVE_FRAME, frame, sizeof(struct record_native_frame),
                        URGENCY_VITAL);
}

uint32_t intern_native_frame(uint32_t library, uint32_t build_id, uint64_t load_address,
                             uint64_t offset)
{
    const uint64_t key[] = {library, build_id, offset};
    struct record_native_frame frame = {0, library, build_id, load_address, offset, NULL};
    return library ? intern(ID_FRAME, key, sizeof key, 1, put_native_frame, &frame) : 0;
}

uint32_t intern_stack(const uint32_t *frames, size_t count, bool truncated)
{
    for (size_t i = 0; i < count; i++)
        if (!frames[i])
            return 0;
    pb_stack stack = PB_INIT(STACK);
    stack.frame = (uint32_t *)frames;
    stack.n_frame = count;
    stack.truncated = truncated;
    return count ? intern(ID_STACK, frames, count * sizeof *frames, truncated, put_message, &stack)
                 : 0;
}

uint32_t intern_role(const struct role *key)
{
    pb_role role = PB_INIT(ROLE);
    role.class_name = key->class_name;
    role.group = key->group;
    role.daemon = key->daemon != 0;
    role.priority = key->priority;
    role.pool_class = key->pool_class;
    role.pool_max = key->pool_max;
    return intern(ID_ROLE, key, sizeof *key, 0, put_message, &role);
}

bool intern_keep_text(uint32_t id)
{
    return tickets_use(ID_TEXT, id);
}

bool intern_keep_stack(uint32_t id)
{
    return tickets_use(ID_STACK, id);
}

void intern_on_sweep(void (*keep_roots)(void))
{
    tickets_set_roots(keep_roots);
}

bool intern_has_room(void)
{
    return tickets_count(ID_STACK) < MAX_STACKS / 4 * 3 &&
           tickets_count(ID_FRAME) < MAX_FRAMES / 4 * 3 &&
           tickets_count(ID_TEXT) < MAX_TEXTS / 4 * 3 &&
           tickets_content_bytes() < MAX_CONTENT_BYTES / 4 * 3;
}
