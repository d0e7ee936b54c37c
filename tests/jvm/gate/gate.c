#include "jvm/gate/gate.h"

struct process *gated(args_t options, args_t command)
{
    return run(JOIN(ARGS("env", format("TMPDIR=%s", scratch_folder()), tool_path(), "run"), options,
                    ARGS("--"), command));
}

json_t *gate_result_in_file(void)
{
    return json_at(json_parse(file_read(scratch_path("report.json"), NULL)), "gate");
}

void assert_valid_junit(const char *path)
{
    const char *schema = cache_path("junit-schema/junit-10.xsd");
    require(file_exists(schema), "the schema that scripts/test.sh installs");
    run_ok(ARGS(require_program("xmllint"), "--nonet", "--noout", "--schema", schema, path));
}

const char *xml_text(const char *path, const char *xpath)
{
    const char *text =
        run_ok(ARGS(require_program("xmllint"), "--xpath", format("string(%s)", xpath), path));
    return format("%.*s", (int)strlen(text) - 1, text);
}
