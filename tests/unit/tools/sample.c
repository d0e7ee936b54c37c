#include "unit/tools/sample.h"

#include "core/format/label.h"
#include "render/json.h"
#include "support/harness.h"

#include <zstd.h>

void sample_add_frame(struct sample *sample, const void *contents, size_t size_bytes)
{
    static char packed[ZSTD_COMPRESSBOUND(FRAME_MAX_BYTES)];
    static ZSTD_CCtx *zstd;
    if (!zstd)
        zstd = keep(ZSTD_createCCtx());
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    size_t packed_bytes = ZSTD_compress2(zstd, packed, sizeof packed, contents, size_bytes);
    if (ZSTD_isError(packed_bytes))
        cr_assert_fail("%s", ZSTD_getErrorName(packed_bytes));
    fwrite(packed, 1, packed_bytes, sample->file);
}

static void write_frame(void *sample, const void *frame, size_t bytes, size_t events)
{
    (void)events;
    fwrite(frame, 1, bytes, ((struct sample *)sample)->file);
}

size_t sample_flush(struct sample *sample)
{
    encoder_flush(&sample->encoder);
    fflush(sample->file);
    return sample->size_bytes;
}

void sample_event(struct sample *sample, const void *body, uint64_t time_us)
{
    pb_event event = event_of(body, time_us);
    model_apply(sample->model, &event);
    encoder_event(&sample->encoder, &event);
}

void sample_step(struct sample *sample, struct step step)
{
    model_step(sample->model, &step);
    encoder_step(&sample->encoder, &step);
}

void sample_rotate(struct sample *sample, uint32_t segment)
{
    sample_flush(sample);
    rewind(sample->file);
    struct label label = label_blank();
    label.run_id = sample->run_id;
    label.start_unix_us = SAMPLE_START_UNIX_US;
    label.pid = 100;
    label.segment = segment;
    fwrite(&label, sizeof label, 1, sample->file);
    model_checkpoint(sample->model, encoder_event, &sample->encoder);
    sample_flush(sample);
}

static void define_origin(struct sample *sample)
{
    static char *const texts[] = {"java.lang.Thread", "start0", "com.shop.Cart", "save",
                                  "Cart.java",        "main",   "/lib/libjvm.so"};
    for (uint32_t i = 0; i < COUNT_OF(texts); i++) {
        pb_text text = PB_INIT(TEXT);
        text.id = i + 1;
        text.value = texts[i];
        sample_event(sample, &text, 0);
    }
#define DEFINE(type, ...)                                                                          \
    sample_event(                                                                                  \
        sample,                                                                                    \
        &(pb_##type){.base = {.descriptor = &threadtrace__##type##__descriptor}, __VA_ARGS__}, 0)
    DEFINE(frame, .id = 1, .class_name = 1, .method = 2, .line = -1, .symbol = "");
    DEFINE(frame, .id = 2, .class_name = 3, .method = 4, .file = 5, .line = 88, .symbol = "");
    DEFINE(frame, .id = 3, .library = 7, .offset = 0x10, .symbol = "JVM_StartThread");
    DEFINE(stack, .id = 1, .n_frame = 1, .frame = (uint32_t[]){3});
    DEFINE(stack, .id = 2, .n_frame = 2, .frame = (uint32_t[]){1, 2});
    DEFINE(role, .id = 1, .class_name = 1, .group = 6, .daemon = true, .priority = 5);
    DEFINE(origin, .id = SAMPLE_ORIGIN, .native_stack = 1, .java_stack = 2, .kind = KIND(JAVA));
}

struct sample *sample_begin(uint64_t run_id)
{
    struct sample *sample = keep(calloc(1, sizeof *sample));
    sample->model = model_create(64U << 20);
    cr_assert(encoder_reserve(&sample->encoder, write_frame, sample));
    sample->run_id = run_id;
    sample->file = open_memstream(&sample->bytes, &sample->size_bytes);
    pb_process process = PB_INIT(PROCESS);
    process.run_id = run_id;
    process.start_unix_us = SAMPLE_START_UNIX_US;
    process.pid = 100;
    sample_event(sample, &process, 0);
    define_origin(sample);
    sample_rotate(sample, 0);
    return sample;
}

void sample_start(struct sample *sample, uint64_t time_us, uint32_t tid, const char *name)
{
    struct step step = {.type = STEP(START),
                        .time_us = time_us,
                        .tid = tid,
                        .kind = KIND(JAVA),
                        .parent_tid = 100,
                        .origin = SAMPLE_ORIGIN,
                        .pthread = 0x7f0000000000 + tid,
                        .stack_address = 0x7e0000001000,
                        .stack_bytes = 1 << 20,
                        .asked_bytes = 1000000,
                        .guard_bytes = 4096,
                        .latency_us = 40,
                        .java_id = tid,
                        .java_thread = 0x7d0000000800,
                        .role = 1,
                        .name = name};
    sample_step(sample, step);
    step.type = STEP(BIND);
    sample_step(sample, step);
}

void sample_end(struct sample *sample, uint64_t time_us, uint32_t tid)
{
    sample_step(sample,
                (struct step){.type = STEP(END), .time_us = time_us, .tid = tid, .cpu_us = 70});
}

void sample_exit(struct sample *sample, uint64_t time_us)
{
    sample_event(sample, &(pb_exit)PB_INIT(EXIT), time_us);
}

const char *sample_save(struct sample *sample, const char *name)
{
    sample_flush(sample);
    file_write_bytes(scratch_path(name), sample->bytes, sample->size_bytes);
    return scratch_path(name);
}

static void summarise(void *out, const pb_event *event)
{
    json_print(out, json_message(event), JSON_COMPACT);
}

/* A checkpoint says nearly all. The rest is what the model derives, and what a checkpoint would
 * lose unseen if it left a field out. */
const char *model_summary(const struct model *model)
{
    char *summary;
    size_t size_bytes;
    FILE *out = open_memstream(&summary, &size_bytes);
    model_checkpoint(model, summarise, out);
    fprintf(out, "%u %u %u %lu %lu %lu %lu %lu %lu %lu %d\n", model->generation, model->live,
            model->peak_live, model->now_us, model->failures, model->run_failures,
            model->run_first_us, model->run_last_us, model->failure_us, model->limits_us,
            model->in_checkpoint);
    for (uint32_t id = 0; id < model->origin_end; id++)
        if (model->origins[id])
            fprintf(out, "%u ", model->origins[id]->live);
    model_for_each_thread (model, thread)
        fprintf(out, "%d%d ", model_thread(model, thread->is.tid) == thread,
                model_unjoined(model, thread->is.pthread) == thread);
    fclose(out);
    return keep(summary);
}
