#include "probes/java/identity.h"

#include "core/base/table.h"
#include "probes/java/pool.h"
#include "probes/java/tags.h"
#include "probes/java/thread_fields.h"
#include "stacks/intern.h"
#include "stacks/java_names.h"

static struct tag_hint group_hint;

RARE static uint32_t learn_group(JNIEnv *env, jthreadGroup group)
{
    char name[JAVA_NAME_BYTES];
    uint32_t id = intern_text(java_field_text(env, group, thread_fields.group_name, name));
    tag_set(env, group, &group_hint, id);
    return id;
}

/* A group's name never changes, so its text's id is kept in a tag on the group. */
static uint32_t group_name_of(JNIEnv *env, jthreadGroup group)
{
    if (!group)
        return 0;
    uint32_t id = (uint32_t)tag_get(env, group, &group_hint);
    return intern_keep_text(id) ? id : learn_group(env, group);
}

struct assignment identity_read_assignment(JNIEnv *env, jthread thread)
{
    jobject holder = thread_holder(env, thread);
    if (!holder)
        return (struct assignment){0};
    struct class_info info = class_info_of(env, thread, A_THREAD);
    struct java_pool pool = pool_find(env, thread, holder, info.layout);
    const struct role role = {
        .class_name = info.name,
        .group = group_name_of(env, (*env)->GetObjectField(env, holder, thread_fields.group)),
        .daemon = (*env)->GetBooleanField(env, holder, thread_fields.daemon),
        .priority = (uint32_t)(*env)->GetIntField(env, holder, thread_fields.priority),
        .pool_class = pool.class_name,
        .pool_max = pool.bound};
    return (struct assignment){.role = intern_role(&role),
                               .pool = pool.id,
                               .built_stack = pool.built.stack,
                               .built_clock_ms = pool.built.clock_ms,
                               .carrier = info.layout->traits & CLASS_CARRIER_THREAD};
}

/* No call to the JVM between reserve and commit: it could stop there, and hold up the ring. */
uint64_t identity_bind(JNIEnv *env, jthread thread, const struct assignment *assignment,
                       struct record_bind bind)
{
    struct java_string string = java_string_in(env, thread, thread_fields.name);
    char name[string.room_bytes];
    size_t length = java_string_utf8(env, string, name);
    bind.head.time_ns = clock_now_ns();
    bind.head.java_id = (uint64_t)(*env)->GetLongField(env, thread, thread_fields.id);
    bind.java_thread = (uint64_t)(*env)->GetLongField(env, thread, thread_fields.java_thread);
    bind.role = assignment->role;
    bind.pool = assignment->pool;
    bind.built_clock_ms = assignment->built_clock_ms;
    struct record_bind *record = recorder_reserve(sizeof bind + length + 1, URGENCY_NORMAL);
    if (record) {
        *record = bind;
        memcpy(record->name, name, length + 1);
        recorder_commit(record, RECORD_BIND);
    }
    return XXH3_64bits(name, length);
}

uint64_t identity_rename(JNIEnv *env, jthread thread, uint64_t known_name_hash)
{
    struct java_string string = java_string_in(env, thread, thread_fields.name);
    char name[string.room_bytes];
    size_t length = java_string_utf8(env, string, name);
    uint64_t hash = XXH3_64bits(name, length);
    if (hash == known_name_hash)
        return hash;
    uint64_t java_id = (uint64_t)(*env)->GetLongField(env, thread, thread_fields.id);
    struct record_rename *record = recorder_reserve(sizeof *record + length + 1, URGENCY_LOW);
    if (!record)
        return 0;
    record->head = (struct record_head){.time_ns = clock_now_ns(), .java_id = java_id};
    memcpy(record->name, name, length + 1);
    recorder_commit(record, RECORD_RENAME);
    return hash;
}
