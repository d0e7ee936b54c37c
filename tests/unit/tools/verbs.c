/* The command line, and what `dump` and `threads` print, on traces made by hand. */
#include "support/harness.h"
#include "unit/tools/sample.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define HOSTILE_NAME "线程 🧵 \"q\"\n\x1b[2J\xc2\x9b\xe2\x80\xae\xe2\x80\xac"

static struct sample *shop(void)
{
    struct sample *sample = sample_begin(1);
    sample_step(sample, (struct step){.type = STEP(START),
                                      .tid = 100,
                                      .kind = KIND(GC),
                                      .flags = THREAD_FOUND | THREAD_OLDER});
    sample_start(sample, 1 * SECOND_US, 101, "early[1]");
    sample_end(sample, 2 * SECOND_US, 101);
    sample_start(sample, 3 * SECOND_US, 102, HOSTILE_NAME);
    sample_start(sample, 5 * SECOND_US, 101, "late");
    return sample;
}

static void assert_refused(args_t arguments, int status, const char *cause)
{
    const struct process *tool = tool_run(arguments);
    cr_assert_eq(tool->status, status, "%s", process_describe(tool));
    assert_contains(tool->err, cause);
    cr_assert_eq(count_of(tool->err, "\n"), 1, "%s", tool->err);
    cr_assert_str_empty(tool->out);
}

Test(command_line, each_verb_has_help_that_fits_a_terminal_and_a_version)
{
    const char *version = tool_text(ARGS("--version"));
    cr_assert_str_eq(version, "threadtrace " THREADTRACE_VERSION "\n");
    for (args_t verb = ARGS("run", "report", "diff", "threads", "dump", "export", "inspect",
                            "attach", "detach");
         *verb; verb++) {
        assert_contains(tool_text(ARGS("--help")), format("\n  %s ", *verb));
        cr_assert_str_eq(tool_text(ARGS(*verb, "--version")), version);
        const char *help = tool_text(ARGS(*verb, "--help"));
        assert_contains(help, format("Usage: threadtrace %s ", *verb));
        cr_assert_str_eq(tool_text(ARGS("help", *verb)), help);
        for (const char *line = help; *line; line = strchr(line, '\n') + 1)
            cr_expect_leq(strcspn(line, "\n"), 80, "%.99s", line);
    }
}

Test(command_line, a_mistake_gets_one_line_that_names_it)
{
    assert_refused(ARGS("dupm"), 2, "unknown verb 'dupm'");
    assert_refused(ARGS("dump", "--jsno", "t"), 2, "unknown option '--jsno'");
    assert_refused(ARGS("dump", "-json", "t"), 2, "unknown option '-j'");
    assert_refused(ARGS("dump", "--json=yes", "t"), 2, "'--json=yes'");
    assert_refused(ARGS("dump"), 2, "expected 'TRACE'");
    assert_refused(ARGS("dump", "a", "b"), 2, "unexpected 'b'");
    assert_refused(ARGS("threads", "t", "--name"), 2, "a value must follow '--name'");
    assert_refused(ARGS("threads", "--name=a", "--name=b", "t"), 2, "more than one value");
    assert_refused(ARGS("threads", "--kind", "java,jaba", "t"), 2, "'jaba' is none of");
    assert_refused(ARGS("threads", "--since", "noon", "t"), 2, "'noon' is not a time");
    assert_refused(ARGS("threads", "no\nfile"), 1, "no\\nfile: No such file");
}

Test(command_line, output_that_cannot_be_written_is_an_error)
{
    const struct process *tool = run(
        ARGS("sh", "-c", "\"$0\" dump \"$1\" >/dev/full", tool_path(), sample_save(shop(), "t")));
    cr_assert_eq(tool->status, 1);
    assert_contains(tool->err, "cannot write the output: No space left");
}

