/* A library that another one loads, uses and unloads. */
#include <pthread.h>

int plugin_work(void);

static void *plugin_worker(void *argument)
{
    pthread_setname_np(pthread_self(), "plugin");
    return argument;
}

int plugin_work(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, plugin_worker, NULL) || pthread_join(thread, NULL);
}
