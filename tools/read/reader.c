#include "read/reader.h"

#include "cli/message.h"
#include "core/base/arena.h"
#include "read/foreign.h"

#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#define MAGIC_BYTES 4U
#define PACKED_MAX_BYTES ZSTD_COMPRESSBOUND(FRAME_MAX_BYTES)
#define READ_BYTES (64U << 10)
/* Address space for one frame's events. Two bytes can unpack to a message of hundreds. */
#define UNPACKED_MAX_BYTES (64U << 20)
/* Each frame that fails costs up to a frame's work, however short it is. */
#define MAX_FAILED_FRAMES 20000
/* Past the first few megabytes, contents are far less than this many times the input. */
#define MAX_EXPANSION 1000
#define FREE_CONTENT_BYTES (8U << 20)

struct reader {
    struct input *input;
    ZSTD_DCtx *zstd;
    struct arena *unpacked;
    uint8_t head[FOREIGN_HEAD_BYTES]; /* the input's first bytes */
    size_t head_bytes;
    bool recognised, exited, at_end;
    uint32_t failed_frames; /* in a row */
    uint64_t content_bytes;
    uint64_t offset;   /* of buffer[start] in the input */
    size_t start, end; /* what is unread in the buffer */
    uint8_t buffer[2 * (PACKED_MAX_BYTES + READ_BYTES)];
    uint8_t content[FRAME_MAX_BYTES];
};

enum finding {
    FRAME_WHOLE,
    FRAME_INCOMPLETE,
    FRAME_DAMAGED,
};

struct reader *reader_open(struct input *input)
{
    struct reader *reader = allocated(malloc(sizeof *reader));
    memset(reader, 0, offsetof(struct reader, buffer));
    reader->input = input;
    reader->zstd = allocated(ZSTD_createDCtx());
    reader->unpacked = allocated(arena_create(UNPACKED_MAX_BYTES));
    return reader;
}

void reader_close(struct reader *reader)
{
    ZSTD_freeDCtx(reader->zstd);
    arena_destroy(reader->unpacked);
    free(reader);
}

static bool refill(struct reader *reader, struct text *error)
{
    if (reader->end + READ_BYTES > sizeof reader->buffer) {
        reader->end -= reader->start;
        memmove(reader->buffer, reader->buffer + reader->start, reader->end);
        reader->start = 0;
    }
    uint8_t *fresh = reader->buffer + reader->end;
    ssize_t count = input_read(reader->input, fresh, READ_BYTES, reader->exited, error);
    if (count < 0)
        return false;
    size_t room = sizeof reader->head - reader->head_bytes;
    size_t kept = (size_t)count < room ? (size_t)count : room;
    memcpy(reader->head + reader->head_bytes, fresh, kept);
    reader->head_bytes += kept;
    reader->end += (size_t)count;
    reader->at_end = count == 0;
    return true;
}

static void consume(struct reader *reader, size_t bytes)
{
    reader->start += bytes;
    reader->offset += bytes;
}

static enum finding measure_frame(const uint8_t *at, size_t available, size_t *bytes)
{
    *bytes = ZSTD_findFrameCompressedSize(at, available);
    if (!ZSTD_isError(*bytes))
        return FRAME_WHOLE;
    unsigned long long claimed = ZSTD_getFrameContentSize(at, available);
    bool absurd = claimed > FRAME_MAX_BYTES && claimed < ZSTD_CONTENTSIZE_ERROR;
    bool wants_more =
        available < MAGIC_BYTES || ZSTD_getErrorCode(*bytes) == ZSTD_error_srcSize_wrong;
    return wants_more && !absurd && available < PACKED_MAX_BYTES ? FRAME_INCOMPLETE : FRAME_DAMAGED;
}

/* What a whole frame holds, or NULL if it is damaged or no part of a trace. */
static const pb_trace *unpack_frame(struct reader *reader, const uint8_t *at, size_t bytes)
{
    static const pb_trace nothing = PB_INIT(TRACE);
    if (memcmp(at, ZSTD_MAGIC, MAGIC_BYTES) != 0) { /* skippable: its length has no checksum */
        size_t label_bytes = bytes + offsetof(struct label, run_id) - 8;
        return label_bytes == sizeof(struct label) || label_bytes == SHORT_LABEL_BYTES ? &nothing
                                                                                       : NULL;
    }
    size_t content_bytes =
        ZSTD_decompressDCtx(reader->zstd, reader->content, sizeof reader->content, at, bytes);
    if (ZSTD_isError(content_bytes))
        return NULL;
    arena_reset(reader->unpacked);
    const pb_trace *trace = threadtrace__trace__unpack(arena_protobuf(reader->unpacked),
                                                       content_bytes, reader->content);
    if (!trace || !(trace->n_event || !strcmp(trace->magic, FORMAT_MAGIC)))
        return NULL;
    reader->recognised = true;
    reader->failed_frames = 0;
    reader->content_bytes += content_bytes;
    return trace;
}

