/* Names for native frames, from the library's symbol tables. Only the writer calls it. */
#pragma once

#include "core/base/arena.h"
#include "record/records.h"
#include "record/ring.h"

/* Call while a native frame is being drained from the ring. Sets its symbol to a string in
 * `scratch`, or to "", and in the same pass those of the library's frames that follow it. */
void symbols_name_ahead(struct ring *ring, const char *library_path, struct arena *scratch);
