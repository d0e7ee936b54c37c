#include "support/viewers.h"

#include "support/harness.h"

const char *exported(const char *name, args_t arguments)
{
    cr_assert_str_empty(tool_text(JOIN(ARGS("export", "-o", scratch_path(name)), arguments)));
    return scratch_path(name);
}

json_t *in_browser(const char *browser, args_t arguments)
{
    const char *modules = cache_path("node/node_modules");
    require(file_exists(modules), "the npm packages that scripts/test.sh installs");
    args_t node = ARGS("env", format("NODE_PATH=%s", modules), format("HOME=%s", scratch_folder()),
                       format("BROWSER=%s", require_program(browser)), require_program("node"),
                       source_path(format("tests/viewers/%s", arguments[0])));
    json_t *found = json_parse(run_ok(JOIN(node, arguments + 1)));
    cr_assert_str_eq(json_show(json_at(found, "problems")), "[]");
    return found;
}

json_t *page_shows(const char *page, const char *search)
{
    json_t *shown = in_browser("chromium", ARGS("page.js", page, search));
    cr_assert_str_eq(json_show(json_at(shown, "requests")), "[]");
    cr_assert_eq(json_int_at(shown, "images"), 0);
    return shown;
}

void assert_valid_metrics(const char *path)
{
    run_ok(ARGS("sh", "-c", "\"$0\" check metrics <\"$1\"", require_program("promtool"), path));
    cr_assert_str_empty(
        run_ok(ARGS("sh", "-c", "sed 's/ [0-9]*$//' \"$0\" | sort | uniq -d", path)));
}

long long json_sum(json_t *array, const char *path)
{
    long long sum = 0;
    for (size_t i = 0; i < json_array_size(array); i++)
        sum += json_int_at(json_array_get(array, i), path);
    return sum;
}
