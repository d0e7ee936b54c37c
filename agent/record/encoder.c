#define ZSTD_STATIC_LINKING_ONLY /* for a context that never allocates */
#include "record/encoder.h"

#include "core/base/arena.h"

#define ZSTD_BYTES (2U << 20)
#define FULL_FRAME_BYTES (32U << 10)
#define GENERATION_BYTES 16

bool encoder_reserve(struct encoder *encoder, frame_sink *sink, void *context)
{
    encoder->sink = sink;
    encoder->context = context;
    void *workspace = pages_reserve(ZSTD_BYTES);
    encoder->zstd = workspace ? ZSTD_initStaticCCtx(workspace, ZSTD_BYTES) : NULL;
    if (!encoder->zstd)
        return false;
    /* The next level up saves a tenth of the bytes for half as much time again. */
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_compressionLevel, -1);
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_hashLog, 10);
    ZSTD_CCtx_setParameter(encoder->zstd, ZSTD_c_checksumFlag, 1);
    return true;
}

static void end_frame(struct encoder *encoder)
{
    if (!encoder->frame_bytes)
        return;
    size_t bytes = ZSTD_compress2(encoder->zstd, encoder->compressed, sizeof encoder->compressed,
                                  encoder->frame, encoder->frame_bytes);
    encoder->sink(encoder->context, ZSTD_isError(bytes) ? NULL : encoder->compressed, bytes,
                  encoder->frame_events);
    encoder->frame_bytes = encoder->frame_events = 0;
    encoder->frame_has_generation = false;
}

static void pack(struct encoder *encoder, const pb_event *event)
{
    pb_trace trace = PB_INIT(TRACE);
    trace.n_event = 1;
    trace.event = (pb_event **)&event;
    /* A Steps event is at most a third of a frame, and measuring one costs as much as packing. */
    if (event->body_case == EVENT(STEPS) ||
        threadtrace__trace__get_packed_size(&trace) <=
            FRAME_MAX_BYTES - FULL_FRAME_BYTES - GENERATION_BYTES)
        encoder->frame_bytes +=
            threadtrace__trace__pack(&trace, encoder->frame + encoder->frame_bytes);
}

/* Each frame says how many sweeps came before it, so that a reader that has missed one does not
 * trust the ids that it knows. A Process goes first, as it may begin another run. */
static void state_generation(struct encoder *encoder, const pb_event *next)
{
    if (next->body_case == EVENT(SWEEP)) {
        encoder->generation = next->sweep->generation;
    } else if (encoder->generation && !encoder->frame_has_generation) {
        pb_sweep sweep = PB_INIT(SWEEP);
        sweep.generation = encoder->generation;
        pb_event event = event_of(&sweep, 0);
        pack(encoder, &event);
    }
    encoder->frame_has_generation = true;
}

static void add(struct encoder *encoder, const pb_event *event)
{
    if (event->body_case != EVENT(PROCESS))
        state_generation(encoder, event);
    pack(encoder, event);
    encoder->frame_events += event->body_case == EVENT(STEPS) ? event->steps->type.len
                                                              : event->body_case == EVENT(FAILURE);
    if (encoder->frame_bytes >= FULL_FRAME_BYTES)
        end_frame(encoder);
}

static void end_steps(struct encoder *encoder)
{
    if (!encoder->steps.count)
        return;
    pb_steps steps = steps_take(&encoder->steps);
    pb_event event = event_of(&steps, 0);
    add(encoder, &event);
}

void encoder_step(struct encoder *encoder, const struct step *step)
{
    if (!steps_add(&encoder->steps, step))
        end_steps(encoder);
}

void encoder_event(void *encoder, const pb_event *event)
{
    end_steps(encoder);
    add(encoder, event);
}

void encoder_flush(struct encoder *encoder)
{
    end_steps(encoder);
    end_frame(encoder);
}
