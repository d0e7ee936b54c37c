/* A diagnosis as the branches of a flame graph. Those of one site add up to the site's counts. */
#pragma once

#include "core/explain/diagnosis.h"

struct branch {
    const struct site *site;
    /* NULL for the JVM's own threads, and for those whose creation was not seen. */
    const struct origin *origin;
    uint64_t live, created;
};

/* None is empty, and the largest share of live or of created threads comes first. The caller frees
 * the array. */
struct branch *branches_of(const struct diagnosis *diagnosis, size_t *count);

/* Writes "outermost;...;innermost;[name pattern] COUNT" lines to stdout. A branch with no origin
 * is its site's label alone. */
void branches_print_folded(const struct diagnosis *diagnosis, bool live_only);
