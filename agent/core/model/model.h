/* The fold over events: live threads, where they came from, history, limits and failures. The
 * agent and the tool run the same one. A model belongs to one thread at a time, lives in one arena
 * and calls no malloc. Read its fields freely; change them only through events and steps.
 * Any id or value in an event may be wrong, and is survived. */
#pragma once

#include "core/base/map.h"
#include "core/base/table.h"
#include "core/base/text.h"
#include "core/format/oom.h"
#include "core/format/references.h"
#include "core/format/steps.h"

#define HISTORY_POINTS 128
#define MAX_NOTES 32
/* Failures further apart than this belong to different runs. */
#define FAILURE_RUN_GAP_US 10000000U

/* A thread that is running, or that has ended and still matters: it was never joined, or it was
 * there at the latest failure. */
struct thread {
    pb_thread is;
    struct thread *prev, *next; /* in order of start */
    bool stale;                 /* not yet confirmed by the checkpoint being read */
};

struct origin {
    pb_origin is;
    pb_totals totals; /* its history is `history` below */
    uint32_t live;
    uint32_t *history; /* HISTORY_POINTS values, or NULL if all are 0 */
};

struct model {
    struct arena *arena;
    const pb_process *process; /* never NULL */
    const pb_source *source;   /* never NULL */
    uint64_t now_us;           /* of the latest event */
    uint64_t since_us;         /* see model_forget_past */

    struct thread *threads;
    uint32_t live, peak_live;
    struct origin *origins[MAX_ORIGINS]; /* may have gaps; [0] is always there */
    uint32_t origin_end;                 /* one past the highest id so far */
    uint32_t generation;                 /* when it changes, an id may get a new meaning */

    /* Point i of a history is the value at (i + 1) * history_step_us. When the points are used
     * up, every other one goes and the step doubles. */
    uint64_t history_step_us;
    uint32_t history_count;
    uint32_t failure_history[HISTORY_POINTS]; /* failures so far */

    uint64_t failures;
    uint64_t run_failures, run_first_us, run_last_us; /* the latest run of failures */
    /* The latest failure that came with limits, else the first; NULL if there was none. The
     * `at_failure` fields of threads and totals are as of this one. */
    const pb_failure *failure;
    uint64_t failure_us;

    const pb_limits *limits; /* the latest sample, or NULL */
    uint64_t limits_us;
    const pb_exit *exit; /* NULL if the JVM still runs or was killed */
    enum fate fate;      /* which of those; set by whoever can look at the machine, not by events */
    const pb_earlier_run *earlier_run; /* or NULL */
    pb_loss loss;
    const char *notes[MAX_NOTES];
    uint32_t note_count;
    bool out_of_room; /* the arena was too small for something */

    /* Optional. Called once for each thread as it ends. */
    void (*on_end)(void *context, const struct thread *thread);
    void *on_end_context;

    /* The rest is the model's own. */
    bool in_checkpoint;
    struct map by_tid, by_pthread; /* the running threads, and the unjoined ones */
    struct map workers;            /* how many each pool has */
    uint32_t text_end, frame_end, stack_end, role_end;
    char *texts[MAX_TEXTS];
    pb_frame *frames[MAX_FRAMES];
    pb_stack *stacks[MAX_STACKS];
    pb_role *roles[MAX_ROLES];
};

/* Includes ended threads that still matter: test `is.ended` or `is.live_at_failure`. */
#define model_for_each_thread(model, each)                                                         \
    for (const struct thread *each = (model)->threads; each; each = each->next)

/* `arena_bytes` is the most that its arena may grow to. */
struct model *model_create(size_t arena_bytes);
void model_destroy(struct model *model);

/* The model copies what it keeps. A Steps event applies each of its steps. */
void model_apply(struct model *model, const pb_event *event);
void model_step(struct model *model, const struct step *step);
/* Sets what a START step says of its thread. */
void thread_take_start(pb_thread *is, const struct step *step);

/* Zeroes counts and forgets failures, so that they cover only what follows. Live threads stay. */
void model_forget_past(struct model *model);
/* Forgets everything but the definitions, for a new run in the same process. */
void model_restart(struct model *model);

/* Emits the events from which an empty model becomes this one. */
void model_checkpoint(const struct model *model, void (*emit)(void *context, const pb_event *),
                      void *context);

/* The running thread with this tid, or the ended one that holds this pthread's stack, or NULL. */
struct thread *model_thread(const struct model *model, uint32_t tid);
struct thread *model_unjoined(const struct model *model, uint64_t pthread);

/* The message that defines an id, or for a text just its characters. NULL if there is none. */
const void *model_definition(const struct model *model, enum id_table table, uint32_t id);

/* None of these returns NULL: an unknown id gives an empty value, or origin 0. */
const char *model_text(const struct model *model, uint32_t id);
const pb_frame *model_frame(const struct model *model, uint32_t id);
const pb_stack *model_stack(const struct model *model, uint32_t id);
const pb_role *model_role(const struct model *model, uint32_t id);
struct origin *model_origin(const struct model *model, uint32_t id);

/* Whether it was made from thread dumps, an hs_err file, a log or a JFR recording. */
static inline bool model_is_from_files(const struct model *model)
{
    return model->source->type >= SOURCE(LOG);
}

/* Whether its source shows where threads are started. */
static inline bool model_has_creators(const struct model *model)
{
    return model->source->type == SOURCE(TRACE) || model->source->type == SOURCE(JFR);
}

/* Adds "com.shop.Cart.save(Cart.java:88)" or "pool_start (libfoo.so+0x11a0)", unescaped. */
void model_describe_frame(const struct model *model, uint32_t id, struct text *out);
