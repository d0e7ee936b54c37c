#include "probes/java/identity.h"

#include "probes/java/jvm.h"
#include "stacks/java_names.h"

#include <string.h>

HOT_DATA static struct tag_hint thread_hint, group_hint;

RARE static uint32_t learn_group(JNIEnv *env, jthreadGroup group)
{
    struct reader reader = {.env = env};
    struct java_string string = java_string_in(&reader, group, jvm.group_name);
    char name[string.room_bytes];
    java_string_utf8(&reader, string, name);
    uint32_t id = intern_text(name);
    if (id)
        tag_set(env, group, id);
    return id;
}

/* A group's name never changes, so its text's id is kept in a tag on the group. */
static uint32_t group_name_of(struct reader *reader, jthreadGroup group)
{
    uint32_t id = group ? tag_get(reader, group, &group_hint) : 0;
    if (!group || intern_keep_text(id))
        return id;
    reader->stuck |= !reader->env;
    return reader->env ? learn_group(reader->env, group) : 0;
}

bool identity_read(struct reader *reader, jthread thread, struct identity *identity)
{
    identity->shape = shape_of(reader, thread, &thread_hint);
    jobject fields = jvm_thread_fields(reader, thread);
    if (!fields)
        return false;
    struct java_pool pool = pool_find(reader, thread, identity->shape, fields, &identity->to_pool);
    const struct role role = {.class_name = identity->shape->name,
                              .group =
                                  group_name_of(reader, object_field(reader, fields, jvm.group)),
                              .daemon = object_bool(reader, fields, jvm.daemon),
                              .priority = object_int(reader, fields, jvm.priority),
                              .pool_class = pool.class_name,
                              .pool_max = pool.bound};
    if (reader->stuck)
        return false;
    if (!identity->role_id || memcmp(&role, &identity->role, sizeof role) != 0) {
        identity->role = role;
        identity->role_id = intern_role(&role);
    }
    identity->java_id = object_long(reader, thread, jvm.id);
    identity->pool = pool.id;
    return true;
}

/* No call to the JVM between reserve and commit: it could stop there, and hold up the ring. */
void identity_record(const struct identity *identity, const char *name, size_t length,
                     struct record_bind bind)
{
    bind.head.time_ns = clock_now_ns();
    bind.head.java_id = identity->java_id;
    bind.role = identity->role_id;
    bind.pool = identity->pool;
    struct record_bind *record = recorder_reserve(sizeof bind + length + 1, URGENCY_NORMAL);
    if (!record)
        return;
    *record = bind;
    memcpy(record->name, name, length + 1);
    recorder_commit(record, RECORD_BIND);
}

WARM const struct shape *identity_bind(JNIEnv *env, jthread thread, uint32_t tid, bool surveyed)
{
    struct reader reader = {.env = env};
    struct identity identity = {0};
    if (!identity_read(&reader, thread, &identity))
        return identity.shape;
    struct java_string string = java_string_in(&reader, thread, jvm.name);
    char name[string.room_bytes];
    size_t length = java_string_utf8(&reader, string, name);
    identity_record(
        &identity, name, length,
        (struct record_bind){.head.tid = tid,
                             .java_thread = object_long(&reader, thread, jvm.java_thread),
                             .surveyed = surveyed});
    return identity.shape;
}

bool identity_keeps_name(JNIEnv *env, jthread thread, uint64_t stamp)
{
    return stamp && stamp == object_stamp(&(struct reader){.env = env}, thread, jvm.name);
}

WARM void identity_rename(JNIEnv *env, jthread thread)
{
    struct reader reader = {.env = env};
    struct java_string string = java_string_in(&reader, thread, jvm.name);
    char name[string.room_bytes];
    size_t length = java_string_utf8(&reader, string, name);
    uint64_t java_id = object_long(&reader, thread, jvm.id);
    struct record_rename *record = recorder_reserve(sizeof *record + length + 1, URGENCY_LOW);
    if (!record)
        return;
    record->head = (struct record_head){.time_ns = clock_now_ns(), .java_id = java_id};
    memcpy(record->name, name, length + 1);
    recorder_commit(record, RECORD_RENAME);
}
