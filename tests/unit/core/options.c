#include "core/options.h"

#include "support/harness.h"

static struct options options;

/* The error, or "" if the options are good. */
static const char *parse(const char *text)
{
    static char message[512];
    struct text error = text_over(message, sizeof message);
    bool parsed = options_parse(text, &options, &error);
    cr_assert_eq(parsed, !*message, "%s", text);
    return message;
}

Test(options, have_defaults)
{
    cr_assert_str_empty(parse(NULL));
    cr_assert_str_eq(options.file, "threadtrace-%p-%t.ttrace");
    cr_assert(options.max_bytes == 64 << 20 && options.depth == 128 && options.warn_percent == 80);
    cr_assert(!options.exit_on_failure && !*options.metrics);
}

Test(options, sizes_as_people_write_them)
{
    for (args_t size = ARGS("96m", "96M", "96MB", "96mb", "96 MiB", "96Mi", "98304k", "100663296",
                            "0.09375G");
         *size; size++) {
        cr_assert_str_empty(parse(format("maxsize=%s", *size)));
        cr_assert_eq(options.max_bytes, 96 << 20, "%s", *size);
    }
}

Test(options, spaces_commas_and_quotes_left_by_a_shell)
{
    args_t texts = ARGS("file=a b.ttrace,warn=70", " file = a b.ttrace , WARN = 70% ,",
                        "\"file=a b.ttrace,warn=70\"", "file='a b.ttrace',,warn=\"70 %\"\r\n",
                        "'file=a b.ttrace','warn=70'", "file=“a b.ttrace”,warn=70");
    for (args_t text = texts; *text; text++) {
        cr_assert_str_empty(parse(*text));
        cr_assert_str_eq(options.file, "a b.ttrace");
        cr_assert_eq(options.warn_percent, 70);
    }
    cr_assert_str_empty(parse("file=\"a,b\",packages=com.shop.*; org.acme"));
    cr_assert_str_eq(options.file, "a,b");
    cr_assert_str_eq(options.packages, "com.shop:org.acme");
}

Test(options, for_containers)
{
    cr_assert_str_empty(parse("file=OFF, log=JSON, tasklimit=1024"));
    cr_assert(!*options.file && options.json_log && options.task_limit == 1024);
    cr_assert_str_empty(parse("file=./off,log=text,tasklimit=-1"));
    cr_assert(*options.file && !options.json_log && !options.task_limit);
    assert_contains(parse("log=/var/log/a.log"), "text or json");
    assert_contains(parse("tasklimit=$(POD_PIDS)"), "a number of tasks");
}

Test(options, a_mistake_is_named)
{
    assert_contains(parse("fiel=a"), "unknown option 'fiel'");
    assert_contains(parse("/tmp/a.ttrace"), "NAME=VALUE");
    assert_contains(parse("depth=0"),
                    "option depth needs a number of frames from 1 to 1024, not '0'");
    assert_contains(parse("grace=5"), "such as 500ms or 2s");
    assert_contains(parse("grace=61s"), "up to 60s");
    assert_contains(parse("depth=99999999999999999999999"), "option depth");
    assert_contains(parse("maxsize=64"), "such as 64m");
    assert_contains(parse("maxsize=-1m"), "option maxsize");
    assert_contains(parse("warn=0.8"), "whole percentage");
    assert_contains(parse("onfailure=die"), "report or exit");
    assert_contains(parse("file="), "option file");
    assert_contains(parse("file=\"a"), "both of its quotes");
    assert_contains(parse("file=a depth=3"), "comma between the options file and depth");
    assert_contains(parse("\033[2J=1"), "'\\x1b[2J'");
    assert_contains(parse(format("file=%020000d", 0)), "longer than");
}
