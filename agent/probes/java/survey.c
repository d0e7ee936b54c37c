#include "probes/java/survey.h"

#include "core/base/arena.h"
#include "core/base/descriptor.h"
#include "probes/java/identity.h"
#include "probes/java/pool.h"
#include "probes/java/stack_samples.h"
#include "probes/java/thread_events.h"
#include "probes/java/thread_fields.h"
#include "record/libc_threads.h"
#include "stacks/hotspot.h"

#include <sys/mman.h>

#define SPARE_REFERENCES 16

struct threads {
    jthread *all;
    jint count;
};

static jfieldID atomic_value;

void survey_prepare(struct lookup *lookup)
{
    stack_samples_prepare(lookup);
    lookup_class(lookup, "java/util/concurrent/atomic/AtomicInteger");
    atomic_value = lookup_field(lookup, "value", "I");
}

/* The JVM aborts when one of its own allocations fails, so see first that there is some room. */
static bool memory_to_spare(void)
{
    void *pages = pages_reserve(STACK_SAMPLES_BYTES);
    return pages && munmap(pages, STACK_SAMPLES_BYTES) == 0;
}

static void with_all_threads(JNIEnv *env, void (*survey)(JNIEnv *, struct threads, void *),
                             void *context)
{
    if (!jvm.ready || !recorder_active() || !memory_to_spare() ||
        (*env)->PushLocalFrame(env, SPARE_REFERENCES) != JNI_OK)
        return;
    struct threads threads = {0};
    if ((*jvm.jvmti)->GetAllThreads(jvm.jvmti, &threads.count, &threads.all) == JVMTI_ERROR_NONE) {
        /* Or -Xcheck:jni complains. */
        (*env)->EnsureLocalCapacity(env, threads.count + SPARE_REFERENCES);
        (*env)->ExceptionClear(env);
        survey(env, threads, context);
    }
    jvm_release(threads.all);
    (*env)->PopLocalFrame(env, NULL);
}

static void bind_running(JNIEnv *env, jthread thread, int memory)
{
    jlong java_thread = (*env)->GetLongField(env, thread, thread_fields.java_thread);
    uint32_t tid = hotspot_tid_of(memory, (uintptr_t)java_thread);
    /* The field is cleared before the JavaThread is freed, so if it still stands the tid is right.
     */
    if (!tid || java_thread != (*env)->GetLongField(env, thread, thread_fields.java_thread))
        return;
    struct assignment assignment = identity_read_assignment(env, thread);
    if (assignment.carrier)
        thread_events_spare_virtual_threads();
    identity_bind(env, thread, &assignment,
                  (struct record_bind){.head.tid = tid, .surveyed = true});
}

static void bind_all(JNIEnv *env, struct threads threads, void *unused)
{
    (void)unused;
    int memory = memory_open();
    if (memory < 0) {
        recorder_note("/proc/self/mem cannot be read, so threads older than the trace have no Java "
                      "identities.");
        return;
    }
    for (jint i = 0;
         i < threads.count && (*env)->PushLocalFrame(env, 2 * POOL_REFERENCES) == JNI_OK; i++) {
        bind_running(env, threads.all[i], memory);
        (*env)->PopLocalFrame(env, NULL);
    }
    descriptor_close(memory);
}

void survey_identities(JNIEnv *env)
{
    with_all_threads(env, bind_all, NULL);
}

/* An even spread falls mostly on the sites with the most threads. */
static jint index_of_sample(jint sample, jint samples, jint threads)
{
    return (jint)((int64_t)sample * threads / samples);
}

static bool event_loop_is_stopping(JNIEnv *env, jobject worker)
{
    jfieldID owner = worker ? class_info_of(env, worker, A_TASK).layout->owner : NULL;
    jobject loop = owner ? (*env)->GetObjectField(env, worker, owner) : NULL;
    jfieldID stop_timeout = loop ? class_info_of(env, loop, AN_OWNER).layout->stop_timeout : NULL;
    return stop_timeout && (*env)->GetLongField(env, loop, stop_timeout);
}

