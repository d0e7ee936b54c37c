#include "support/tool.h"

#include "support/check.h"
#include "support/java.h"
#include "support/scratch.h"

#include <stdlib.h>

const char *tool_path(void)
{
    const char *chosen = getenv("THREADTRACE_TEST_TOOL");
    if (file_exists(build_path("libthreadtrace.so")))
        agent_path();
    return readable_copy(chosen ? chosen : build_path("threadtrace"));
}

struct process *tool_run(args_t arguments)
{
    return run(JOIN(ARGS(tool_path()), arguments));
}

const char *tool_text(args_t arguments)
{
    return process_succeed(tool_run(arguments))->out;
}

json_t *tool_json(args_t arguments)
{
    return json_parse(tool_text(arguments));
}

json_t *tool_json_lines(args_t arguments)
{
    return json_parse_lines(tool_text(arguments));
}

json_t *report_of(const char *trace)
{
    return tool_json(ARGS("report", "--json", trace));
}

json_t *threads_of(const char *trace)
{
    return tool_json_lines(ARGS("threads", "--json", trace));
}

static json_t *parse(const char *text, size_t length)
{
    json_error_t error;
    json_t *value = json_loadb(text, length, JSON_REJECT_DUPLICATES, &error);
    if (!value)
        cr_assert_fail("not JSON: %s, at byte %d of:\n%.4000s", error.text, error.position, text);
    return value;
}

json_t *json_parse(const char *text)
{
    return keep(parse(text, strlen(text)));
}

json_t *json_parse_lines(const char *text)
{
    json_t *lines = keep(json_array());
    while (*text) {
        const char *end = strchrnul(text, '\n');
        json_array_append_new(lines, parse(text, (size_t)(end - text)));
        text = *end ? end + 1 : end;
    }
    return lines;
}

json_t *json_at(json_t *value, const char *path)
{
    while (value && *path) {
        size_t length = strcspn(path, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '.');
    }
    return value;
}

static json_t *typed_at(json_t *value, const char *path, json_type type, const char *type_name)
{
    json_t *found = json_at(value, path);
    if (!found || json_typeof(found) != type)
        cr_assert_fail("no %s at \"%s\" in:\n%.8000s", type_name, path, json_show(value));
    return found;
}

const char *json_text_at(json_t *value, const char *path)
{
    return json_string_value(typed_at(value, path, JSON_STRING, "string"));
}

long long json_int_at(json_t *value, const char *path)
{
    return json_integer_value(typed_at(value, path, JSON_INTEGER, "integer"));
}

static bool has_text(json_t *value, const char *path, const char *text)
{
    const char *found = json_string_value(json_at(value, path));
    return found && strcmp(found, text) == 0;
}

json_t *json_find(json_t *array, const char *path, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (has_text(json_array_get(array, i), path, text))
            return json_array_get(array, i);
    return NULL;
}

size_t json_count(json_t *array, const char *path, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(array); i++)
        count += has_text(json_array_get(array, i), path, text);
    return count;
}

const char *json_show(const json_t *value)
{
    return value ? keep(json_dumps(value, JSON_INDENT(1) | JSON_ENCODE_ANY)) : "nothing";
}
