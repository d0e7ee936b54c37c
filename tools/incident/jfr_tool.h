/* Reads a JFR recording through the JDK's own `jfr` tool, from JAVA_HOME or PATH. */
#pragma once

#include "incident/scan.h"
#include "read/input.h"

#define JFR_MAGIC "FLR" /* with its terminator */

void jfr_tool_scan(struct input *input, struct scan *scan, struct stack_table *table,
                   struct text *error);
