/* Replaces the metrics file, so that a collector sees the old one or the new. The file stays
 * locked, which tells other JVMs with the same options to leave it alone. Only the writer calls
 * this. */
#pragma once

#include "core/base/descriptor.h"
#include "core/base/text.h"
#include "core/format/label.h"

/* `held` is the file that this run wrote last; close it when the run ends. Returns 0 or a negative
 * errno, which is -EBUSY if another running JVM has the path. */
int metrics_file_replace(struct held_file *held, const char *path, const struct label *label,
                         const struct text *text);
