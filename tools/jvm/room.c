#include "jvm/room.h"

#include "cli/message.h"
#include "core/diagnose/limit.h"
#include "core/limits/limits.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>

/* The listener, the writer, jattach itself, and a few for a collector or compiler to add. */
#define LISTENER_ROOM 8
#define WRITER_STACK_BYTES (256U << 10)
/* Room is sampled for 100 ms. What it lost in that time, it must be able to lose five times. */
#define SAMPLES 5
#define SAMPLE_GAP_MS 25
#define GROWTH_MARGIN 5

#define MODEL_BYTES (64U << 20)

static const char *fullest_limit(struct model *model, const pb_limits *limits)
{
    pb_event event = event_of(limits, 0);
    model_apply(model, &event);
    struct limit_verdict verdict;
    if (!limit_judge(model, false, 0, model->arena, &verdict) || !verdict.gauge_count)
        return "a limit";
    enum {
        PHRASE_BYTES = 512
    };
    const struct gauge *gauge = &verdict.gauges[0];
    struct text text = text_over(allocated(arena_alloc(model->arena, PHRASE_BYTES)), PHRASE_BYTES);
    text_add(&text, "%s (%" PRIu64 " of %" PRIu64 "%s)", gauge->limit, gauge->used, gauge->max,
             gauge->in_bytes ? " bytes" : "");
    return text.data;
}

static bool refuse(const struct target *target, const char *limit, uint64_t room, uint64_t needed,
                   const char *stake)
{
    complain("refusing to attach: %s leaves JVM %d room for %" PRIu64
             " more threads, and attaching "
             "needs %" PRIu64 ". %s 'threadtrace inspect %d' is safe, and names the limit.",
             limit, target->pid, room, needed, stake, target->pid);
    return false;
}

static bool has_room(const struct target *target, uint64_t stack_bytes, uint64_t needed,
                     int samples, const char *stake)
{
    struct model *model = allocated(model_create(MODEL_BYTES));
    struct limits_reader *reader = allocated(limits_open(model->arena, "", target->pid));
    const pb_limits *limits = limits_read(reader, LIMITS_FULL);
    uint64_t room = limits_room_for_threads(limits, stack_bytes);
    uint64_t most_room = room;
    uint64_t loss = 0;
    for (int i = 1; i < samples && room >= needed; i++) {
        poll(NULL, 0, SAMPLE_GAP_MS);
        limits = limits_read(reader, LIMITS_QUICK);
        room = limits_room_for_threads(limits, stack_bytes);
        if (room > most_room)
            most_room = room;
        else if (most_room != UINT64_MAX && most_room - room > loss)
            loss = most_room - room;
    }
    needed += GROWTH_MARGIN * loss;
    bool enough =
        room >= needed || refuse(target, fullest_limit(model, limits), room, needed, stake);
    model_destroy(model);
    return enough;
}

static bool shares_our_cgroups(const struct target *target)
{
    char cgroups[2][4096] = {"", ""};
    const char *const processes[] = {"/proc/self", target->proc};
    for (size_t i = 0; i < COUNT_OF(processes); i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/cgroup", processes[i]);
        FILE *file = fopen(path, "re");
        if (!file)
            return false;
        cgroups[i][fread(cgroups[i], 1, sizeof cgroups[i] - 1, file)] = '\0';
        fclose(file);
    }
    return !strcmp(cgroups[0], cgroups[1]);
}

static void *wait_at_gate(void *gate)
{
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* A container cannot see its pod's limit. But inside one we are under it too, and can try. */
static uint64_t threads_we_can_start(void)
{
    pthread_t threads[LISTENER_ROOM];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&gate);
    size_t count = 0;
    while (count < LISTENER_ROOM && !pthread_create(&threads[count], NULL, wait_at_gate, &gate))
        count++;
    pthread_mutex_unlock(&gate);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    return count;
}

bool room_for_listener(const struct target *target, uint64_t stack_bytes)
{
    static const char stake[] =
        "A JVM that cannot start its attach listener dies, so do not run jstack or jcmd either.";
    if (!has_room(target, stack_bytes, LISTENER_ROOM, SAMPLES, stake))
        return false;
    uint64_t room = shares_our_cgroups(target) ? threads_we_can_start() : LISTENER_ROOM;
    return room == LISTENER_ROOM ||
           refuse(target, "a limit that cannot be seen from here", room, LISTENER_ROOM, stake);
}

bool room_for_writer(const struct target *target)
{
    return has_room(target, WRITER_STACK_BYTES, 1, 1, "The agent has a thread of its own.");
}
