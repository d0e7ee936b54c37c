/* A native library that misuses threads in three ways. See com/vendor/Codec.java. */
#include <jni.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <unistd.h>

struct stream {
    JavaVM *vm;
    jint callbacks;
};

static void *decode_loop(void *unused)
{
    while (pause())
        continue;
    return unused;
}

static void *convert_once(void *done)
{
    sem_post(done);
    return NULL;
}

static void *deliver(void *context)
{
    const struct stream *stream = context;
    for (jint i = 0; i < stream->callbacks; i++) {
        void *env;
        if ((*stream->vm)->AttachCurrentThread(stream->vm, &env, NULL) == JNI_OK)
            (*stream->vm)->DetachCurrentThread(stream->vm);
    }
    return NULL;
}

JNIEXPORT jboolean JNICALL Java_com_vendor_Codec_open(JNIEnv *env, jclass type)
{
    (void)env, (void)type;
    pthread_t thread;
    return pthread_create(&thread, NULL, decode_loop, NULL) == 0;
}

JNIEXPORT jboolean JNICALL Java_com_vendor_Codec_convert(JNIEnv *env, jclass type)
{
    (void)env, (void)type;
    sem_t done;
    sem_init(&done, 0, 0);
    pthread_t thread;
    return pthread_create(&thread, NULL, convert_once, &done) == 0 && sem_wait(&done) == 0;
}

JNIEXPORT jboolean JNICALL Java_com_vendor_Codec_stream(JNIEnv *env, jclass type, jint callbacks)
{
    (void)type;
    struct stream stream = {.callbacks = callbacks};
    pthread_t thread;
    return (*env)->GetJavaVM(env, &stream.vm) == JNI_OK &&
           pthread_create(&thread, NULL, deliver, &stream) == 0 && pthread_join(thread, NULL) == 0;
}
