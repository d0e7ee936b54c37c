/* A joinable thread's stack stays mapped until it is joined or detached. */
#include "probes/native/hooks.h"

#include <errno.h>
#include <pthread.h>

static void record_join(pthread_t thread)
{
    int errno_before = errno;
    struct record_join record = {.head.time_ns = clock_now_ns(), .pthread = thread};
    recorder_put(RECORD_JOIN, &record, sizeof record, URGENCY_NORMAL);
    errno = errno_before;
}

/* Recorded first: afterwards another thread may have the same id already. */
static int join(pthread_t thread, void **result)
{
    record_join(thread);
    return pthread_join(thread, result);
}

static int detach(pthread_t thread)
{
    record_join(thread);
    return pthread_detach(thread);
}

static int try_join(pthread_t thread, void **result)
{
    int error = pthread_tryjoin_np(thread, result);
    if (!error)
        record_join(thread);
    return error;
}

static int timed_join(pthread_t thread, void **result, const struct timespec *deadline)
{
    int error = pthread_timedjoin_np(thread, result, deadline);
    if (!error)
        record_join(thread);
    return error;
}

struct hook pthread_join_hook = {
    .symbol = "pthread_join", .variants = {join}, .next = {pthread_join}};
struct hook pthread_detach_hook = {
    .symbol = "pthread_detach", .variants = {detach}, .next = {pthread_detach}};
struct hook pthread_tryjoin_hook = {
    .symbol = "pthread_tryjoin_np", .variants = {try_join}, .next = {pthread_tryjoin_np}};
struct hook pthread_timedjoin_hook = {
    .symbol = "pthread_timedjoin_np", .variants = {timed_join}, .next = {pthread_timedjoin_np}};
