/* A trace written by a released version opens, whole, in every later one. Beside each trace in
 * tests/traces is what it has to give; later versions may add fields. */
#include "core/format/schema.h"
#include "support/harness.h"

static void assert_includes(json_t *actual, json_t *expected)
{
    if (json_is_object(expected)) {
        const char *key;
        json_t *value;
        json_object_foreach(expected, key, value)
            assert_includes(json_object_get(actual, key), value);
    } else {
        cr_assert(json_equal(actual, expected), "expected %s", json_show(expected));
    }
}

static const char *frozen(int version, const char *suffix)
{
    return source_path(format("tests/traces/format-%d.%s", version, suffix));
}

Test(released_traces, each_format_still_opens_whole)
{
    for (int version = 1; version <= FORMAT_VERSION; version++) {
        assert_includes(report_of(frozen(version, "ttrace")),
                        json_parse(file_read(frozen(version, "report.json"), NULL)));
        json_t *threads = threads_of(frozen(version, "ttrace"));
        json_t *expected = json_parse_lines(file_read(frozen(version, "threads.jsonl"), NULL));
        cr_assert_eq(json_array_size(threads), json_array_size(expected));
        for (size_t i = 0; i < json_array_size(expected); i++)
            assert_includes(json_array_get(threads, i), json_array_get(expected, i));
    }
}
