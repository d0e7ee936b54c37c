/* Whatever state a trace's file is in, the reader gives all that is intact or names the cause. */
#include "core/format/label.h"
#include "read/trace.h"
#include "support/harness.h"
#include "unit/tools/sample.h"

#include <sys/stat.h>
#include <zstd.h>

#define FRAMES 4

/* After the checkpoint, each frame starts one thread. `ends[i]` is where the i-th of them ends. */
static struct sample *sample_of_frames(size_t ends[FRAMES + 1])
{
    struct sample *sample = sample_begin(1);
    ends[0] = sample_flush(sample);
    for (uint32_t i = 1; i <= FRAMES; i++) {
        sample_start(sample, i * SECOND_US, 100 + i, "worker");
        ends[i] = sample_flush(sample);
    }
    return sample;
}

static struct trace read_file(const char *path)
{
    struct trace trace;
    trace_read(&(struct trace_request){.source.path = path}, &trace);
    return trace;
}

static struct trace read_bytes(const void *bytes, size_t size_bytes)
{
    file_write_bytes(scratch_path("t"), bytes, size_bytes);
    return read_file(scratch_path("t"));
}

static void assert_refused(const char *path, const char *cause)
{
    const struct trace trace = read_file(path);
    cr_assert_null(trace.model, "%s was read", path);
    assert_contains(trace.error, cause);
}

static const char *shell(const char *script)
{
    run_ok(ARGS("sh", "-c", format("(%s) >made", script)));
    return scratch_path("made");
}

Test(reader, a_trace_cut_anywhere_gives_each_whole_frame)
{
    size_t ends[FRAMES + 1];
    const struct sample *sample = sample_of_frames(ends);
    uint32_t whole = 0;
    for (size_t size = sizeof(struct label); size <= ends[FRAMES]; size++) {
        whole += whole < FRAMES && size == ends[whole + 1];
        struct trace trace = read_bytes(sample->bytes, size);
        cr_assert(trace.model, "at %zu: %s", size, trace.error);
        cr_assert_eq(trace.model->live, whole, "at %zu", size);
        cr_assert_eq(trace.gaps, 0, "a cut at %zu passed for damage", size);
        cr_assert_eq(trace.cut_bytes, size - (size < ends[0] ? sizeof(struct label) : ends[whole]));
        trace_free(&trace);
    }
}

Test(reader, a_damaged_byte_anywhere_costs_one_frame_at_most_and_is_reported)
{
    size_t ends[FRAMES + 1];
    struct sample *sample = sample_of_frames(ends);
    for (size_t at = 0; at < ends[FRAMES]; at++) {
        sample->bytes[at] ^= 0x5a;
        struct trace trace = read_bytes(sample->bytes, ends[FRAMES]);
        sample->bytes[at] ^= 0x5a;
        cr_assert(trace.model, "at %zu: %s", at, trace.error);
        cr_assert_geq(trace.model->live, FRAMES - (at >= ends[0]), "at %zu", at);
        cr_assert_eq(trace.model->process->start_unix_us, SAMPLE_START_UNIX_US, "at %zu", at);
        cr_assert(trace.model->live == FRAMES || trace.gaps + trace.cut_bytes, "at %zu", at);
        trace_free(&trace);
    }
}

Test(reader, a_stream_that_resumes_after_half_a_frame_is_made_whole_by_its_checkpoint)
{
    size_t ends[FRAMES + 1];
    struct sample *sample = sample_of_frames(ends);
    file_write_bytes(scratch_path("before"), sample->bytes, ends[1] + 20);
    sample_rotate(sample, 0);
    sample_save(sample, "after");
    const struct trace trace = read_file(shell("cat before after"));
    cr_assert_str_eq(model_summary(trace.model), model_summary(sample->model));
    cr_assert_eq(trace.first_gap_offset, ends[1]);
    cr_assert_eq(trace.skipped_bytes, 20);
}

Test(reader, a_hole_of_megabytes_before_a_trace_is_stepped_over)
{
    size_t ends[FRAMES + 1];
    sample_save(sample_of_frames(ends), "whole");
    const struct trace trace = read_file(shell("head -c 3000001 /dev/zero; cat whole"));
    cr_assert_eq(trace.model->live, FRAMES);
    cr_assert_eq(trace.skipped_bytes, 3000001);
}

