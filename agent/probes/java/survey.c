#include "probes/java/survey.h"

#include "core/base/arena.h"
#include "probes/java/identity.h"
#include "probes/java/jvm.h"
#include "record/glibc.h"
#include "stacks/hotspot.h"
#include "stacks/intern.h"
#include "stacks/java_stack.h"

#include <sys/mman.h>
#include <unistd.h>

#define MAX_SAMPLES 128
#define SAMPLE_DEPTH 64
/* With fewer threads than this there is nothing to explain. */
#define FEWEST_TO_SAMPLE 12
#define WORKING_MEMORY_BYTES (4U << 20)

/* The JVM aborts when one of its own allocations fails, so see first that there is some room. */
static bool memory_to_spare(void)
{
    void *pages = pages_reserve(WORKING_MEMORY_BYTES);
    return pages && munmap(pages, WORKING_MEMORY_BYTES) == 0;
}

static void bind_running(JNIEnv *env, jthread thread, int memory)
{
    jlong java_thread = (*env)->GetLongField(env, thread, jvm.java_thread);
    uint32_t tid = hotspot_tid_of(memory, (uintptr_t)java_thread);
    /* The field is cleared before the JavaThread is freed, so if it still stands the tid is right.
     */
    if (tid && java_thread == (*env)->GetLongField(env, thread, jvm.java_thread))
        identity_bind(env, thread, tid, true);
}

static void record_activity(JNIEnv *env, const jvmtiStackInfo *sample)
{
    size_t count = (size_t)sample->frame_count;
    struct record_activity activity = {
        .head = {clock_now_ns(), (uint64_t)(*env)->GetLongField(env, sample->thread, jvm.id), 0},
        .state = (uint32_t)sample->state,
        .stack =
            intern_has_room() ? java_stack_of(env, sample->frame_buffer, count, SAMPLE_DEPTH) : 0};
    recorder_put(RECORD_ACTIVITY, &activity, sizeof activity, URGENCY_LOW);
}

/* An even spread falls mostly on the sites with the most threads. */
static void sample_activity(JNIEnv *env, const jthread *threads, jint total)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    jthread chosen[MAX_SAMPLES] = {NULL};
    jint count = total < MAX_SAMPLES ? total : MAX_SAMPLES;
    for (jint i = 0; i < count; i++)
        chosen[i] = threads[(int64_t)i * total / count];
    jvmtiStackInfo *samples = NULL;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, count, chosen, SAMPLE_DEPTH + 1, &samples) !=
        JVMTI_ERROR_NONE)
        return;
    for (jint i = 0; i < count; i++)
        if (samples[i].state & JVMTI_THREAD_STATE_ALIVE)
            record_activity(env, &samples[i]);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)samples);
}

static void visit_threads(JNIEnv *env, enum survey survey, const jthread *threads, jint count)
{
    int memory = survey == SURVEY_IDENTITIES ? memory_open() : -1;
    if (survey == SURVEY_IDENTITIES && memory < 0)
        recorder_note("/proc/self/mem cannot be read, so threads older than the trace have no Java "
                      "identities.");
    for (jint i = 0; i < count && (*env)->PushLocalFrame(env, 32) == JNI_OK; i++) {
        if (survey == SURVEY_IDENTITIES)
            bind_running(env, threads[i], memory);
        else
            identity_rename(env, threads[i]);
        (*env)->PopLocalFrame(env, NULL);
    }
    if (memory >= 0)
        close(memory);
    if (count >= FEWEST_TO_SAMPLE)
        sample_activity(env, threads, count);
}

RARE void survey_threads(JNIEnv *env, enum survey survey)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    if (!jvm.ready || !recorder_active() || !memory_to_spare() ||
        (*env)->PushLocalFrame(env, 32) != JNI_OK)
        return;
    jint count = 0;
    jthread *threads = NULL;
    if ((*jvmti)->GetAllThreads(jvmti, &count, &threads) == JVMTI_ERROR_NONE) {
        (*env)->EnsureLocalCapacity(env, count + 2 * MAX_SAMPLES); /* or -Xcheck:jni complains */
        (*env)->ExceptionClear(env);
        visit_threads(env, survey, threads, count);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)threads);
    (*env)->PopLocalFrame(env, NULL);
}