Test(threads_verb, a_row_holds_all_that_was_recorded)
{
    json_t *rows = threads_of(sample_save(shop(), "t"));
    json_t *expected = json_parse(
        "{\"tid\":101,\"name\":\"early[1]\",\"alive\":false,\"kind\":\"java\",\"parent_tid\":100,"
        "\"pthread\":139637976727653,\"stack_size\":1048576,\"stack_asked\":1000000,"
        "\"guard_size\":4096,\"stack_address\":\"0x7e0000001000\",\"latency_us\":40,"
        "\"joinable\":false,\"found_running\":false,\"older_than_trace\":false,\"java_id\":101,"
        "\"java_thread\":\"0x00007d0000000800\",\"class\":\"java.lang.Thread\",\"group\":\"main\","
        "\"daemon\":true,\"priority\":5,\"pool\":null,\"pool_class\":null,\"pool_max\":null,"
        "\"start_unix_us\":1772373601000000,\"start_us\":1000000,\"end_us\":2000000,\"cpu_us\":70,"
        "\"state\":null,\"origin\":1,\"frames\":[\"JVM_StartThread (libjvm.so+0x10)\","
        "\"java.lang.Thread.start0(Native Method)\",\"" SAMPLE_FRAME "\"]}");
    cr_assert(json_equal(json_at(rows, "0"), expected), "%s", json_show(json_at(rows, "0")));
    json_t *collector = json_find(rows, "kind", "gc");
    cr_assert(json_is_null(json_at(collector, "java_id")));
    cr_assert(json_is_true(json_at(collector, "older_than_trace")));
}

static const char *tids_of(args_t filters)
{
    json_t *rows = tool_json_lines(JOIN(ARGS("threads", "--json", scratch_path("t")), filters));
    const char *tids = "";
    for (size_t i = 0; i < json_array_size(rows); i++)
        tids = format("%s %lld", tids, json_int_at(json_array_get(rows, i), "tid"));
    return tids;
}

Test(threads_verb, filters_choose_by_life_name_kind_and_time)
{
    sample_save(shop(), "t");
    cr_expect_str_eq(tids_of(NULL), " 101 100 102 101");
    cr_expect_str_eq(tids_of(ARGS("--alive")), " 100 102 101");
    cr_expect_str_eq(tids_of(ARGS("--name", "early[1]")), " 101");
    cr_expect_str_eq(tids_of(ARGS("--name", "*程*")), " 102");
    cr_expect_str_eq(tids_of(ARGS("--kind", "GC, native")), " 100");
    cr_expect_str_eq(tids_of(ARGS("--kind=java", "--since=2.5s", "--until=4s")), " 102");
    cr_expect_str_eq(tids_of(ARGS("--until", "14:00:01Z")), " 101 100");
}

Test(threads_verb, all_segments_lists_each_thread_of_a_rotated_run_once)
{
    struct sample *sample = shop();
    sample_save(sample, "t.old.0");
    sample_save(sample_begin(2), "t.other.0");
    sample_rotate(sample, 1);
    sample_end(sample, 6 * SECOND_US, 102);
    sample_save(sample, "t");
    cr_expect_str_eq(tids_of(NULL), " 102 100 101");
    assert_contains(tool_run(ARGS("threads", "t"))->err, "--all-segments");
    cr_expect_str_eq(tids_of(ARGS("--all-segments")), " 101 102 100 101");
}

Test(output, names_come_through_whole_and_cannot_steer_a_terminal)
{
    const char *path = sample_save(shop(), "t");
    for (args_t verb = ARGS("threads", "dump"); *verb; verb++) {
        cr_assert(json_find(tool_json_lines(ARGS(*verb, "--json", path)), "name", HOSTILE_NAME));
        const char *both =
            format("%s%s", tool_text(ARGS(*verb, path)), tool_text(ARGS(*verb, "--json", path)));
        cr_assert_eq(count_of(both, "线程 🧵"), 2);
        for (args_t steering = ARGS("\x1b", "\xc2\x9b", "\x80\xae", "\"\n["); *steering; steering++)
            assert_lacks(both, *steering);
    }
}