static void add_pool_use(JNIEnv *env, jthread thread, struct record_activity *activity)
{
    jobject holder = thread_holder(env, thread);
    if (!holder)
        return;
    struct java_pool pool =
        pool_find(env, thread, holder, class_info_of(env, thread, A_THREAD).layout);
    if (pool.completed)
        activity->tasks = (uint64_t)(*env)->GetLongField(env, pool.worker, pool.completed) + 1;
    jobject control =
        pool.control ? (*env)->GetObjectField(env, pool.executor, pool.control) : NULL;
    if (control && (*env)->GetIntField(env, control, atomic_value) >= 0)
        activity->state |= STATE_POOL_SHUT_DOWN;
    if (pool.id && event_loop_is_stopping(env, pool.worker))
        activity->state |= STATE_POOL_SHUT_DOWN;
}

/* False if the ring had no room. */
static bool record_activity(JNIEnv *env, jthread thread, uint32_t stack)
{
    jint state = 0;
    (*jvm.jvmti)->GetThreadState(jvm.jvmti, thread, &state);
    if (!(state & JVMTI_THREAD_STATE_ALIVE))
        return true;
    identity_rename(env, thread, 0);
    struct record_activity activity = {
        .head = {.time_ns = clock_now_ns(),
                 .java_id = (uint64_t)(*env)->GetLongField(env, thread, thread_fields.id)},
        .state = (uint32_t)state,
        .stack = stack};
    add_pool_use(env, thread, &activity);
    return recorder_put(RECORD_ACTIVITY, &activity, sizeof activity, URGENCY_LOW);
}

static void sample_all(JNIEnv *env, struct threads threads, void *all_recorded)
{
    jint samples = threads.count < MAX_STACK_SAMPLES ? threads.count : MAX_STACK_SAMPLES;
    jthread chosen[MAX_STACK_SAMPLES];
    uint32_t stacks[MAX_STACK_SAMPLES] = {0};
    for (jint i = 0; i < samples; i++)
        chosen[i] = threads.all[index_of_sample(i, samples, threads.count)];
    stack_samples_take(env, chosen, samples, stacks);
    jint recorded = 0;
    for (jint i = 0, sample = 0;
         i < threads.count && (*env)->PushLocalFrame(env, 2 * POOL_REFERENCES) == JNI_OK; i++) {
        bool has_stack = i == index_of_sample(sample, samples, threads.count);
        recorded += record_activity(env, threads.all[i], has_stack ? stacks[sample++] : 0);
        (*env)->PopLocalFrame(env, NULL);
    }
    *(bool *)all_recorded = recorded == threads.count;
}

static bool put_mark(enum record_type type)
{
    struct record_head mark = {.time_ns = clock_now_ns()};
    return recorder_put(type, &mark, sizeof mark, URGENCY_LOW);
}

void survey_activity(JNIEnv *env, bool last)
{
    bool roll_call = last && put_mark(RECORD_ROLL_CALL);
    bool all_recorded = false;
    with_all_threads(env, sample_all, &all_recorded);
    if (roll_call && all_recorded)
        put_mark(RECORD_ROLL_CALL_OVER);
}

struct question {
    bool (*test)(JNIEnv *, jthread);
    bool answer;
};

static void ask_all(JNIEnv *env, struct threads threads, void *context)
{
    struct question *question = context;
    for (jint i = 0; i < threads.count && !question->answer &&
                     (*env)->PushLocalFrame(env, 2 * POOL_REFERENCES) == JNI_OK;
         i++) {
        question->answer = question->test(env, threads.all[i]);
        (*env)->PopLocalFrame(env, NULL);
    }
}

bool survey_any(JNIEnv *env, bool (*test)(JNIEnv *, jthread))
{
    struct question question = {test, false};
    with_all_threads(env, ask_all, &question);
    return question.answer;
}
