#include "probes/java/grace.h"

#include "core/base/clock.h"
#include "core/limits/procfs.h"
#include "core/limits/tasks.h"
#include "core/model/kinds.h"
#include "core/sites/known.h"
#include "probes/java/pool.h"
#include "probes/java/survey.h"
#include "probes/java/thread_fields.h"
#include "stacks/java_names.h"

#include <poll.h>
#include <stdio.h>

#define POLL_MS 2
#define OUR_NAME "threadtrace"

/* The JVM's state for a thread that has been woken changes only once it has had a CPU. */
static void note_if_runnable(void *any, uint32_t tid)
{
    static struct procfs procfs = {.root = ""};
    if (*(bool *)any)
        return;
    char folder[48];
    snprintf(folder, sizeof folder, "/proc/self/task/%u", tid);
    const char *line = procfs_read(&procfs, folder, "stat");
    const char *name = strchr(line, '(');
    const char *end = strrchr(line, ')');
    *(bool *)any = name && end && !strncmp(end, ") R", strlen(") R")) &&
                   jvm_thread_kind(name + 1, KIND(JAVA)) == KIND(JAVA) &&
                   strncmp(name + 1, OUR_NAME, strlen(OUR_NAME)) != 0;
}

static bool any_is_runnable(void)
{
    bool any = false;
    tasks_each("/proc/self", note_if_runnable, &any);
    return any;
}

/* An idle worker and the JDK's cleaner wait with a time limit too, but in every JVM and for ever.
 */
static bool will_wake(JNIEnv *env, jthread thread)
{
    jint state = 0;
    (*jvm.jvmti)->GetThreadState(jvm.jvmti, thread, &state);
    if (!(state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT))
        return false;
    if (state & JVMTI_THREAD_STATE_SLEEPING)
        return true;
    jobject holder = thread_holder(env, thread);
    if (!holder || pool_find(env, thread, holder, class_info_of(env, thread, A_THREAD).layout).id)
        return false;
    char *class_name = java_class_name((*env)->GetObjectClass(env, thread));
    bool the_jdks = class_name && starts_with_any(class_name, jdk_thread_classes);
    jvm_release(class_name);
    return !the_jdks;
}

void grace_wait(JNIEnv *env, uint32_t most_ms)
{
    uint64_t deadline_ns = clock_now_ns() + most_ms * NS_PER_MS;
    /* The kernel is asked twice, to catch a thread that goes to sleep or wakes in between. */
    while (clock_now_ns() < deadline_ns &&
           (any_is_runnable() || survey_any(env, will_wake) || any_is_runnable()))
        poll(NULL, 0, POLL_MS);
}
