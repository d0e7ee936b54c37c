#include "record/sample_plan.h"

#include "core/base/clock.h"

#define SHORTEST_GAP_NS NS_PER_S
#define FIRST_GAP_NS (60 * NS_PER_S)
#define LONGEST_GAP_NS (3600 * NS_PER_S)
/* A JVM starts about this many threads of its own once it has work. */
#define FEW_THREADS 8
#define FIRST_THREADS 32

bool sample_plan_due(struct sample_plan *plan, uint32_t live, uint64_t now_ns)
{
    if (!plan->due_ns)
        *plan = (struct sample_plan){now_ns + FIRST_GAP_NS, FIRST_GAP_NS, FIRST_THREADS};
    bool grown = live >= plan->due_at_live;
    if (!grown && now_ns < plan->due_ns)
        return false;
    plan->gap_ns = grown ? SHORTEST_GAP_NS : 2 * plan->gap_ns;
    if (plan->gap_ns > LONGEST_GAP_NS)
        plan->gap_ns = LONGEST_GAP_NS;
    plan->due_ns = now_ns + plan->gap_ns;
    /* The mark falls only after a long quiet, or each wave of a steady load would count as growth.
     */
    if (grown || plan->gap_ns == LONGEST_GAP_NS)
        plan->due_at_live = live + live / 4 + FEW_THREADS;
    return true;
}
