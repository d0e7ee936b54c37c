/* Trace-event JSON, for Perfetto, Chromium and speedscope: a track for each thread, a slice for its
 * life, and an arrow from its parent. */
#pragma once

#include "read/trace.h"

/* Writes to stdout as it reads. On false it has complained. */
bool chrome_export(struct trace_request request);