static struct sample *long_sample(void)
{
    struct sample *sample = sample_begin(1);
    for (uint32_t tid = 1; tid <= 60000; tid++) {
        sample_start(sample, tid, tid, format("%lx", random()));
        if (tid % 100)
            sample_end(sample, tid, tid);
    }
    return sample;
}

Test(reader, a_gzipped_trace_is_read_and_a_cut_one_as_far_as_it_goes)
{
    struct sample *sample = long_sample();
    sample_save(sample, "whole");
    struct trace trace = read_file(shell("head -c 999 whole | gzip; tail -c +1000 whole | gzip"));
    cr_assert_str_eq(model_summary(trace.model), model_summary(sample->model));
    cr_assert_not(trace.gzip_broken);

    trace = read_file(shell("gzip <whole | head -c 100000"));
    cr_assert(trace.gzip_broken);
    cr_assert(trace.model->live > 0 && trace.model->live < sample->model->live);
}

/* What the zstd program would make of a file, with -d or without. */
static const char *through_zstd(const char *path, bool decompress)
{
    size_t size_bytes;
    const char *bytes = file_read(path, &size_bytes);
    size_t capacity = size_bytes + FRAME_MAX_BYTES;
    char *result = keep(malloc(capacity));
    size_bytes = decompress ? ZSTD_decompress(result, capacity, bytes, size_bytes)
                            : ZSTD_compress(result, capacity, bytes, size_bytes, 3);
    cr_assert_not(ZSTD_isError(size_bytes));
    file_write_bytes(scratch_path("zstd"), result, size_bytes);
    return scratch_path("zstd");
}

Test(reader, what_is_not_a_trace_is_named)
{
    size_t ends[FRAMES + 1];
    sample_save(sample_of_frames(ends), "small");
    sample_save(long_sample(), "large");
    assert_refused(scratch_path("absent"), "No such file");
    assert_refused(scratch_folder(), "is a folder");
    assert_refused("/dev/zero", "is not a threadtrace trace");
    assert_refused(shell("true"), "is empty");
    assert_refused(shell("echo hello"), "is not a threadtrace trace");
    assert_refused(shell("echo hello | gzip"), "is not a threadtrace trace");
    assert_refused(through_zstd(shell("echo hello"), false), "is not a threadtrace trace");
    assert_refused(shell("head -c 20 small"), "cut short before its first event");
    assert_refused(shell("gzip <small | head -c 12"), "gzip");
    assert_refused(through_zstd(scratch_path("small"), true), "decompressed trace");
    assert_refused(through_zstd(scratch_path("small"), false), "run 'zstd -d'");
    assert_refused(through_zstd(scratch_path("large"), false), "run 'zstd -d'");
    assert_refused(shell("sed 's/$/\\r/' small"), "line ends were converted");
    assert_refused(shell("printf 'FLR\\0\\0\\2'"), "Flight Recorder");
}

Test(reader, a_newer_format_is_refused_by_its_number)
{
    struct sample *sample = sample_begin(1);
    rewind(sample->file);
    sample_add_frame(sample, "\x0a\x0bthreadtrace\x10\x07", 15);
    assert_refused(sample_save(sample, "t"), "format 7, newer than");
}

Test(reader, events_and_fields_of_a_later_version_are_passed_over)
{
    struct sample *sample = sample_begin(1);
    sample_add_frame(sample, "\x1a\x05\xa2\x06\x02hi", 7); /* an event with only field 100 */
    sample_start(sample, 1, 101, "worker");
    const struct trace trace = read_file(sample_save(sample, "t"));
    cr_assert_eq(trace.model->live, 1);
    cr_assert_eq(trace.gaps, 0);
}

Test(reader, absurd_sizes_are_not_believed)
{
    /* A frame of 2^62 bytes, then a skippable one of 4 GiB. */
    static const char claims[] = "\x28\xb5\x2f\xfd\xe4\0\0\0\0\0\0\0\x40\x01\0\0\0\0\0\0"
                                 "\x57\x2a\x4d\x18\xf0\xff\xff\xff";
    cr_assert_null(read_bytes(claims, sizeof claims).model);
    struct sample *sample = sample_begin(1);
    fwrite(claims, 1, sizeof claims, sample->file);
    sample_start(sample, 1, 101, "worker");
    const struct trace trace = read_file(sample_save(sample, "t"));
    cr_assert_eq(trace.model->live, 1);
    cr_assert_eq(trace.skipped_bytes, sizeof claims);
}

