#include "probes/java/identity.h"

#include "core/base/table.h"
#include "probes/java/jvm.h"
#include "probes/java/pool.h"
#include "stacks/intern.h"
#include "stacks/java_names.h"

HOT_DATA static struct tag_hint thread_hint, group_hint;

RARE static uint32_t learn_group(JNIEnv *env, jthreadGroup group)
{
    struct java_string string = java_string_in(env, group, jvm.group_name);
    char name[string.room_bytes];
    java_string_utf8(env, string, name);
    uint32_t id = intern_text(name);
    if (id)
        tag_set(env, group, id);
    return id;
}

/* A group's name never changes, so its text's id is kept in a tag on the group. */
static uint32_t group_name_of(JNIEnv *env, jthreadGroup group)
{
    uint32_t id = group ? tag_get(env, group, &group_hint) : 0;
    return id || !group ? id : learn_group(env, group);
}

HOT_SHARED static uint64_t hash_of(const char *name, size_t length)
{
    return XXH3_64bits(name, length);
}

static uint32_t role_of(JNIEnv *env, jobject fields, const struct shape *shape,
                        const struct java_pool *pool)
{
    pb_role role = PB_INIT(ROLE);
    role.class_name = shape->name;
    role.group = group_name_of(env, (*env)->GetObjectField(env, fields, jvm.group));
    role.daemon = (*env)->GetBooleanField(env, fields, jvm.daemon);
    role.priority = (uint32_t)(*env)->GetIntField(env, fields, jvm.priority);
    role.pool_class = pool->class_name;
    role.pool_max = pool->bound;
    return intern_role(&role);
}

const struct shape *identity_bind(JNIEnv *env, jthread thread, uint32_t tid, struct slot *slot)
{
    const struct shape *shape = shape_of(env, thread, &thread_hint);
    jobject fields = jvm_thread_fields(env, thread);
    if (!fields)
        return shape;
    struct java_pool pool =
        pool_find(env, thread, shape, (*env)->GetObjectField(env, fields, jvm.task));
    const struct record_bind bind = {
        .head = {clock_now_ns(), (uint64_t)(*env)->GetLongField(env, thread, jvm.id), tid},
        .java_thread = (uint64_t)(*env)->GetLongField(env, thread, jvm.java_thread),
        .role = role_of(env, fields, shape, &pool),
        .pool = pool.id,
        .surveyed = !slot};
    struct java_string string = java_string_in(env, thread, jvm.name);
    char name[string.room_bytes];
    size_t length = java_string_utf8(env, string, name);

    /* No call to the JVM between reserve and commit: it could stop there, and hold up the ring. */
    struct record_bind *record = recorder_reserve(sizeof bind + length + 1, URGENCY_NORMAL);
    if (record) {
        *record = bind;
        memcpy(record->name, name, length + 1);
        recorder_commit(record, RECORD_BIND);
    }
    if (slot)
        slot->name_hash = hash_of(name, length);
    return shape;
}

void identity_rename(JNIEnv *env, jthread thread, struct slot *slot)
{
    struct java_string string = java_string_in(env, thread, jvm.name);
    char name[string.room_bytes];
    size_t length = java_string_utf8(env, string, name);
    uint64_t hash = hash_of(name, length);
    if (slot && slot->name_hash == hash)
        return;
    uint64_t java_id = (uint64_t)(*env)->GetLongField(env, thread, jvm.id);
    struct record_rename *record = recorder_reserve(sizeof *record + length + 1, URGENCY_LOW);
    if (!record)
        return;
    record->head = (struct record_head){.time_ns = clock_now_ns(), .java_id = java_id};
    memcpy(record->name, name, length + 1);
    recorder_commit(record, RECORD_RENAME);
    if (slot)
        slot->name_hash = hash;
}
