// What native code does to threads. Each function returns 0 if all went as it does with no agent.
#include <dlfcn.h>
#include <fcntl.h>
#include <jvmti.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// musl never unloads a library, and does not unwind a thread that exits or is cancelled. Debian has
// no C++ library for it.
#ifdef __GLIBC__
#include <stdexcept>
constexpr bool on_glibc = true;
#else
constexpr bool on_glibc = false;
#endif

namespace
{

JavaVM *jvm;
jclass guest_class;
sem_t running;

struct SetsOnUnwind {
    bool *flag;
    ~SetsOnUnwind()
    {
        *flag = true;
    }
};

void *run_and_join(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    void *result = nullptr;
    if (pthread_create(&thread, nullptr, routine, argument) == 0)
        pthread_join(thread, &result);
    return result;
}

void *exit_early(void *unwound)
{
    SetsOnUnwind guard{static_cast<bool *>(unwound)};
    pthread_setname_np(pthread_self(), "exits");
    pthread_exit(unwound);
}

int exits(const char *)
{
    bool unwound = false;
    return run_and_join(exit_early, &unwound) != &unwound || unwound != on_glibc;
}

void *wait_for_cancel(void *unwound)
{
    SetsOnUnwind guard{static_cast<bool *>(unwound)};
    pthread_setname_np(pthread_self(), "cancelled");
    sem_post(&running);
    for (;;)
        pause();
}

int cancels(const char *)
{
    bool unwound = false;
    pthread_t thread;
    void *result = nullptr;
    pthread_create(&thread, nullptr, wait_for_cancel, &unwound);
    sem_wait(&running);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    return result != PTHREAD_CANCELED || unwound != on_glibc;
}

void *throw_and_catch(void *argument)
{
#ifdef __GLIBC__
    try {
        throw std::runtime_error("caught");
    } catch (const std::exception &) {
        return argument;
    }
#else
    return argument;
#endif
}

int throws(const char *name)
{
    void *mark = const_cast<char *>(name);
    return throw_and_catch(mark) != mark || run_and_join(throw_and_catch, mark) != mark;
}

void *nothing(void *argument)
{
    return argument;
}

void *create_from_tiny_stack(void *argument)
{
    return run_and_join(nothing, argument);
}

int tiny(const char *)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, static_cast<size_t>(PTHREAD_STACK_MIN));
    pthread_t thread;
    void *result = nullptr;
    return pthread_create(&thread, &attributes, create_from_tiny_stack, &jvm) ||
           pthread_join(thread, &result) || result != &jvm;
}

void *attach_and_call_back(void *)
{
    JNIEnv *env;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, const_cast<char *>("visitor"), nullptr};
    jvm->AttachCurrentThread(reinterpret_cast<void **>(&env), &arguments);
    env->CallStaticVoidMethod(guest_class, env->GetStaticMethodID(guest_class, "callBack", "()V"));
    bool threw = env->ExceptionCheck();
    jvm->DetachCurrentThread();
    return threw ? nullptr : jvm;
}

int attaches(const char *)
{
    return !run_and_join(attach_and_call_back, nullptr);
}

int forks(const char *)
{
    pid_t child = fork();
    if (child == 0) {
        if (run_and_join(nothing, &child) == &child)
            execlp("true", "true", nullptr);
        _exit(1);
    }
    int status = 1;
    waitpid(child, &status, 0);
    return status;
}

// Loads a library, has it start a thread, and unloads it.
int plugs(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    auto work = reinterpret_cast<int (*)()>(library ? dlsym(library, "plugin_work") : nullptr);
    return !work || work() || dlclose(library) ||
           (on_glibc && dlopen(path, RTLD_LAZY | RTLD_NOLOAD));
}

// As a daemon might, takes over a descriptor that it does not own.
int steals(const char *path)
{
    struct stat wanted = {};
    struct stat found = {};
    stat(path, &wanted);
    int own = open("stolen", O_WRONLY | O_CREAT, 0600);
    for (int fd = 3; fd < 1024; fd++)
        if (fstat(fd, &found) == 0 && found.st_ino == wanted.st_ino)
            return dup2(own, fd) != fd;
    return 1;
}

// RTLD_NEXT depends on who calls. This library is not after itself, and musl is before it.
int searches(const char *)
{
    return dlsym(RTLD_NEXT, "Java_agent_Guest_call") || (on_glibc && !dlsym(RTLD_NEXT, "getpid"));
}

// glibc runs these destructors after the JVM is done with a thread, and before those of any key.
int stalls(const char *)
{
#ifdef __GLIBC__
    thread_local struct Stall {
        ~Stall()
        {
            for (;;)
                pause();
        }
    } stall;
#endif
    return 0;
}

const struct {
    const char *name;
    int (*function)(const char *);
} functions[] = {{"exits", exits},  {"cancels", cancels},   {"throws", throws},
                 {"tiny", tiny},    {"attaches", attaches}, {"forks", forks},
                 {"plugs", plugs},  {"steals", steals},     {"searches", searches},
                 {"stalls", stalls}};

void *linger(void *)
{
    pthread_setname_np(pthread_self(), "constructed");
    sem_post(&running);
    for (;;)
        pause();
}

__attribute__((constructor)) void start_before_any_hook()
{
    pthread_t thread;
    sem_init(&running, 0, 0);
    pthread_create(&thread, nullptr, linger, nullptr);
    sem_wait(&running);
}

} // namespace

extern "C" JNIEXPORT jint Java_agent_Guest_call(JNIEnv *env, jclass type, jstring name,
                                                jstring argument)
{
    env->GetJavaVM(&jvm);
    guest_class = static_cast<jclass>(env->NewGlobalRef(type));
    const char *wanted = env->GetStringUTFChars(name, nullptr);
    for (const auto &entry : functions)
        if (!strcmp(entry.name, wanted))
            return entry.function(env->GetStringUTFChars(argument, nullptr));
    return -1;
}

extern "C" JNIEXPORT jint Java_agent_Guest_redefine(JNIEnv *env, jclass, jclass type,
                                                    jbyteArray bytes)
{
    static jvmtiEnv *jvmti = [env] {
        jvmtiEnv *made;
        jvmtiCapabilities capabilities = {};
        capabilities.can_redefine_classes = 1;
        env->GetJavaVM(&jvm);
        jvm->GetEnv(reinterpret_cast<void **>(&made), JVMTI_VERSION_1_2);
        made->AddCapabilities(&capabilities);
        return made;
    }();
    jbyte *contents = env->GetByteArrayElements(bytes, nullptr);
    jvmtiClassDefinition definition = {type, env->GetArrayLength(bytes),
                                       reinterpret_cast<unsigned char *>(contents)};
    jvmtiError error = jvmti->RedefineClasses(1, &definition);
    env->ReleaseByteArrayElements(bytes, contents, JNI_ABORT);
    return error;
}