Test(dump_verb, damage_is_shown_where_it_fell)
{
    struct sample *sample = shop();
    size_t offset = sample_flush(sample);
    fputs("rubbish", sample->file);
    sample_exit(sample, 6 * SECOND_US);
    const struct process *tool =
        process_succeed(tool_run(ARGS("dump", "--json", sample_save(sample, "t"))));
    json_t *events = json_parse_lines(tool->out);
    json_t *skipped = json_array_get(events, json_array_size(events) - 2);
    cr_assert_str_eq(json_text_at(skipped, "event"), "skipped");
    cr_assert_eq(json_int_at(skipped, "offset"), (long long)offset);
    assert_contains(tool->err, "skipped 7 damaged bytes in 1 place");
    assert_contains(tool_text(ARGS("dump", "t")), "\n    at " SAMPLE_FRAME "\n");
}

/* Writes what the sample has gained since `*written`. */
static void send(struct sample *sample, int fd, size_t *written)
{
    size_t size = sample_flush(sample);
    cr_assert_eq(write(fd, sample->bytes + *written, size - *written), (ssize_t)(size - *written));
    *written = size;
}

Test(dump_verb, events_from_a_fifo_are_printed_as_they_come)
{
    cr_assert_eq(mkfifo(scratch_path("fifo"), 0600), 0);
    int fd = open(scratch_path("fifo"), O_RDWR | O_CLOEXEC);
    struct process *tool = process_start(ARGS(tool_path(), "dump", "fifo"));
    struct sample *sample = shop();
    size_t written = 0;
    send(sample, fd, &written);
    process_wait_line(tool, "\"late\"");
    close(fd);
    process_succeed(tool);
    assert_contains(run_ok(ARGS("sh", "-c", "gzip <\"$1\" | \"$0\" dump -", tool_path(),
                                sample_save(sample, "t"))),
                    "\"late\"");
}

Test(output, a_decode_that_goes_on_shows_progress_on_a_terminal_and_clears_it)
{
    cr_assert_eq(mkfifo(scratch_path("fifo"), 0600), 0);
    int fd = open(scratch_path("fifo"), O_RDWR | O_CLOEXEC);
    struct process *tool = process_start(
        ARGS("script", "-qec", format("'%s' report - <fifo", tool_path()), "/dev/null"));
    struct sample *sample = shop();
    size_t written = 0;
    wait_until((sample_end(sample, 0, 1), send(sample, fd, &written),
                strstr(tool->out, "Reading the trace")));
    close(fd);
    wait_until(!process_is_running(tool));
    assert_contains(process_succeed(tool)->out, "KiB\r\033[K");
}

static int create_locked(const char *name)
{
    int fd = open(scratch_path(name), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    cr_assert_eq(flock(fd, LOCK_EX), 0);
    return fd;
}

Test(dump_verb, following_goes_through_rotation_and_truncation_and_ends_with_the_trace)
{
    struct sample *sample = shop();
    int fd = create_locked("t");
    size_t written = 0;
    send(sample, fd, &written);
    struct process *tool = process_start(ARGS(tool_path(), "dump", "--follow", "t"));
    process_wait_line(tool, "\"late\"");

    sample_start(sample, 6 * SECOND_US, 103, "before rotation");
    send(sample, fd, &written);
    sample_rotate(sample, 1);
    sample_start(sample, 7 * SECOND_US, 104, "in a segment that is never the newest");
    sample_save(sample, "t.1");
    sample_rotate(sample, 2);
    sample_start(sample, 8 * SECOND_US, 105, "after rotation");
    int next = create_locked("next");
    written = 0;
    send(sample, next, &written);
    cr_assert_eq(rename(scratch_path("next"), scratch_path("t")), 0);
    close(fd);
    process_wait_line(tool, "bind       tid=103");
    process_wait_line(tool, "bind       tid=104");
    process_wait_line(tool, "bind       tid=105");

    cr_assert_eq(ftruncate(next, 0), 0);
    sample_rotate(sample, 2);
    sample_start(sample, 9 * SECOND_US, 106, "after truncation");
    sample_exit(sample, 10 * SECOND_US);
    written = 0;
    send(sample, next, &written);
    close(next);
    process_wait_line(tool, "bind       tid=106");
    cr_assert_str_empty(process_succeed(tool)->err);
}

Test(dump_verb, following_ends_when_the_writer_is_gone_without_a_word)
{
    assert_contains(tool_text(ARGS("dump", "--follow", sample_save(shop(), "t"))), "\"late\"");
}
