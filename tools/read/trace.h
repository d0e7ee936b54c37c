/* From a trace to its model, in one pass. Memory does not grow with threads that have ended. */
#pragma once

#include "cli/moment.h"
#include "core/model/model.h"
#include "read/reader.h"

/* Address space, for about three million threads alive at once. */
#define MODEL_BYTES (1UL << 30)

/* Optional calls made while a trace is read. Events and steps come just before the model takes
 * them; Steps events come only as steps. */
struct trace_hooks {
    void (*on_event)(void *context, const struct model *model, const pb_event *event);
    void (*on_step)(void *context, const struct model *model, const struct step *step);
    void (*on_end)(void *context, const struct model *model, const struct thread *thread);
    void (*on_gap)(void *context, const struct model *model, const struct gap *gap);
    /* After a run's last event. If another run follows in the input, it gets a new model. */
    void (*on_run_end)(void *context, const struct model *model);
    void *context;
};

struct event_sink {
    void (*take)(void *context, pb_event *event);
    void *context;
};

/* Events that do not come from a trace's file. They can be sent any number of times. */
struct event_source {
    void (*send)(void *context, struct event_sink sink);
    void *context;
};

struct trace_request {
    struct source source;
    /* Optional, and at most one. The source's path is then only a name. */
    struct input *input; /* the source, open already and not yet read; the caller closes it */
    struct event_source events;
    /* The model ends at `until`, and its counts begin at `since` (see model_forget_past). */
    struct moment since, until;
    bool window_only; /* work out the two times for the hooks, but fold the whole trace */
    struct trace_hooks hooks;
};

struct trace {
    const char *name;    /* the path, or "standard input" */
    struct model *model; /* of the last run in the input */
    /* The window, in the model's time, once the process is known: 0 and UINT64_MAX if not set. */
    uint64_t since_us, until_us;
    uint32_t runs;
    uint32_t first_segment;
    uint64_t gaps, skipped_bytes, first_gap_offset; /* damage */
    uint64_t cut_bytes;                             /* of a last frame that is not whole */
    bool gzip_broken;
    bool begins_later; /* than the window ends, which is then the error */
    char error[512];   /* a phrase to follow the name */
};

/* On false, `error` says why and there is nothing to free. Reading stops early, with true, once
 * stdout has failed. */
bool trace_read(const struct trace_request *request, struct trace *trace);
void trace_free(struct trace *trace);
