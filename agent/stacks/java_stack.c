#include "stacks/java_stack.h"

#include "stacks/backtrace.h"
#include "stacks/fingerprint.h"
#include "stacks/hotspot.h"
#include "stacks/memo.h"
#include "stacks/raw_names.h"

#include <inttypes.h>
#include <stdio.h>

static struct {
    _Atomic uint32_t depth;
    atomic_bool raw_walk, verify;
    _Atomic uint64_t checked, differed, uncached;
    jclass shortage; /* what the JVM throws when the stack or the heap is full */
} stacks;

struct request {
    uint32_t depth, skipped;
    XXH128_hash_t fingerprint;
    bool walked; /* the raw walk was not lost, so there is a fingerprint */
    bool bare;   /* leave out files, sources and loaders */
};

void java_stack_configure(const struct options *options)
{
    stacks.depth = options->depth;
    stacks.raw_walk = options->raw_walk;
    stacks.verify = options->verify;
}

static bool may_walk(void)
{
    return stacks.raw_walk && hotspot.knows_frames;
}

/* The raw walk is trusted only while it agrees with the JVM on each stack that is new. */
static void check_raw_walk(JNIEnv *env, const struct frame_list *named, uint32_t skipped)
{
    FRAME_LIST(raw, named->limit, skipped);
    if (raw_names_gather(env, &raw) && (raw.truncated || frame_list_within(named, &raw)))
        return;
    hotspot.knows_frames = false;
    recorder_note("The raw frames of a stack did not match the JVM's account of it, so the agent "
                  "has asked the JVM for each stack since, as with stacks=jvmti.");
}

static uint32_t name_backtrace(JNIEnv *env, const struct backtrace *backtrace,
                               const struct request *request)
{
    FRAME_LIST(named, request->depth, request->skipped);
    backtrace_name(env, backtrace, &named);
    if ((*env)->ExceptionCheck(env))
        return 0;
    if (request->walked)
        check_raw_walk(env, &named, request->skipped);
    for (uint32_t i = 0; request->bare && i < named.count; i++)
        named.frames[i].file = named.frames[i].source = named.frames[i].loader = 0;
    return frame_list_intern(&named);
}

/* The agent's own lack of stack or heap is no concern of the application's. */
static void clear_shortage(JNIEnv *env)
{
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    if (thrown && !(*env)->IsInstanceOf(env, thrown, stacks.shortage))
        (*env)->Throw(env, thrown);
}

RARE static uint32_t ask_the_jvm(JNIEnv *env, const struct request *request)
{
    if ((*env)->PushLocalFrame(env, BACKTRACE_REFERENCES) != JNI_OK)
        return 0;
    struct backtrace backtrace;
    uint32_t id = 0;
    if (backtrace_take(env, &backtrace)) {
        backtrace.hash.low64 += 2 * request->depth + request->bare;
        id = memo_recall(backtrace.hash);
        if (!id && (id = name_backtrace(env, &backtrace, request)))
            memo_remember(backtrace.hash, id);
    }
    if (!id)
        clear_shortage(env);
    (*env)->PopLocalFrame(env, NULL);
    return id;
}

RARE static uint32_t name_raw_frames(JNIEnv *env, const struct request *request)
{
    FRAME_LIST(raw, request->depth, request->skipped);
    return raw_names_gather(env, &raw) ? frame_list_intern(&raw) : 0;
}

static struct request walk_here(JNIEnv *env, uint32_t skipped)
{
    struct request request = {.depth = stacks.depth, .skipped = skipped};
    request.walked = may_walk() && fingerprint_take(env, request.depth, &request.fingerprint);
    return request;
}

static uint32_t recall(const struct request *request)
{
    return request->walked ? memo_recall(request->fingerprint) : 0;
}

static uint32_t remember(const struct request *request, uint32_t id)
{
    if (id && request->walked)
        memo_remember(request->fingerprint, id);
    return id;
}

/* Loaders are left out, as one that takes the place of an unloaded twin can get its fingerprints.
 * So are files, as the JVM loses a running frame's when its class is redefined. */
RARE static void verify(JNIEnv *env, struct request request)
{
    request.bare = true;
    request.fingerprint.low64++;
    uint32_t cached = recall(&request);
    uint32_t id = ask_the_jvm(env, &request);
    stacks.uncached += !cached;
    stacks.checked += cached != 0;
    stacks.differed += cached && id && id != cached;
    if (!cached)
        remember(&request, id);
}

/* One copy of the walk serves both a thread's start and the building of its pool. */
HOT __attribute__((noinline)) uint32_t java_stack_here(JNIEnv *env, uint32_t skipped)
{
    struct request request = walk_here(env, skipped);
    if (stacks.verify) {
        verify(env, request);
        if ((*env)->ExceptionCheck(env))
            return 0;
    }
    uint32_t id = recall(&request);
    if (!id)
        id = remember(&request, ask_the_jvm(env, &request));
    /* The JVM gives nothing when its heap is full, or under -XX:-StackTraceInThrowable. */
    if (!id && may_walk() && !(*env)->ExceptionCheck(env))
        id = name_raw_frames(env, &request);
    return id;
}

uint32_t java_stack_under_native_code(void)
{
    /* GetEnv reads a thread-local pointer, and leaves the thread's state alone. */
    void *env = NULL;
    if (!jvm.ready || !may_walk() || (*jvm.vm)->GetEnv(jvm.vm, &env, JNI_VERSION_1_6) != JNI_OK ||
        !hotspot_in_native(env))
        return 0;
    struct request request = walk_here(env, 0);
    uint32_t id = recall(&request);
    return id ? id : remember(&request, name_raw_frames(env, &request));
}

void java_stack_prepare(struct lookup *lookup)
{
    stacks.shortage = lookup_class(lookup, "java/lang/VirtualMachineError");
    backtrace_prepare(lookup);
    /* This has the JVM link the native methods now, and not under some lock of the application's.
     */
    if (!lookup->missing)
        java_stack_here(lookup->env, 0);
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
