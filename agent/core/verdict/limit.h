/* Which limit refused a thread or is full, and who holds it. A limit verdict points into its model,
 * and is good until that changes. */
#pragma once

#include "core/limits/budget.h"
#include "core/model/model.h"
#include "core/verdict/cause.h"

#define MAX_HOLDERS 24U

/* How a limit ended a JVM that threw nothing. */
enum death {
    DEATH_NONE,
    DEATH_AT_START_UP, /* it could not reserve its memory */
    DEATH_FATAL,
    DEATH_OOM_COUNTED,  /* the kernel's count of OOM kills rose */
    DEATH_OOM_FORESEEN, /* the trace stops as its threads were taking the last of the memory */
};

/* A part of a budget: one that the trace lists, or one that is worked out from the totals. */
struct holder {
    enum holder_sort {
        HOLDER_RECORDED,
        HOLDER_THIS_JVM,
        HOLDER_OTHER_PROCESSES,
        HOLDER_UNSEEN_TASKS,
        HOLDER_HEAP,
        HOLDER_RESERVED,
        HOLDER_HEAP_AND_RESERVED,
        HOLDER_STACKS,
        HOLDER_THREADS_IN_KERNEL,
        HOLDER_REST_OF_JVM,
        HOLDER_KERNEL,
        HOLDER_OTHERS_AND_KERNEL,
    } sort;
    const pb_holder *recorded; /* or NULL */
    uint64_t amount;           /* in the budget's unit */
};

/* How the use of one budget divides. */
struct shares {
    const pb_budget *budget;            /* the one that refused, else the fullest; or NULL */
    struct holder holders[MAX_HOLDERS]; /* largest first */
    size_t count;
    uint64_t used, listed;
    uint64_t threads, zombies, others; /* the rest is this process's other memory */
    uint64_t unseen;                   /* a part of `others` */
    enum cause rival;      /* what holds most of it, if not this JVM's threads; else CAUSE_NONE */
    uint64_t rival_amount; /* and how much */
    struct holder largest; /* the rival's largest part; its amount is 0 if it has none */
};

/* The stacks of the threads in the model. */
struct stack_totals {
    uint64_t reserved_bytes, resident_bytes;
    uint64_t native_bytes; /* the part of `reserved_bytes` that -Xss does not set */
};

struct limit_verdict {
    /* The evidence. */
    const struct model *model;
    const pb_failure *failure;             /* or NULL */
    const pb_limits *limits;               /* never NULL */
    const pb_budget *budgets[MAX_BUDGETS]; /* those of known limits, fullest first */
    size_t budget_count;
    uint64_t stack_bytes; /* of the thread that failed, else of the latest */
    uint64_t ended;       /* threads that were there at the failure, but not in `limits` */
    struct stack_totals stacks;
    bool came_up; /* the JVM got as far as running Java */

    uint32_t id;             /* of the limit, which may be LIMIT_UNKNOWN or LIMIT_NONE */
    const pb_budget *budget; /* the one that refused, or NULL */
    uint64_t unseen;         /* its tasks that cannot be seen, known only by the refusal */
    const char *where;
    uint64_t used, max; /* as they were at the refusal; 0 if unknown */
    bool in_bytes;
    bool tls_too_large; /* a library's thread-local storage is why the stack was refused */
    limit_set candidates, ruled_out;
    const pb_budget *nearest; /* the fullest budget, but for memory that is no concern; or NULL */
    bool has_hidden_limit;    /* a task limit of unknown value may come before all of these */
    enum death death;
    struct shares shares;
    enum cause outside_cause; /* CAUSE_NONE unless the refusal is not this JVM's threads' doing */
};

/* Judges the model's latest failure if `at_failure`, else its latest limits and how it ended. */
void limit_judge(const struct model *model, bool at_failure, struct limit_verdict *verdict);
/* The memory that the process's threads hold, in their stacks and in the kernel. */
uint64_t limit_thread_memory(const struct limit_verdict *verdict);
/* Whether most of the stacks' address space is that of threads which -Xss does not reach. */
static inline bool limit_stacks_are_native(const struct limit_verdict *verdict)
{
    return verdict->stacks.native_bytes > verdict->stacks.reserved_bytes / 2;
}

/* Whether the use of a budget is worth a warning. A heap is meant to fill most of its container, so
 * that of memory is only if the threads hold much of it. */
bool limit_is_a_concern(const struct limit_verdict *verdict, const pb_budget *budget);

/* Steps of limit_judge. The first is for a trace with no Exit: it sets `death` and returns the
 * memory that ran out, or else may make memory a candidate. The last sets `shares` and
 * `outside_cause`. */
const pb_budget *limit_find_oom_kill(struct limit_verdict *verdict);
void limit_find_holders(struct limit_verdict *verdict);
