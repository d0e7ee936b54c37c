/* Names for native frames, from the library's symbol tables. Only the writer calls it. */
#pragma once

#include "core/base/arena.h"
#include "record/records.h"

/* Sets each frame's symbol to a string in `scratch`, or to "". The frames are of one library,
 * and share one pass over its symbols. */
void symbols_name(const char *library_path, struct record_native_frame **frames, size_t count,
                  struct arena *scratch);
