/* Every name of a library, a pool or an idle frame that the diagnosis knows. */
#pragma once

#include "core/model/model.h"

/* Spaces separate the names in these lists. */
extern const char jdk_packages[], library_packages[], page_packages[], shared_domains[];
extern const char plumbing_packages[], plumbing_marks[], runtime_libraries[], launcher_packages[];
extern const char generated_marks[], factory_methods[], worker_marks[], server_marks[],
    client_marks[];
/* For telling the code under test from what runs it. */
extern const char test_runner_packages[], test_launchers[], build_tool_packages[],
    build_launchers[];
extern const char passing_thread_starters[];
extern const char reflection_classes[], jdk_thread_starters[], jdk_thread_classes[],
    jdk_pool_names[];

bool starts_with_any(const char *text, const char *list);
bool contains_any(const char *text, const char *list);

/* These end in NULL. */
extern const char *const default_name_patterns[], *const numbered_pool_names[],
                                                      *const jdk_service_names[];

/* What a frame says of a thread that is in it. */
enum sign {
    SIGN_NONE,
    SIGN_IDLE,
    SIGN_QUEUE,  /* idle, unless a pool's task is doing the waiting */
    SIGN_TASK,   /* a pool's worker is running a task */
    SIGN_WORKER, /* the loop of a worker, which is idle if it waits right there */
    SIGN_SOCKET_READ,
    SIGN_ACCEPT,
    SIGN_STATIC,        /* a class is being initialised, which happens once for each loader */
    SIGN_CACHED_WORKER, /* builds an executor that is only a worker of a pool with no bound */
    SIGN_CAPPED_WORKER, /* the same, for a pool whose bound is not on record */
    SIGN_ENDED_BY_GC,   /* builds a pool that shuts down when it is collected */
    SIGN_SPRING_ASYNC,  /* starts a thread for each task */
};

enum sign sign_of(const struct model *model, uint32_t id);
/* One more than the depth of the innermost frame with that sign; 0 if the stack has none. */
size_t sign_depth(const struct model *model, uint32_t stack, enum sign sign);

enum pool_kind {
    POOL_PLAIN,
    POOL_SCHEDULER, /* its bound is its core size, to which it grows whether busy or not */
    POOL_TIMER,
    POOL_FORK_JOIN, /* its bound is its parallelism, which it passes when workers block */
    POOL_CARRIERS,  /* the fork-join pool that runs virtual threads */
};

enum pool_kind pool_kind_of(const struct model *model, const pb_thread *worker);

/* A native library that keeps a team of threads, often one for each thread that calls it. */
struct team_library {
    const char *files, *name;
    const char *variable; /* that sets the size of a team */
};

/* NULL if the origin's threads run any other code. */
const struct team_library *team_library_of(const struct model *model, const struct origin *origin);
