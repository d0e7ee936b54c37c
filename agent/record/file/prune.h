/* Keeps a crash loop from filling the disk. */
#pragma once

#include "core/base/arena.h"
#include "core/format/label.h"

/* Removes all but `keep` of the earlier runs of a pattern; docs/guarantees.md says which stay. A
 * file is removed only if it is this user's, has a label, has the very name that the pattern gives
 * that label, and belongs to no run that is still writing. */
void prune_earlier_runs(const char *pattern, const struct label *current, uint32_t keep,
                        struct arena *scratch);
