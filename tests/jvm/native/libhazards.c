/* Creates threads where a hook that entered the JVM, or kept a descriptor, would do harm. */
#include <dlfcn.h>
#include <jvmti.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void hazards_in_constructor(void);

static jvmtiEnv *jvmti;
/* A gated thread posts `waiting`, waits for `go`, creates a thread, and posts `created`. */
static sem_t waiting, go, created;
static _Thread_local jboolean gated;

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
    (void)reserved;
    const jvmtiCapabilities capabilities = {.can_suspend = 1, .can_tag_objects = 1};
    sem_init(&waiting, 0, 0);
    sem_init(&go, 0, 0);
    sem_init(&created, 0, 0);
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->AddCapabilities(jvmti, &capabilities);
    return JNI_VERSION_1_6;
}

static void take(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *name_itself(void *name)
{
    pthread_setname_np(pthread_self(), name);
    return NULL;
}

/* The usual idiom: the new thread is to start with all signals blocked. */
static void spawn(const char *name)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    if (gated) {
        sem_post(&waiting);
        take(&go);
    }
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, name_itself, (void *)name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_join(thread, NULL);
    if (gated)
        sem_post(&created);
}

void hazards_in_constructor(void)
{
    spawn("constructor");
}

JNIEXPORT void Java_agent_Hazards_gateThisThread(JNIEnv *env, jclass type)
{
    (void)env, (void)type;
    gated = JNI_TRUE;
}

/* A number of 0 creates nothing, so that the caller can be compiled cheaply. */
JNIEXPORT void Java_agent_Hazards_spawn(JNIEnv *env, jclass type, jint number)
{
    (void)env, (void)type;
    char name[16];
    snprintf(name, sizeof name, "native-%d", number % 100000);
    if (number)
        spawn(name);
}

JNIEXPORT jboolean Java_agent_Hazards_loadAndUnload(JNIEnv *env, jclass type, jstring path)
{
    (void)type;
    const char *text = (*env)->GetStringUTFChars(env, path, NULL);
    void *library = dlopen(text, RTLD_LAZY);
    (*env)->ReleaseStringUTFChars(env, path, text);
    return library && dlsym(library, "constructs_is_loaded") && dlclose(library) == 0;
}

static void let_it_create(void)
{
    sem_post(&go);
    take(&created);
}

JNIEXPORT jint Java_agent_Hazards_openGateWhileSuspended(JNIEnv *env, jclass type, jthread thread)
{
    (void)env, (void)type;
    take(&waiting);
    jvmtiError error = (*jvmti)->SuspendThread(jvmti, thread);
    let_it_create();
    return (jint)(error | (*jvmti)->ResumeThread(jvmti, thread));
}

/* The JVM's own thread calls this, at a safepoint that lasts until it returns. */
static jvmtiIterationControl hold_safepoint(jlong class_tag, jlong bytes, jlong *tag, void *unused)
{
    (void)class_tag, (void)bytes, (void)unused;
    *tag = 0;
    let_it_create();
    return JVMTI_ITERATION_ABORT;
}

JNIEXPORT jint Java_agent_Hazards_openGateAtSafepoint(JNIEnv *env, jclass type, jboolean really)
{
    (void)env, (void)type;
    if (!really)
        return 0;
    take(&waiting);
    return (jint)(*jvmti)->IterateOverHeap(jvmti, JVMTI_HEAP_OBJECT_EITHER, hold_safepoint, NULL);
}

JNIEXPORT jint Java_agent_Hazards_serveThroughJni(JNIEnv *env, jclass type, jclass server,
                                                  jobject work)
{
    (void)type;
    jmethodID serve = (*env)->GetStaticMethodID(env, server, "serve", "(Ljava/lang/Runnable;)I");
    return (*env)->CallStaticIntMethod(env, server, serve, work);
}

/* As a daemon might, but for those from which the JVM loads classes. */
JNIEXPORT void Java_agent_Hazards_closeDescriptors(JNIEnv *env, jclass type)
{
    (void)env, (void)type;
    for (int fd = STDERR_FILENO + 1; fd < 256; fd++) {
        char link[32];
        char target[4096] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
        if (readlink(link, target, sizeof target - 1) > 0 && !strstr(target, "/lib/modules") &&
            !strstr(target, ".jar"))
            close(fd);
    }
}
