#include "jvm/room.h"

#include "cli/message.h"
#include "core/base/text.h"
#include "core/limits/limits.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define AGENT_THREADS 2 /* the writer and the sampler */
/* Those, the listener, jattach itself, and a few for a collector or compiler to add. */
#define LISTENER_ROOM (AGENT_THREADS + 7)
/* What room is lost between two samples, it must be able to lose again several times. */
#define SAMPLE_GAP_MS 100
#define GROWTH_MARGIN 5

/* What the agent takes when it is first loaded, rounded up. Each of its threads may reserve a
 * malloc arena of 64 MiB. */
#define AGENT_RESERVED_BYTES (192U << 20)
#define AGENT_RESIDENT_BYTES (4U << 20)

#define READER_BYTES (1U << 20)

/* The budget with the least room, and how many threads that is once the agent is loaded. */
struct room {
    const pb_budget *budget;
    uint64_t threads;
};

static struct room room_under(const pb_limits *limits, const struct need *need)
{
    struct room least = {NULL, UINT64_MAX};
    for (size_t i = 0; i < limits->n_budget; i++) {
        const pb_budget *budget = limits->budget[i];
        pb_budget loaded = *budget;
        if (need->loads_agent && budget_in_bytes(budget))
            loaded.used += budget_resource(budget) == RESOURCE_RESIDENT_MEMORY
                               ? AGENT_RESIDENT_BYTES
                               : AGENT_RESERVED_BYTES;
        uint64_t threads = budget_room(&loaded, need->stack_bytes);
        if (threads < least.threads)
            least = (struct room){budget, threads};
    }
    return least;
}

static bool refuse(const struct target *target, const struct need *need, const char *limit,
                   uint64_t room, uint64_t wanted)
{
    complain("refusing to attach to JVM %d: %s leaves room for %" PRIu64 " more threads, and "
             "attaching needs %" PRIu64
             ". %s'threadtrace inspect %d' is safe, and names the limit.",
             target->pid, limit, room, wanted,
             need->starts_listener ? "A JVM that cannot start its attach listener dies, so do not "
                                     "run jstack or jcmd either. "
                                   : "",
             target->pid);
    return false;
}

static bool has_visible_room(const struct target *target, const struct need *need)
{
    struct arena *arena = allocated(arena_create(READER_BYTES));
    struct limits_reader *reader = allocated(limits_open(arena, "", target->pid));
    struct room room = room_under(limits_read(reader, LIMITS_FULL), need);
    uint64_t wanted = need->starts_listener ? LISTENER_ROOM : AGENT_THREADS;
    if (need->starts_listener && room.threads >= wanted) {
        uint64_t before = room.threads;
        poll(NULL, 0, SAMPLE_GAP_MS);
        room = room_under(limits_read(reader, LIMITS_FULL), need);
        wanted += room.budget ? GROWTH_MARGIN * saturating_sub(before, room.threads) : 0;
    }
    bool enough = !room.budget || room.threads >= wanted;
    if (!enough) {
        char buffer[256];
        struct text limit = text_over(buffer, sizeof buffer);
        text_add(&limit, "%s, at %" PRIu64 " of %" PRIu64 "%s,", limit_row(room.budget->type)->name,
                 room.budget->used, room.budget->max, budget_in_bytes(room.budget) ? " bytes" : "");
        refuse(target, need, buffer, room.threads, wanted);
    }
    arena_destroy(arena);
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

bool room_suffices(const struct target *target, const struct need *need)
{
    if (!has_visible_room(target, need))
        return false;
    if (!need->starts_listener || !shares_our_cgroups(target))
        return true;
    uint64_t room = threads_we_can_start();
    return room == LISTENER_ROOM ||
           refuse(target, need, "a limit that cannot be seen from here", room, LISTENER_ROOM);
}