Test(reader, a_small_file_of_millions_of_steps_is_refused)
{
    static uint8_t types[FRAME_MAX_BYTES - 64];
    static uint8_t contents[FRAME_MAX_BYTES];
    memset(types, STEP(CPU), sizeof types);
    pb_steps steps = PB_INIT(STEPS);
    steps.type = (ProtobufCBinaryData){sizeof types, types};
    pb_event event = event_of(&steps, 0);
    pb_trace trace = PB_INIT(TRACE);
    trace.n_event = 1;
    trace.event = (pb_event *[]){&event};
    size_t size_bytes = threadtrace__trace__pack(&trace, contents);
    struct sample *sample = sample_begin(1);
    for (int i = 0; i < 100; i++)
        sample_add_frame(sample, contents, size_bytes);
    assert_refused(sample_save(sample, "t"), "expands to over 1000 times");
}

Test(reader, runs_that_follow_each_other_are_kept_apart)
{
    size_t ends[FRAMES + 1];
    sample_save(sample_of_frames(ends), "first");
    struct sample *second = sample_begin(2);
    sample_start(second, 5, 900, "other");
    sample_save(second, "second");
    const struct trace trace = read_file(shell("cat first second"));
    cr_assert_eq(trace.runs, 2);
    cr_assert_str_eq(model_summary(trace.model), model_summary(second->model));
}

static struct trace read_window(const char *path, const char *since, const char *until)
{
    struct trace_request request = {.source.path = path};
    cr_assert(moment_parse("since", since, &request.since) &&
              moment_parse("until", until, &request.until));
    struct trace trace;
    trace_read(&request, &trace);
    return trace;
}

static uint64_t created(struct trace trace)
{
    cr_assert(trace.model, "%s", trace.error);
    return model_origin(trace.model, SAMPLE_ORIGIN)->totals.created;
}

Test(reader, a_window_counts_only_what_happened_in_it)
{
    size_t ends[FRAMES + 1];
    const char *path = sample_save(sample_of_frames(ends), "t");
    const struct trace trace = read_window(path, "1.5s", "3.5s");
    cr_assert_eq(created(trace), 2);
    cr_assert_eq(trace.model->live, 3);
    cr_assert_eq(trace.model->now_us, 3500000);
    cr_assert_eq(created(read_window(path, "-1s", NULL)), 2);
    cr_assert_eq(created(read_window(path, "14:00:02Z", NULL)), 3);
    cr_assert_eq(created(read_window(path, "2020-01-01", "2030-01-01")), FRAMES);
    cr_assert_eq(created(read_window(path, "1h", NULL)), 0);
    assert_contains(keep(strdup(read_window(path, "3s", "2s").error)), "earlier than --since");
    assert_contains(keep(strdup(read_window(path, NULL, "2020-01-01").error)),
                    "earlier than the trace");
}

Test(reader, a_checkpoint_does_not_bring_back_what_a_window_left_out)
{
    size_t ends[FRAMES + 1];
    struct sample *sample = sample_of_frames(ends);
    sample_event(sample, &(pb_failure)PB_INIT(FAILURE), 4 * SECOND_US);
    sample_start(sample, 6 * SECOND_US, 200, "inside");
    sample_save(sample, "first");
    sample_rotate(sample, 1);
    sample_start(sample, 7 * SECOND_US, 201, "inside");
    const char *second = sample_save(sample, "second");

    const struct trace trace = read_window(shell("cat first second"), "5s", NULL);
    cr_assert_eq(created(trace), 2);
    cr_assert(!trace.model->failures && !trace.model->failure);
    cr_assert_eq(trace.model->live, FRAMES + 2);

    const struct trace alone = read_window(second, "5s", NULL);
    cr_assert_eq(created(alone), 1);
    cr_assert_eq(alone.model->since_us, 6 * SECOND_US, "it counts from where the segment begins");
    assert_contains(keep(strdup(read_window(second, NULL, "2s").error)),
                    "earlier than this segment");
}
