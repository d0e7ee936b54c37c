/* Stacks come from what Thread.getAllStackTraces calls. JVMTI's way would wait for virtual threads,
 * and would make ids for methods: see stacks/backtrace.h. But this way has no limit on depth, and
 * holds about 5 KiB of native memory for each frame until it returns. So threads are dumped a few
 * at a time, by how much stack they use, and a very deep one is not dumped at all. */
#include "probes/java/stack_samples.h"

#include "core/base/descriptor.h"
#include "probes/java/thread_fields.h"
#include "record/libc_threads.h"
#include "stacks/elements.h"
#include "stacks/hotspot.h"

#include <sys/mman.h>
#include <unistd.h>

#define SAMPLE_DEPTH 64
#define BATCH_STACK_BYTES (48U << 10) /* 500 to 1,000 frames */
#define MAX_BATCHES 16                /* each is a safepoint */
/* The JVM touches this much of the stack below a Java frame. */
#define SHADOW_BYTES (80U << 10)
/* Odd, so that it visits every thread. If the batches run out, those visited are still spread out.
 */
#define STRIDE 53

struct batch {
    jint count, members[MAX_STACK_SAMPLES];
    size_t stack_bytes;
};

static jmethodID dump_threads;

void stack_samples_prepare(struct lookup *lookup)
{
    lookup->type = thread_fields.type;
    dump_threads = lookup_static_method(IF_PRESENT(lookup), "dumpThreads",
                                        "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;");
}

static bool is_untouched(uintptr_t address)
{
    unsigned char resident = 1;
    uintptr_t page = address - address % (uintptr_t)sysconf(_SC_PAGESIZE);
    return mincore((void *)page, 1, &resident) == 0 && !(resident & 1);
}

/* SIZE_MAX if there is no telling. A thread that is running Java code does not say how deep it is,
 * so it counts as a whole batch, if it has never been much deeper than that. */
static size_t stack_in_use(JNIEnv *env, jthread thread, int memory)
{
    uintptr_t java_thread = (uintptr_t)(*env)->GetLongField(env, thread, thread_fields.java_thread);
    uintptr_t base;
    uintptr_t top;
    jint state = 0;
    if (!hotspot_stack_of(memory, java_thread, &base, &top))
        return SIZE_MAX;
    if (top)
        return base - top;
    (*jvm.jvmti)->GetThreadState(jvm.jvmti, thread, &state);
    if (state & JVMTI_THREAD_STATE_IN_NATIVE || !(state & JVMTI_THREAD_STATE_RUNNABLE))
        return 0; /* it has no Java frames */
    return is_untouched(base - BATCH_STACK_BYTES - SHADOW_BYTES) ? BATCH_STACK_BYTES : SIZE_MAX;
}

static uint32_t stack_of(JNIEnv *env, jobjectArray elements)
{
    FRAME_LIST(list, SAMPLE_DEPTH, 0);
    jint count = elements ? (*env)->GetArrayLength(env, elements) : 0;
    for (jint i = 0; i < count && !list.truncated; i++) {
        jobject element = (*env)->GetObjectArrayElement(env, elements, i);
        elements_add(env, element, NULL, &list);
        (*env)->ExceptionClear(env);
        (*env)->DeleteLocalRef(env, element);
    }
    return frame_list_intern(&list);
}

static void dump_batch(JNIEnv *env, const jthread *threads, struct batch *batch, uint32_t *stacks)
{
    if (batch->count && jvm_heap_has_room(STACK_SAMPLES_BYTES) &&
        (*env)->PushLocalFrame(env, MAX_STACK_SAMPLES + 4) == JNI_OK) {
        jobjectArray chosen = (*env)->NewObjectArray(env, batch->count, thread_fields.type, NULL);
        for (jint i = 0; chosen && i < batch->count; i++)
            (*env)->SetObjectArrayElement(env, chosen, i, threads[batch->members[i]]);
        jobjectArray dumps =
            chosen ? (*env)->CallStaticObjectMethod(env, thread_fields.type, dump_threads, chosen)
                   : NULL;
        (*env)->ExceptionClear(env);
        for (jint i = 0; dumps && i < batch->count; i++)
            stacks[batch->members[i]] = stack_of(env, (*env)->GetObjectArrayElement(env, dumps, i));
        (*env)->PopLocalFrame(env, NULL);
    }
    *batch = (struct batch){0};
}

void stack_samples_take(JNIEnv *env, const jthread *threads, jint count, uint32_t *stacks)
{
    int memory = dump_threads && intern_has_room() ? memory_open() : -1;
    if (memory < 0)
        return;
    struct batch batch = {0};
    int batches = 1;
    for (jint visited = 0; visited < MAX_STACK_SAMPLES; visited++) {
        jint index = visited * STRIDE % MAX_STACK_SAMPLES;
        size_t bytes = index < count ? stack_in_use(env, threads[index], memory) : 0;
        if (!bytes || bytes > BATCH_STACK_BYTES)
            continue;
        if (batch.stack_bytes + bytes > BATCH_STACK_BYTES) {
            if (batches == MAX_BATCHES)
                continue;
            batches++;
            dump_batch(env, threads, &batch, stacks);
        }
        batch.members[batch.count++] = index;
        batch.stack_bytes += bytes;
    }
    descriptor_close(memory);
    dump_batch(env, threads, &batch, stacks);
}
