#include "probes/java/sampler.h"

#include "probes/common/thread_state.h"
#include "probes/java/grace.h"
#include "probes/java/survey.h"
#include "record/futex.h"

#define NAME "threadtrace sampler"
#define STOP_TIMEOUT_S 1
/* Whoever asks for a grace depends on the last samples, on a busy machine too. */
#define PATIENT_STOP_TIMEOUT_S 10
#define LONG_SLEEP_NS (86400 * NS_PER_S)

static struct {
    jthreadGroup group;
    pthread_t thread;
    uint32_t grace_ms;
    bool has_thread; /* that is yet to be joined */
    atomic_bool running, stopping;
    _Atomic uint32_t asked, done; /* samples */
} sampler;

static uint32_t ask(void)
{
    uint32_t ticket = ++sampler.asked;
    futex_wake(&sampler.asked);
    return ticket;
}

static void ask_without_waiting(void)
{
    ask();
}

static void report_done(uint32_t ticket)
{
    sampler.done = ticket;
    futex_wake(&sampler.done);
}

static void serve(JNIEnv *env)
{
    for (;;) {
        uint32_t ticket = sampler.asked;
        if (ticket == sampler.done) {
            futex_wait(&sampler.asked, ticket, LONG_SLEEP_NS);
            continue;
        }
        bool last = sampler.stopping;
        if (last && sampler.grace_ms)
            grace_wait(env, sampler.grace_ms);
        survey_activity(env, last);
        if (last)
            return;
        report_done(ticket);
    }
}

/* It stays attached, as attaching needs memory and mappings that a failing JVM may not have. But it
 * detaches before the JVM ends, which would wait 300 ms for a thread that is in native code. */
static void *run(void *argument)
{
    recorder_announce_thread(NAME, argument);
    thread_state_adopt_agent();
    JavaVMAttachArgs identity = {JNI_VERSION_1_6, NAME, sampler.group};
    void *env = NULL;
    if ((*jvm.vm)->AttachCurrentThreadAsDaemon(jvm.vm, &env, &identity) == JNI_OK) {
        serve(env);
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
    }
    sampler.running = false;
    report_done(sampler.asked);
    return NULL;
}

/* In the system group, it is not among the threads that an application counts as its own. */
static jthreadGroup system_group(JNIEnv *env)
{
    jint count = 0;
    jthreadGroup *groups = NULL;
    (*jvm.jvmti)->GetTopThreadGroups(jvm.jvmti, &count, &groups);
    jthreadGroup group = count ? (*env)->NewGlobalRef(env, groups[0]) : NULL;
    jvm_release(groups);
    return group;
}

static bool join_sampler(void)
{
    unsigned timeout_s =
        sampler.grace_ms ? sampler.grace_ms / 1000 + PATIENT_STOP_TIMEOUT_S : STOP_TIMEOUT_S;
    sampler.has_thread = sampler.has_thread && !recorder_join_thread(sampler.thread, timeout_s);
    return !sampler.has_thread;
}

void sampler_configure(uint32_t grace_ms)
{
    sampler.grace_ms = grace_ms;
}

void sampler_start(JNIEnv *env)
{
    if (!jvm.ready || !join_sampler())
        return;
    sampler.stopping = false;
    if (!sampler.group)
        sampler.group = system_group(env);
    recorder_on_samples_due(ask_without_waiting);
    sampler.running = true;
    sampler.has_thread = recorder_create_thread(&sampler.thread, run);
    if (sampler.has_thread)
        return;
    sampler.running = false;
    recorder_note("The agent's sampler thread could not be created, so the trace does not say what "
                  "threads were doing.");
}

void sampler_sample(uint64_t timeout_ms)
{
    uint32_t ticket = ask();
    /* A sampler that stops after this test answers every ticket as it goes. */
    if (sampler.running)
        counter_await(&sampler.done, ticket, timeout_ms);
}

void sampler_stop(void)
{
    sampler.stopping = true;
    ask();
    join_sampler();
}
