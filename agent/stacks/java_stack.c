#include "stacks/java_stack.h"

#include "stacks/fingerprint.h"
#include "stacks/intern.h"
#include "stacks/java_names.h"
#include "stacks/memo.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

#define NATIVE_METHOD (-1)

HOT_DATA static struct {
    jvmtiEnv *jvmti;
    _Atomic uint32_t depth;
    atomic_bool verify;
    _Atomic uint64_t checked, differed, uncached;
} stacks;

void java_stack_configure(jvmtiEnv *jvmti, const struct options *options)
{
    stacks.jvmti = jvmti;
    stacks.depth = options->depth;
    stacks.verify = options->verify;
}

/* As the JVM finds a line for a stack trace: the first entry that starts here, else the last of
 * those that start nearest before. */
static int32_t line_of(const jvmtiFrameInfo *frame)
{
    jvmtiEnv *jvmti = stacks.jvmti;
    jint count;
    jvmtiLineNumberEntry *entries;
    if (frame->location < 0)
        return NATIVE_METHOD;
    if ((*jvmti)->GetLineNumberTable(jvmti, frame->method, &count, &entries) != JVMTI_ERROR_NONE)
        return 0;
    jvmtiLineNumberEntry best = {-1, 0};
    for (jint i = 0; i < count && best.start_location != frame->location; i++)
        if (entries[i].start_location <= frame->location &&
            entries[i].start_location >= best.start_location)
            best = entries[i];
    (*jvmti)->Deallocate(jvmti, (unsigned char *)entries);
    return best.line_number;
}

static uint32_t name_frame(JNIEnv *env, jmethodID method, int32_t line)
{
    jvmtiEnv *jvmti = stacks.jvmti;
    jclass type;
    char *name = NULL;
    char *file = NULL;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &type) != JVMTI_ERROR_NONE)
        return 0;
    (*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL);
    (*jvmti)->GetSourceFileName(jvmti, type, &file);
    uint32_t class_name = java_text_id(jvmti, java_class_name(jvmti, type));
    (*env)->DeleteLocalRef(env, type);
    return intern_java_frame(&(struct java_frame){class_name, java_text_id(jvmti, name),
                                                  java_text_id(jvmti, file), .line = line});
}

static bool same_place(const jvmtiFrameInfo *a, const jvmtiFrameInfo *b)
{
    return a->method == b->method && a->location == b->location;
}

/* `lasting` is cleared if a name was missed that another try might get. */
static uint32_t identify(JNIEnv *env, const jvmtiFrameInfo *frames, size_t count, size_t limit,
                         bool *lasting)
{
    bool truncated = count > limit;
    count = truncated ? limit : count;
    if (!count)
        return 0;
    uint32_t ids[count];
    int32_t lines[count];
    for (size_t i = 0; i < count; i++)
        lines[i] = i && same_place(&frames[i], &frames[i - 1]) ? lines[i - 1] : line_of(&frames[i]);
    /* A jmethodID is never given to another method, but a redefinition may change its lines. */
    XXH128_hash_t hash = XXH3_128bits_withSeed(
        frames, count * sizeof *frames, XXH3_64bits_withSeed(lines, sizeof lines, truncated));
    uint32_t id = memo_recall(hash);
    if (id)
        return id;

    uint64_t failures = intern_failures();
    for (size_t i = 0; i < count; i++) {
        ids[i] = i && same_place(&frames[i], &frames[i - 1])
                     ? ids[i - 1]
                     : name_frame(env, frames[i].method, lines[i]);
        *lasting &= ids[i] != 0;
    }
    id = intern_stack(ids, count, truncated);
    *lasting &= id && intern_failures() == failures;
    if (*lasting)
        memo_remember(hash, id);
    return id;
}

uint32_t java_stack_of(JNIEnv *env, const jvmtiFrameInfo *frames, size_t count, size_t limit)
{
    return identify(env, frames, count, limit, &(bool){true});
}

RARE static uint32_t ask_the_jvm(JNIEnv *env, uint32_t depth, bool *lasting)
{
    jvmtiEnv *jvmti = stacks.jvmti;
    jvmtiFrameInfo frames[depth + 1];
    jint count = 0;
    /* On 21, asking about NULL instead stops every virtual thread from switching. */
    jthread self = NULL;
    if ((*jvmti)->GetCurrentThread(jvmti, &self) != JVMTI_ERROR_NONE || !self)
        return 0;
    jvmtiError error = (*jvmti)->GetStackTrace(jvmti, self, 0, (jint)depth + 1, frames, &count);
    (*env)->DeleteLocalRef(env, self);
    if (error != JVMTI_ERROR_NONE)
        return 0;
    fingerprint_trust(frames, (size_t)count);
    return identify(env, frames, (size_t)count, depth, lasting);
}

uint32_t java_stack_here(JNIEnv *env)
{
    uint32_t depth = stacks.depth;
    XXH128_hash_t fingerprint;
    bool lasting = fingerprint_take(env, depth, &fingerprint);
    uint32_t cached = lasting ? memo_recall(fingerprint) : 0;
    if (cached && !stacks.verify)
        return cached;

    uint32_t id = ask_the_jvm(env, depth, &lasting);
    if (cached) {
        stacks.checked++;
        stacks.differed += id && id != cached;
    } else {
        stacks.uncached++;
        if (id && lasting)
            memo_remember(fingerprint, id);
    }
    return id;
}

void java_stack_note_checks(void)
{
    if (!stacks.verify)
        return;
    char note[160];
    snprintf(note, sizeof note,
             "verify: %" PRIu64 " cached stacks checked, %" PRIu64 " differed, %" PRIu64
             " were not cached",
             (uint64_t)stacks.checked, (uint64_t)stacks.differed, (uint64_t)stacks.uncached);
    recorder_note(note);
}