/* Steps over the byte at hand, and all that cannot begin a frame. */
static void resynchronise(struct reader *reader, struct gap *gap, enum finding finding)
{
    const uint8_t *at = reader->buffer + reader->start;
    size_t available = reader->end - reader->start;
    const uint8_t *next = memmem(at + 1, available - 1, ZSTD_MAGIC, MAGIC_BYTES);
    size_t bytes = next ? (size_t)(next - at) : available;
    if (!next && !reader->at_end)
        bytes = available > MAGIC_BYTES ? available - (MAGIC_BYTES - 1) : 1;
    reader->failed_frames += next != NULL;
    if (!gap->bytes)
        *gap = (struct gap){.offset = reader->offset, .cut = finding == FRAME_INCOMPLETE};
    gap->bytes += bytes;
    consume(reader, bytes);
}

static int deliver(struct reader *reader, const pb_trace *trace, struct batch *batch,
                   struct text *error)
{
    if (trace->format_version > FORMAT_VERSION) {
        text_add(error,
                 "is in trace format %u, newer than the format %d that this version reads; "
                 "use a newer threadtrace",
                 trace->format_version, FORMAT_VERSION);
        return -1;
    }
    for (size_t i = 0; i < trace->n_event; i++) {
        if (trace->event[i]->body_case == EVENT(EXIT))
            reader->exited = true;
        else if (trace->event[i]->body_case == EVENT(PROCESS))
            reader->exited = false;
    }
    batch->gap.cut = false;
    batch->events = trace->event;
    batch->event_count = trace->n_event;
    return 1;
}

static bool is_hopeless(const struct reader *reader, struct text *error)
{
    bool searched = reader->offset > READER_SEARCH_BYTES ||
                    reader->failed_frames > MAX_FAILED_FRAMES ||
                    (reader->at_end && reader->start == reader->end);
    bool doubted = !reader->recognised && reader->offset;
    const char *known = doubted ? foreign_describe(reader->head, reader->head_bytes) : NULL;
    if (error->length)
        return true;
    if (known)
        text_add(error, "%s", known);
    else if (!reader->recognised && searched)
        text_add(error, "%s",
                 input_gzip_broken(reader->input)
                     ? FOREIGN_BROKEN_GZIP
                     : foreign_describe_unknown(reader->head, reader->head_bytes));
    else if (reader->failed_frames > MAX_FAILED_FRAMES)
        text_add(error, "has more than %d damaged frames in a row", MAX_FAILED_FRAMES);
    else if (reader->content_bytes > FREE_CONTENT_BYTES + MAX_EXPANSION * reader->offset)
        text_add(error, "expands to over %d times its size, which no trace does", MAX_EXPANSION);
    return error->length > 0;
}

int reader_next(struct reader *reader, struct batch *batch, struct text *error)
{
    *batch = (struct batch){0};
    while (!is_hopeless(reader, error)) {
        const uint8_t *at = reader->buffer + reader->start;
        size_t available = reader->end - reader->start;
        if (!available && reader->at_end)
            return batch->gap.bytes > 0;
        size_t bytes;
        enum finding finding = measure_frame(at, available, &bytes);
        if (finding == FRAME_INCOMPLETE && !reader->at_end) {
            if (!refill(reader, error))
                return -1;
            continue;
        }
        const pb_trace *trace = finding == FRAME_WHOLE ? unpack_frame(reader, at, bytes) : NULL;
        if (trace) {
            consume(reader, bytes);
            return deliver(reader, trace, batch, error);
        }
        resynchronise(reader, &batch->gap, finding);
    }
    return -1;
}

const struct label *reader_label(const struct reader *reader)
{
    const struct label *label = (const struct label *)reader->head;
    return reader->head_bytes >= SHORT_LABEL_BYTES && label_version(label) ? label : NULL;
}
