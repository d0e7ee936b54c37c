/* A diagnosis as the branches of a flame graph. Those of one site add up to the site's counts. */
#pragma once

#include "core/explain/diagnosis.h"
#include "read/trace.h"

#define BRANCH_MAX_FRAMES (6 * MAX_DEPTH) /* its own two stacks, and four of its parents */

enum branch_stack {
    STACK_STARTED, /* goes on into the stacks of parent threads, as far as the site's line */
    STACK_BUILT,   /* empty unless the threads' pool was seen being built */
};

struct branch {
    const struct site *site;
    /* NULL for the JVM's own threads, and for those whose creation was not seen. */
    const struct origin *origin;
    uint64_t live, created;
};

/* None is empty, and the largest share of live or of created threads comes first. The caller frees
 * the array. */
struct branch *branches_of(const struct diagnosis *diagnosis, size_t *count);

/* Stores the ids of one of the branch's stacks, innermost first, and returns how many. */
size_t branch_frames(const struct diagnosis *diagnosis, const struct branch *branch,
                     enum branch_stack which, uint32_t ids[BRANCH_MAX_FRAMES]);

/* Writes "outermost;...;innermost;[name pattern] COUNT" lines to stdout, with the stack that
 * built a pool if there is one. A branch with no origin is its site's label alone. `request` is
 * what the model was read with. */
void branches_print_folded(const struct diagnosis *diagnosis, const struct trace_request *request,
                           bool live_only);
