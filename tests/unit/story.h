/* Makes a model from a story of threads, told in a few calls, for tests of the diagnosis. A test
 * has one story, which begins at the first call with a JVM of two cores and its own few threads. */
#pragma once

#include "core/explain/diagnosis.h"

#define MILLISECOND 1000ULL
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

#define STORY_JVM_THREADS 4
#define EXECUTOR "java.util.concurrent.ThreadPoolExecutor"
#define EXECUTE EXECUTOR ".addWorker:945 " EXECUTOR ".execute:1353 "

#define PARKED 0x291
#define IN_NATIVE 0x400005
/* The bottom of a request's stack. */
#define IN_REQUEST " org.apache.Server.handle:7 " EXECUTOR ".runWorker:1 java.lang.Thread.run:833"

/* A sort of thread. */
struct cast {
    uint32_t origin;
    const char *name; /* each '#' becomes the pool's number, and each '@' the thread's in it */
    const char *pool_class;
    uint32_t pool_max;
    uint32_t pool_size; /* threads before the next pool begins; 0 for one pool, if it has a class */
    bool same_pool;     /* they join the latest pool */
    uint64_t built_ms;  /* if the origin has a builder; 0 for the start of the first worker */
    uint32_t flags;
    bool no_java; /* it has only the kernel's name */
};

struct model *story_model(void);
/* Begins a new story, and records each of its events in the sample that it returns. */
struct sample *story_record(void);
void story_cpus(uint32_t cpus);
void story_wait(uint64_t us);

/* `frames` is like "a.B.inner:12 a.C.outer:3"; Thread.start's own frames are added. NULL gives an
 * origin with no stacks. */
uint32_t story_origin(const char *frames, uint32_t parent);
/* The same for the workers of pools whose builder is on record. */
uint32_t story_built_origin(const char *built_by, const char *started_by);
/* A frame may end in "@SOURCE". Such frames come from this loader, from now on. */
void story_loader(uint32_t loader);
uint32_t story_native_origin(const char *library, const char *routine, const char *frames);

/* Starts threads, waiting after each. Their tids are consecutive; returns the first. */
uint32_t story_start(struct cast cast, uint32_t count, uint64_t gap_us);
void story_end(uint32_t tid, bool unjoined);
void story_sample(uint32_t tid, uint32_t state, const char *frames);
/* A sample of parked threads, each of which has done so many more tasks. */
void story_survey(uint32_t first, uint32_t count, uint32_t tasks);
void story_stack_use(uint32_t origin, uint64_t resident_each_bytes, uint64_t deepest_bytes);

/* A sample of a cgroup's task limit, and a failure at one that the live threads fill. */
void story_limit(uint64_t max_tasks);
void story_fail(uint32_t origin);

/* In a scratch arena of the agent's size. */
const struct diagnosis *story_diagnosis(const char *packages);
/* The verdict as the agent would log it. */
const char *story_verdict(void);

#define assert_verdict_is(cause_, rule_)                                                           \
    cr_assert_str_eq(format("%s by %s", cause_name(story_diagnosis(NULL)->verdict.cause),          \
                            rule_name(story_diagnosis(NULL)->verdict.rule)),                       \
                     cause_ " by " rule_, "not %s by %s:\n%s", cause_, rule_, story_verdict())

/* Writes the model to a trace file as one checkpoint. */
void story_save(const char *path, uint64_t run_id, uint32_t segment);
