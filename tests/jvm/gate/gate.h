/* What the tests of the gate share. */
#pragma once

#include "support/harness.h"

/* `threadtrace run` with these options, to its end. Its traces go to the scratch folder. */
struct process *gated(args_t options, args_t command);

/* The gate's result in the file that `--json --output report.json` wrote. */
json_t *gate_result_in_file(void);

/* Checks a file against Jenkins's schema for JUnit XML. */
void assert_valid_junit(const char *path);
/* What an XML parser finds in a file. */
const char *xml_text(const char *path, const char *xpath);

#define assert_status(process, wanted)                                                             \
    cr_assert_eq((process)->status, wanted, "%s", process_describe(process))
