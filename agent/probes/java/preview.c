#include "probes/java/preview.h"

#include "probes/java/identity.h"
#include "probes/java/jvm.h"
#include "stacks/hotspot.h"
#include "stacks/java_names.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_PREVIEWS 64 /* for threads that have been created and are yet to run */
#define NAME_BYTES 256

struct preview {
    _Alignas(64) atomic_bool taken;
    uint32_t name_length;
    uint64_t name_stamp;
    struct identity identity;
    char name[NAME_BYTES];
};

static struct preview previews[MAX_PREVIEWS];
static _Atomic uint64_t checked, differed;

static void release(struct preview *preview)
{
    /* Pairs with the exchange in preview_take(), or the next parent could write too soon. */
    atomic_store_explicit(&preview->taken, false, memory_order_release);
}

static bool read_heap(struct preview *preview, jthread reference)
{
    struct reader reader = {0};
    jthread thread = object_of(&reader, reference);
    if (!thread || !identity_read(&reader, thread, &preview->identity))
        return false;
    preview->name_stamp = object_stamp(&reader, thread, jvm.name);
    struct java_string string = java_string_in(&reader, thread, jvm.name);
    if (string.room_bytes > sizeof preview->name)
        return false;
    preview->name_length = (uint32_t)java_string_utf8(&reader, string, preview->name);
    return !reader.stuck;
}

struct preview *preview_take(const struct java_start *start)
{
    if (!jvm.ready || !objects_hold_still(start->env))
        return NULL;
    struct preview *preview = previews;
    while (atomic_exchange(&preview->taken, true))
        if (++preview == previews + MAX_PREVIEWS)
            return NULL;
    if (read_heap(preview, start->thread))
        return preview;
    release(preview);
    return NULL;
}

RARE static void compare_with_jni(JNIEnv *env, jthread thread, const struct preview *preview)
{
    struct reader reader = {.env = env};
    struct identity identity = {0};
    identity_read(&reader, thread, &identity);
    struct java_string string = java_string_in(&reader, thread, jvm.name);
    char name[string.room_bytes];
    java_string_utf8(&reader, string, name);
    if (!identity_keeps_name(env, thread, preview->name_stamp))
        return;
    checked++;
    differed += identity.java_id != preview->identity.java_id ||
                identity.role_id != preview->identity.role_id ||
                identity.pool != preview->identity.pool || strcmp(name, preview->name) != 0;
}

const struct shape *preview_bind(JNIEnv *env, jthread thread, struct slot *slot)
{
    struct preview *preview = slot->preview;
    const struct shape *shape = NULL;
    /* A parent often names a thread just after starting it. */
    if (preview && identity_keeps_name(env, thread, preview->name_stamp)) {
        struct identity *identity = &preview->identity;
        shape = identity->shape;
        if (identity->pool == POOL_UNHASHED)
            identity->pool = pool_id(env, thread, shape, identity->to_pool);
        if (jvm.verify)
            compare_with_jni(env, thread, preview);
        identity_record(identity, preview->name, preview->name_length,
                        (struct record_bind){.head.tid = slot->start.head.tid,
                                             .java_thread = hotspot_java_thread(env)});
        slot->name_stamp = preview->name_stamp;
    }
    preview_drop(slot);
    return shape;
}

void preview_drop(struct slot *slot)
{
    if (slot->preview)
        release(slot->preview);
    slot->preview = NULL;
}

void preview_note_checks(void)
{
    if (!jvm.verify)
        return;
    char note[128];
    snprintf(note, sizeof note,
             "verify: %" PRIu64 " identities from the heap checked, %" PRIu64 " differed",
             (uint64_t)checked, (uint64_t)differed);
    recorder_note(note);
}
